import { expect, test } from 'vitest';
import { listThatForbids, permitsDestination, permitsSource } from '../../src/declarations/argocd/project';
import { toResource } from '../../src/model/resource';

const project = (spec) =>
  toResource({ apiVersion: 'argoproj.io/v1alpha1', kind: 'AppProject', metadata: { name: 'retail' }, spec });

test.each([
  [['*'], 'https://git.example.com/a/b.git', true],
  [['https://git.example.com/a/b'], 'https://GIT.example.com/a/b.git', true],
  [['git@git.example.com:a/*'], 'ssh://git@git.example.com/a/b.git', true],
  [['https://git.example.com/{a,c}/*'], 'https://git.example.com/c/b', true],
  [['*', '!https://git.example.com/a/**'], 'https://git.example.com/a/b/c', false],
  [[], 'https://git.example.com/a/b', false],
])('sourceRepos %j on %s', (sourceRepos, url, isPermitted) => {
  expect(permitsSource(project({ sourceRepos }), url)).toBe(isPermitted);
});

test.each([
  [[{ server: '*', namespace: 'shop-*' }], true],
  [[{ name: 'west', namespace: '*' }], false],
  [[{ server: 'https://east.example.com', namespace: '*' }], true],
  [
    [
      { server: '*', namespace: '*' },
      { server: '*', namespace: '!shop-web' },
    ],
    false,
  ],
])('destinations %j on a cluster whose server the repo does not show', (destinations, isPermitted) => {
  expect(permitsDestination(project({ destinations }), { name: 'east', namespace: 'shop-web' })).toBe(isPermitted);
});

test.each([
  [{}, true, undefined],
  [{}, false, 'clusterResourceWhitelist'],
  [{ namespaceResourceWhitelist: [] }, true, 'namespaceResourceWhitelist'],
  [{ clusterResourceWhitelist: [{ group: '', kind: 'Namespace', name: 'shop-*' }] }, false, undefined],
  [{ clusterResourceWhitelist: [{ group: '', kind: 'Namespace', name: 'team-*' }] }, false, 'clusterResourceWhitelist'],
])('the lists %j on an object that is namespaced: %s', (spec, isNamespaced, list) => {
  expect(listThatForbids(project(spec), { apiVersion: 'v1', kind: 'Namespace', name: 'shop-web' }, isNamespaced)).toBe(
    list,
  );
});
