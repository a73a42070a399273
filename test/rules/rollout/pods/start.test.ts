import { describe, expect, test } from 'vitest';
import { podRules } from '../../../../src/rules/rollout/pods';
import { findingsOf } from '../../../support/upgrade';
import { bump, hook, object, said, valued, withHook, workload } from './objects';

describe('what a pod names', () => {
  const reads = (name, more = {}) => ({ container: { envFrom: [{ secretRef: { name, ...more } }] } });

  test('a misspelt Secret is an error only when the cluster was asked, and the fix names the value', () => {
    const sides = bump({}, reads('shop-auht'));
    const next = valued(sides.new, { auth: { existingSecret: 'shop-auht' } });
    expect(
      findingsOf(podRules, { ...sides, new: next, live: [sides.old, object('Secret', 'shop-auth')] }),
    ).toMatchObject([
      {
        rule: 'pod-prerequisite-missing',
        effect: 'regression',
        fix: expect.stringMatching(/shop-auth.*auth\.existingSecret/),
      },
    ]);
    expect(said(sides)).toEqual([]);
  });

  test.each([
    ['is optional', reads('auth', { optional: true }), []],
    ['is in a volume that nothing mounts', { pod: { volumes: [{ name: 'a', secret: { secretName: 'auth' } }] } }, []],
    ['comes from an ExternalSecret', reads('auth'), [object('ExternalSecret', 'auth', {}, 'external-secrets.io/v1')]],
    ['is built in', { pod: { priorityClassName: 'system-node-critical', serviceAccountName: 'default' } }, []],
  ])('nothing is said of one that %s', (_, change, more) => {
    const sides = bump({}, change);
    expect(said({ ...sides, new: [sides.new, ...more], live: [sides.old] })).toEqual([]);
  });

  test("a Secret that an operator's resource may bring is a warning", () => {
    const sides = bump({}, reads('orders-app'));
    const database = object('Cluster', 'orders', {}, 'postgresql.cnpg.io/v1');
    expect(said({ ...sides, new: [sides.new, database], live: [sides.old] })).toEqual([
      'pod-prerequisite-missing breaking',
    ]);
  });

  test('what both versions lack counts only if the old pods run', () => {
    const sides = bump(reads('auth'));
    expect(said({ ...sides, live: [sides.old] })).toEqual([]);
    expect(said({ ...sides, live: [{ ...sides.old, status: { readyReplicas: 1 } }] })).toEqual([
      'pod-prerequisite-missing regression',
    ]);
  });

  test("a hook's missing account stops the upgrade", () => {
    const sides = withHook(hook({ pod: { serviceAccountName: 'nobody' } }));
    expect(said({ ...sides, live: [workload()] })).toEqual(['pod-prerequisite-missing rejected']);
  });
});

describe('users', () => {
  const pod = { securityContext: { runAsNonRoot: true } };
  test.each([
    ['user 0', { container: { securityContext: { runAsUser: 0 } } }, ['container-runs-as-root regression']],
    ['user 0 that opts out', { container: { securityContext: { runAsUser: 0, runAsNonRoot: false } } }, []],
    ['an official image', { image: 'busybox:1' }, ['container-runs-as-root breaking']],
    ['the image as it was', { image: 'shop.example/app:1' }, ['container-runs-as-root breaking']],
    ["the chart's new image", {}, []],
  ])('runAsNonRoot meets %s', (_, change, expected) => {
    expect(said(bump({}, { pod, ...change }))).toEqual(expected);
  });

  test('only an unsafe sysctl is a warning', () => {
    const saidOf = (name) => said(bump({}, { pod: { securityContext: { sysctls: [{ name, value: '1' }] } } }));
    expect([saidOf('net.core.somaxconn'), saidOf('net.ipv4.tcp_syncookies')]).toEqual([['sysctl-unsafe breaking'], []]);
  });
});

describe('images', () => {
  const digest = `sha256:${'a'.repeat(64)}`;
  const change = (from, to, values = {}) => ({
    old: valued(workload({ image: from }), values),
    new: valued(workload({ image: to }), values),
  });

  test.each([
    'app:',
    ':1',
    '/app:1',
    'a.example//app',
    'app:1:2',
    'team/App:1',
    'app:1+build',
    'app:<nil>',
    'app@1.2',
    `app@sha256:${digest}`,
    `app:1@${digest}@${digest}`,
    'https://a.example/app',
    'app:1 ',
  ])('%j cannot be parsed', (image) => expect(said(change('app:1', image))).toEqual(['image-invalid regression']));

  test.each([
    'localhost:5000/app',
    `a.example/app:1@${digest}`,
    'team/shop.app:1',
    'a.example/a__b/c--d:V1_x',
    'proxy.example/docker.io/team/app:1',
    'app:${TAG}',
  ])('%j is fine', (image) => expect(said(change('app:1', image))).toEqual([]));

  test.each([
    ['quay.io/mirror.example/app:2', { repository: 'mirror.example/app' }, 'regression'],
    ['mirror.example/mirror.example/app:2', { registry: 'mirror.example' }, 'regression'],
    ['other.example/mirror.example/app:2', { registry: 'other.example' }, 'breaking'],
  ])('%s has two registries', (image, values, effect) => {
    expect(said(change('mirror.example/app:1', image, values))).toContain(`image-invalid ${effect}`);
  });

  test("a new image skips the mirror, which a public registry of the user's choice is not", () => {
    const saidOf = (registry) => {
      const own = workload({ image: `${registry}/team/app:1` });
      return said({ old: valued(own, { registry }), new: valued(own, { registry }, hook({ image: 'tools:1' })) });
    };
    expect([saidOf('mirror.example'), saidOf('ghcr.io')]).toEqual([['image-skips-mirror breaking'], []]);
  });

  test('a new pod lacks the pull secret, unless its account has one', () => {
    const imagePullSecrets = [{ name: 'login' }];
    const sides = withHook(hook(), workload({ pod: { imagePullSecrets } }));
    expect(said(sides)).toEqual(['pull-secret-omitted breaking']);
    expect(said({ ...sides, objects: object('ServiceAccount', 'default', { imagePullSecrets }) })).toEqual([]);
  });
});
