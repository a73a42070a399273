// Each kind of command that a rule prints, run on a cluster with the real controllers, and what then becomes of the release.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startCluster } from '../../support/cluster';
import { cart, cartCrd, integer, object as schema, version } from '../../support/crds';
import { account, claim, configMap, deployment, hook, object, secret, service } from '../lifecycle/objects';
import { ENGINES, newRelease } from './trial';

let cluster;
beforeAll(async () => void (cluster = await startCluster({ controllers: true, nodes: 2 })));
afterAll(() => cluster?.stop());

const APP = { app: 'shop' };
const TIERED = { app: 'shop', tier: 'web' };
const RENAMED = { 'app.kubernetes.io/name': 'shop' };
const OWNS_CLAIMS = { persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' } };

const templates = (...names) => ({
  volumeClaimTemplates: names.map((name) => ({ metadata: { name }, spec: claim(name).spec })),
});
const workload = (kind, labels, spec = {}, name = 'shop') => ({
  ...deployment(name, { labels, spec: { ...(kind !== 'DaemonSet' && { replicas: 2 }), ...spec } }),
  kind,
});
const statefulSet = (labels, spec = {}) => workload('StatefulSet', labels, { ...templates('data'), ...spec });
const serviceOf = (selector, more = {}) =>
  object('v1', 'Service', 'shop', { spec: { ports: [{ port: 80 }], selector, ...more } });
const uidsOf = ({ items }) => items.map(({ metadata }) => metadata.uid);

/** The old workload, the new one, and whether the pods run on through the fix. */
const WORKLOADS = {
  "a StatefulSet's labels are renamed": [statefulSet(APP), statefulSet(RENAMED), true],
  'a StatefulSet that owns its claims gets a new selector': [
    statefulSet(APP, OWNS_CLAIMS),
    statefulSet(TIERED, OWNS_CLAIMS),
    true,
  ],
  "a StatefulSet's policy changes": [statefulSet(APP), statefulSet(APP, { podManagementPolicy: 'Parallel' }), true],
  'a StatefulSet gains a claim template': [statefulSet(APP), statefulSet(APP, templates('data', 'logs')), false],
  'one that owns its claims gains one': [
    statefulSet(APP, OWNS_CLAIMS),
    statefulSet(APP, { ...OWNS_CLAIMS, ...templates('data', 'logs') }),
    false,
  ],
  "a Deployment's selector gains a label": [workload('Deployment', APP), workload('Deployment', TIERED), true],
  "a Deployment's selector loses one": [workload('Deployment', TIERED), workload('Deployment', APP), true],
  "a Deployment's label gets a new value": [
    workload('Deployment', APP),
    workload('Deployment', { app: 'store' }),
    true,
  ],
  "a DaemonSet's labels are renamed": [workload('DaemonSet', APP), workload('DaemonSet', RENAMED), true],
};

describe.concurrent.each(ENGINES)('%s', (engine) => {
  /** Waits until the workload has two ready pods with its template's labels, both served, and no pod is a stray. */
  async function settled({ get, until }, { kind, spec }, others = 0) {
    await until(`the pods of the ${kind}`, async () => {
      const { status, metadata } = await get(`${kind.toLowerCase()}s/shop`);
      const { items } = await get('pods');
      const served = (await get('endpoints/shop')).subsets?.[0].addresses ?? [];
      const counts = [
        status.updatedReplicas ?? status.updatedNumberScheduled,
        status.readyReplicas ?? status.numberReady,
      ];
      const isDone = status.observedGeneration === metadata.generation && counts.every((count) => count === 2);
      const areOwned = items.every((pod) => pod.metadata.ownerReferences?.length && !pod.metadata.deletionTimestamp);
      return isDone && areOwned && items.length === 2 + others && served.length >= 2;
    });
    const { items } = await get('pods');
    return items.filter(({ metadata }) =>
      Object.entries(spec.selector.matchLabels).every(([key, value]) => metadata.labels[key] === value),
    );
  }
  const served = (one) => [one, serviceOf(one.spec.selector.matchLabels)];

  test.each(Object.entries(WORKLOADS))('%s', async (_, [old, next, keepsRunning]) => {
    const release = await newRelease(cluster, engine);
    await release.install(served(old));
    await settled(release, old);
    const [pods, claims] = [uidsOf(await release.get('pods')), uidsOf(await release.get('persistentvolumeclaims'))];

    await (
      await release.check(served(next), 'immutable-field-changed')
    )();
    expect(uidsOf(await release.get('pods'))).toEqual(keepsRunning ? pods : []);
    await release.upgrade();
    const running = await settled(release, next);
    expect(running.map(({ spec }) => spec.volumes.filter((one) => one.persistentVolumeClaim).length)).toEqual(
      Array(2).fill(next.spec.volumeClaimTemplates?.length ?? 0),
    );
    expect(uidsOf(await release.get('persistentvolumeclaims'))).toEqual(expect.arrayContaining(claims));
  });

  test("a neighbour's pods that the old selector matches too are left alone", async () => {
    const worker = workload('Deployment', { app: 'shop', tier: 'worker' }, { replicas: 1 }, 'worker');
    const [old, next] = [workload('Deployment', APP), workload('Deployment', TIERED)];
    const release = await newRelease(cluster, engine);
    const workers = async () => uidsOf(await release.get('pods?labelSelector=tier=worker'));
    await release.install([...served(old), worker]);
    await settled(release, old, 1);
    const before = await workers();
    await (
      await release.check([...served(next), worker], 'immutable-field-changed')
    )();
    await release.upgrade();
    await settled(release, next, 1);
    expect(await workers()).toEqual(before);
  });

  const job = (image) =>
    object('batch/v1', 'Job', 'shop', {
      spec: { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image }] } } },
    });
  const nodePort = (name, port) =>
    object('v1', 'Service', name, { spec: { type: 'NodePort', ports: [{ port: 80, nodePort: port }] } });
  const port = 30100 + ENGINES.indexOf(engine);
  const spec = async (release, path) => (await release.get(path)).spec;

  /** The rule, the two releases, whether the commands come `after` the upgrade, and what must then be `shown`. */
  const OBJECTS = {
    "a Job's template changes": {
      rule: 'immutable-field-changed',
      releases: [[job('a:1')], [job('a:2')]],
      shown: async ({ get }) => (await get('pods')).items.map((pod) => pod.spec.containers[0].image).join() === 'a:2',
    },
    'a hook was left over': {
      // Helm 4 applies over it.
      rule: engine === 'helm4' ? 'immutable-field-changed' : 'hook-left-over',
      releases: ['a:1', 'a:2'].map((image) => [
        service('shop'),
        hook(job(image), 'pre-install,pre-upgrade', 'hook-failed'),
      ]),
      shown: async ({ get }) => (await get('pods')).items.map((pod) => pod.spec.containers[0].image).join() === 'a:2',
    },
    'a Service becomes headless': {
      rule: 'immutable-field-changed',
      releases: [[serviceOf(APP)], [serviceOf(APP, { clusterIP: 'None' })]],
      shown: async (release) => (await spec(release, 'services/shop')).clusterIP === 'None',
    },
    'a Service stops being headless': {
      rule: 'removed-field-stays',
      releases: [[serviceOf(APP, { clusterIP: 'None' })], [serviceOf(APP)]],
      shown: async (release) => (await spec(release, 'services/shop')).clusterIP !== 'None',
    },
    'the service account is dropped': {
      rule: 'removed-field-stays',
      releases: [[account('shop'), deployment('shop', { pod: { serviceAccountName: 'shop' } })], [deployment('shop')]],
      after: true,
      shown: async ({ get }) =>
        (await get('pods')).items.map((pod) => pod.spec.serviceAccountName).join() === 'default',
    },
    'a key leaves stringData': {
      rule: 'removed-field-stays',
      releases: [[secret('shop', { a: '1', b: '2' })], [secret('shop', { a: '1' })]],
      after: true,
      shown: async ({ get }) => Object.keys((await get('secrets/shop')).data).join() === 'a',
    },
    'replicas are no longer set': {
      rule: 'replicas-reset',
      releases: [[workload('Deployment', APP)], [deployment('shop')]],
      after: true,
      shown: async (release) => (await spec(release, 'deployments/shop')).replicas === 2,
    },
    'a renamed Service wants its node port': {
      rule: 'node-port-taken',
      releases: [[nodePort('old', port)], [nodePort('new', port)]],
      shown: async (release) => (await spec(release, 'services/new')).ports[0].nodePort === port,
    },
    'a claim leaves the release': {
      rule: 'data-deleted',
      releases: [[claim('data'), service('shop')], [service('shop')]],
      shown: async ({ get }) => {
        const { status, metadata } = await get('persistentvolumeclaims/data');
        return status.phase === 'Bound' && !metadata.deletionTimestamp;
      },
    },
  };

  test.each(Object.entries(OBJECTS))('%s', async (_, { rule, releases: [old, next], after, shown }) => {
    const release = await newRelease(cluster, engine);
    await release.install(old);
    const fix = await release.check(next, rule);
    for (const step of after ? [release.upgrade, fix] : [fix, release.upgrade]) await step();
    await release.until('the result', () => shown(release));
  });

  test.each([
    ['create', []],
    ['apply', ['--server-side']],
  ])('an object that kubectl %s made, with other content, is handed to the release', async (verb, flags) => {
    const release = await newRelease(cluster, engine);
    await release.install([service('shop')]);
    await release.kubectl([verb, ...flags, '-f-'], JSON.stringify(configMap('settings', { mode: 'mine' })));
    await (
      await release.check([service('shop'), configMap('settings')], 'object-not-owned')
    )();
    await release.upgrade();
    expect((await release.get('configmaps/settings')).data).toEqual({ mode: 'live' });
  });

  test('a missing namespace is created', async () => {
    const release = await newRelease(cluster, engine);
    const elsewhere = object('v1', 'ConfigMap', 'shop', { metadata: { namespace: `${release.namespace}-more` } });
    await release.install([service('shop')]);
    await (
      await release.check([elsewhere], 'namespace-missing')
    )();
    await release.upgrade();
  });

  test('an upgrade that was interrupted is undone', async () => {
    const release = await newRelease(cluster, engine);
    await release.install([configMap('settings')]);
    await release.interrupt();
    await (
      await release.check([configMap('settings', { mode: 'new' })], 'release-not-upgradable')
    )();
    await release.upgrade();
    expect((await release.get('configmaps/settings')).data).toEqual({ mode: 'new' });
  });

  describe('CRDs', () => {
    const SIZE = schema({ size: integer() });
    /** A release that has installed the chart that `files` gives for its own API group, and a user's Cart in it. */
    async function withCart(files, made = true) {
      const release = await newRelease(cluster, engine);
      const group = `${release.namespace}.example.com`;
      await release.install(files(group));
      await release.kubectl(['wait', '--for=condition=established', `crd/carts.${group}`]);
      const path = `/apis/${group}/v1/namespaces/${release.namespace}/carts`;
      if (made) await cluster.request('POST', path, cart({ size: 1 }, { apiVersion: `${group}/v1` }));
      const crd = async (prefix = '') =>
        (
          await cluster.request(
            'GET',
            `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/carts.${prefix}${group}`,
          )
        ).body;
      const carts = async (name = 'v1') => (await cluster.request('GET', path.replace('/v1/', `/${name}/`))).body.items;
      return { release, group, crd, carts };
    }

    test('in crds/ are applied, though the folder holds a file that .helmignore hides', async () => {
      const files = (fields) => (group) => ({
        '.helmignore': 'kustomization.yaml\n',
        'crds/kustomization.yaml': { apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization' },
        'crds/a.yaml': cartCrd(fields, { group }),
        'crds/b c.yaml': cartCrd(fields, { group: `b.${group}` }),
        'charts/sub/Chart.yaml': { apiVersion: 'v2', name: 'sub', version: '1.0.0' },
        'charts/sub/crds/c.yaml': cartCrd(fields, { group: `c.${group}` }),
      });
      const { release, group, crd } = await withCart(files(SIZE));
      await (
        await release.check(files(schema({ size: integer(), limit: integer() }))(group), 'crd-not-applied')
      )();
      await release.upgrade();
      for (const prefix of ['', 'b.', 'c.']) expect(JSON.stringify((await crd(prefix)).spec)).toContain('"limit"');
    });

    test('one that is new in crds/ is applied before its first object', async () => {
      const release = await newRelease(cluster, engine);
      const group = `${release.namespace}.example.com`;
      await release.install([service('shop')]);
      const next = {
        'crds/a.yaml': cartCrd(SIZE, { group }),
        'templates/cart.yaml': cart({}, { apiVersion: `${group}/v1` }),
      };
      await (
        await release.check(next, 'api-not-served')
      )();
      await release.kubectl(['wait', '--for=condition=established', `crd/carts.${group}`]);
      await release.upgrade();
    });

    test.each([
      ['templates', 'crds', 'data-deleted'],
      ['crds', 'templates', 'object-not-owned'],
    ])('one that moves from %s/ to %s/ keeps its objects', async (from, to, rule) => {
      const { release, group, crd, carts } = await withCart((group) => ({
        [`${from}/a.yaml`]: cartCrd(SIZE, { group }),
      }));
      const grown = cartCrd(schema({ size: integer(), limit: integer() }), { group });
      await (
        await release.check({ [`${to}/a.yaml`]: grown }, rule)
      )();
      await release.upgrade();
      expect([(await crd()).metadata.deletionTimestamp, (await carts()).length]).toEqual([undefined, 1]);
    });

    test.each([1, 0])('a stored version is retired, with %i objects', async (count) => {
      const chart = (group, ...versions) => [cartCrd(versions, { group })];
      const { release, group, carts } = await withCart((group) => chart(group, version('v1', SIZE)), count > 0);
      await release.upgrade(chart(group, version('v1', SIZE, { storage: false }), version('v2', SIZE)));
      await (
        await release.check(chart(group, version('v2', SIZE)), 'crd-stored-version-dropped')
      )();
      await release.upgrade();
      await release.until('the objects in v2', async () => (await carts('v2'))?.length === count);
    });
  });
});
