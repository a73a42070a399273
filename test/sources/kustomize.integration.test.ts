import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { locationOf } from '../../src/declarations/fields';
import { keyOf } from '../../src/model/resource';
import { buildKustomization } from '../../src/sources/kustomize';
import { parseManifests } from '../../src/yaml/manifests';
import { deployment, helmRelease, object, programsRunBy, yaml } from '../gitops/support';
import { temporaryFolder } from '../support/files';
import { succeed } from '../support/programs';

const bodies = (resources) => Object.fromEntries(resources.map((resource) => [keyOf(resource), resource.body]));
const release = helmRelease('shop', '1.0.0', { values: { list: [{ name: 'a', x: 1 }], map: { a: 1 }, text: '1.0' } });
const patchOf = (values, name = 'shop') => yaml(object(release.apiVersion, 'HelmRelease', name, { spec: { values } }));

const jsonPatch = (...operations) => ({ patches: [{ patch: yaml(operations), target: { kind: 'HelmRelease' } }] });

const BASE = {
  'base/kustomization.yaml': { resources: ['all.yaml'] },
  'base/all.yaml': yaml(release, deployment('web'), {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: 'team' },
  }),
  'part/kustomization.yaml': {
    kind: 'Component',
    resources: ['extra.yaml'],
    patches: [{ patch: patchOf({ part: true }) }],
  },
  'part/extra.yaml': yaml({ apiVersion: 'example.com/v1', kind: 'ClusterThing', metadata: { name: 'extra' } }),
  'shared/values.yaml': 'a: 1\n',
  'app/words.yaml': `${yaml(object('example.com/v1', 'Words', 'words'))}spec: { day: 2026-01-02, state: on }\n`,
};

describe('a build equals what Kustomize prints', () => {
  test.each([
    ['a namespace', true, { namespace: 'other' }],
    ['a component', true, { components: ['../part'], namespace: 'other' }],
    [
      'a merge into a custom resource',
      true,
      { patches: [{ patch: patchOf({ list: [{ name: 'b' }], map: { b: 2 } }) }] },
    ],
    [
      'a patch with a target',
      true,
      { patches: [{ patch: patchOf({ map: { a: 2 } }, 'any'), target: { kind: 'HelmRelease' } }] },
    ],
    [
      'a JSON patch',
      true,
      jsonPatch(
        { op: 'replace', path: '/spec/chart/spec/version', value: '2.0.0' },
        { op: 'add', path: '/spec/values/a~1b', value: { c: [1, {}] } },
        { op: 'remove', path: '/spec/values/map' },
      ),
    ],
    ['a JSON patch into a list', false, jsonPatch({ op: 'add', path: '/spec/values/list/-', value: 1 })],
    ['a JSON patch that renames', false, jsonPatch({ op: 'replace', path: '/metadata/name', value: 'other' })],
    [
      'generators that keep their names',
      true,
      {
        namespace: 'other',
        generatorOptions: { disableNameSuffixHash: true, labels: { a: 'b', c: 'd' } },
        configMapGenerator: [
          { name: 'one', files: ['../shared/values.yaml', 'other=words.yaml'], options: { labels: { a: 'c' } } },
          { name: 'two', namespace: 'team', literals: ['A=1', 'B=x=y', 'C='], options: { annotations: { e: 'f' } } },
        ],
      },
    ],
    ['a null', false, { patches: [{ patch: patchOf({ map: null }) }] }],
    ['a change of type', false, { patches: [{ patch: patchOf({ text: 2 }) }] }],
    ['a pattern as target', false, { patches: [{ patch: patchOf({ a: 1 }), target: { name: 'sh.*' } }] }],
    ['a merge into a built-in kind', false, { patches: [{ patch: yaml(deployment('web', { tier: 'web' })) }] }],
    [
      'a generator with a file from elsewhere',
      false,
      { configMapGenerator: [{ name: 'v', files: ['../shared/values.yaml'] }] },
    ],
    ['words that YAML versions read differently', false, { resources: ['words.yaml'] }],
  ])('%s', async (_, inProcess, fields) => {
    const root = temporaryFolder({ ...BASE, 'app/kustomization.yaml': { resources: ['../base'], ...fields } });
    let built;
    const programs = await programsRunBy(
      async () => (built = await buildKustomization(join(root, 'app'), { boundary: root })),
    );
    const printed = await succeed('kustomize', ['build', '--load-restrictor=LoadRestrictionsNone', join(root, 'app')]);
    expect(bodies(built)).toEqual(bodies(parseManifests(printed, 'output')));
    expect(programs.length === 0).toBe(inProcess);
  });
});

test('Kustomize runs once for inputs that two revisions share', async () => {
  const runsFor = async (namePrefix) => {
    const root = temporaryFolder({ ...BASE, 'app/kustomization.yaml': { resources: ['../base'], namePrefix } });
    return (await programsRunBy(() => buildKustomization(join(root, 'app'), { boundary: root }))).length;
  };
  expect([await runsFor('same-'), await runsFor('same-'), await runsFor('other-')]).toEqual([1, 0, 1]);
});

test.each([
  ['Kustomize', '- op: test\n  path: /kind\n  value: HelmRelease\n', 'x-'],
  ['this process', '- op: add\n  path: /spec/suspend\n  value: false\n', undefined],
])('a field is located in the file that sets it, when %s builds', async (_, first, namePrefix) => {
  const patch = `${first}- op: replace\n  path: /spec/chart/spec/version\n  value: 2.0.0\n`;
  const root = temporaryFolder({
    ...BASE,
    'app/kustomization.yaml': {
      resources: ['../base'],
      namePrefix,
      patches: [{ path: 'bump.yaml', target: { kind: 'HelmRelease' } }],
    },
    'app/bump.yaml': patch,
  });
  const built = (await buildKustomization(join(root, 'app'), { boundary: root })).find(
    ({ kind }) => kind === 'HelmRelease',
  );
  expect(locationOf(built, ['spec', 'chart', 'spec', 'version'])).toEqual({
    file: join(root, 'app/bump.yaml'),
    line: 6,
  });
  expect(locationOf(built, ['spec', 'chart', 'spec', 'chart'])).toEqual({ file: join(root, 'base/all.yaml'), line: 9 });
});

describe('a kustomization cannot leave its boundary or run a program', () => {
  const outside = temporaryFolder({
    'secret.yaml': yaml(object('v1', 'ConfigMap', 'leak')),
    'kustomization.yaml': { resources: ['secret.yaml'] },
  });
  const secret = join(outside, 'secret.yaml');
  const builtin = (kind, rest) => yaml({ apiVersion: 'builtin', kind, metadata: { name: 'x' }, ...rest });
  const program = { 'config.kubernetes.io/function': 'exec: {path: /bin/sh}' };

  test.each([
    ['an absolute path', { resources: [secret] }, 'outside the repository'],
    ['a folder above', { resources: [`../${outside.split('/').at(-1)}`] }, 'outside the repository'],
    ['a link', { resources: ['link/secret.yaml'] }, 'outside the repository'],
    ['a field in capitals', { RESOURCES: [secret] }, 'outside the repository'],
    ['a generator', { secretGenerator: [{ name: 'x', files: [`key=${secret}`] }] }, 'outside the repository'],
    ["a generator's field in capitals", { secretGenerator: [{ name: 'x', Files: [secret] }] }, 'is not in or below'],
    [
      'a built-in plugin',
      { generators: [builtin('ConfigMapGenerator', { files: [secret] })] },
      'outside the repository',
    ],
    [
      'another plugin',
      { transformers: [yaml(object('x/v1', 'Run', 'x', { metadata: { annotations: program } }))] },
      'are not run',
    ],
    ['a Helm command', { generators: [builtin('HelmChartInflationGenerator', { name: 'x' })] }, 'enable-helm'],
    ['itself', { resources: ['.'] }, 'includes itself'],
  ])('%s', async (_, fields, complaint) => {
    const root = temporaryFolder({ 'kustomization.yaml': fields });
    symlinkSync(outside, join(root, 'link'));
    await expect(buildKustomization(root, { boundary: root })).rejects.toThrow(complaint);
  });
});

test("Kustomize's errors quote no literal or patch", async () => {
  const patch =
    yaml(object('v1', 'Secret', 'absent', { stringData: { key: 'MARKED-SECRET' } })) + ' bad: indentation\n';
  for (const fields of [
    { secretGenerator: [{ name: 'x', literals: ['MARKED-SECRET'] }] },
    { namePrefix: 'x', patches: [{ patch }] },
  ]) {
    const error = await buildKustomization(temporaryFolder({ 'kustomization.yaml': fields })).catch((caught) => caught);
    expect(error.message).toContain('Kustomize cannot build it');
    expect(error.message).not.toContain('MARKED');
  }
});
