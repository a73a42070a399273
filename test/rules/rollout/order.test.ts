import { describe, expect, test } from 'vitest';
import { engineOf } from '../../../src/model/engine';
import { immutableFieldChanged } from '../../../src/rules/apply/immutable-field';
import { orderRules } from '../../../src/rules/rollout/order';
import { brief, claim, core, granted, hook, inWave, job, preparing, rule, workload } from '../../support/hooks';
import { findingsOf } from '../../support/upgrade';

const judged = (parts) => brief(findingsOf([...orderRules, immutableFieldChanged], parts));
const secret = (stringData = { a: '1' }) => core('Secret', 'token', { stringData });
const reads = (key = 'a', optional = undefined) => ({
  env: [{ name: 'A', valueFrom: { secretKeyRef: { name: 'token', key, optional } } }],
});
const migration = (container = reads()) => hook(job({ container }));
const app = (container = reads()) => workload({}, { container });
const STUCK = ['rejected Job/migrate'];

describe('a hook that needs', () => {
  const external = { apiVersion: 'external-secrets.io/v1', kind: 'ExternalSecret', metadata: { name: 'token' } };

  test.each([
    ['a new object of the manifest', { new: { resources: secret(), hooks: migration() } }, STUCK],
    ['an object that was there', { old: secret(), new: { resources: secret(), hooks: migration() } }, []],
    ['a new key', { old: secret(), new: { resources: secret({ b: '1' }), hooks: migration(reads('b')) } }, STUCK],
    ['an optional key', { new: { resources: secret(), hooks: migration(reads('a', true)) } }, []],
    ['a hook of the same weight and a later name', { new: { hooks: [hook(secret()), migration()] } }, STUCK],
    ['the same under Argo CD', { engine: 'argocd', new: { hooks: [hook(secret()), migration()] } }, []],
    [
      'an earlier hook',
      { new: { hooks: [hook(secret(), 'pre-upgrade', { weight: -1, policy: 'hook-succeeded' }), migration()] } },
      [],
    ],
    ['the Secret of a new ExternalSecret', { new: { resources: external, hooks: migration() } }, STUCK],
    ['that of an old one', { old: external, new: { resources: external, hooks: migration() } }, []],
    ['what the cluster has already', { live: secret(), new: { resources: secret(), hooks: migration() } }, []],
    ['what the release never makes', { new: { hooks: migration() } }, []],
  ])('%s', (_, parts, expected) => expect(judged(parts)).toEqual(expected));

  test('a hook of the phase before, which is deleted on success', () => {
    const hooks = [
      hook(secret(), 'pre-upgrade', { policy: 'hook-succeeded' }),
      hook(job({ container: reads() }), 'post-upgrade'),
    ];
    expect(judged({ new: { hooks } })).toEqual(STUCK);
  });

  test.each([
    [{ command: ['kubectl', 'get', 'pods'] }, STUCK],
    [{ command: ['/check'] }, ['breaking Job/migrate']],
  ])('rights that come later, with %j', (container, expected) => {
    const hooks = [
      hook(core('ServiceAccount', 'runner'), 'pre-upgrade', { weight: -1 }),
      hook(job({ container, pod: { serviceAccountName: 'runner' } })),
    ];
    const resources = granted('runner', [rule('', 'pods', 'list')]);
    expect(judged({ new: { resources, hooks } })).toEqual(expected);
    expect(judged({ old: resources, new: { resources, hooks } })).toEqual([]);
  });

  test('a Service or a namespace that comes later', () => {
    const hooks = migration({ env: [{ name: 'DB_HOST', value: 'db' }] });
    const resources = core('Service', 'db');
    expect(judged({ new: { resources, hooks } })).toEqual(['breaking Job/migrate']);
    expect(judged({ old: resources, new: { resources, hooks } })).toEqual([]);
    const elsewhere = hook({ ...job(), metadata: { name: 'migrate', namespace: 'jobs' } });
    expect(judged({ new: { resources: core('Namespace', 'jobs'), hooks: elsewhere } })).toEqual(STUCK);
  });
});

describe('a workload that needs', () => {
  const onInstall = hook(secret(), 'pre-install');
  const late = { resources: app(), hooks: hook(secret(), 'post-upgrade') };
  const generator = preparing(
    { command: ['kubectl', 'create', 'secret', 'generic', 'token'] },
    [rule('', 'secrets', 'create')],
    { events: 'pre-install' },
  );

  test.each([
    ['an install hook', { old: app({}), new: { resources: app(), hooks: onInstall } }, 'regression'],
    [
      'one that the install left',
      { old: { resources: app({}), hooks: onInstall }, new: { resources: app(), hooks: onInstall } },
    ],
    ['what an install hook generates', { old: app({}), new: { resources: app(), hooks: generator } }, 'regression'],
    [
      'what it always had from one',
      { old: app(), new: { resources: app({ ...reads(), image: 'shop:2' }), hooks: generator } },
    ],
    ['a post hook', { new: late }],
    ['a post hook, with --wait', { new: late, engine: engineOf('helm4', { waits: true }) }, 'rejected'],
    ['a post hook, under Flux', { new: late, engine: 'flux' }, 'rejected'],
    ['a later wave', { new: [app(), inWave(secret(), 1)], engine: 'argocd' }, 'rejected'],
    ['its own wave', { new: [app(), secret(), inWave(core('Service', 'shop'), 1)], engine: 'argocd' }],
  ])('%s', (_, parts, effect = undefined) =>
    expect(judged(parts)).toEqual(effect ? [`${effect} Deployment/shop`] : []),
  );

  test.each([
    ['WaitForFirstConsumer', -1, ['rejected PersistentVolumeClaim/data']],
    ['WaitForFirstConsumer', 0, []],
    ['Immediate', -1, []],
  ])('a claim of a %s class in wave %i', (volumeBindingMode, wave, expected) => {
    const objects = {
      apiVersion: 'storage.k8s.io/v1',
      kind: 'StorageClass',
      metadata: { name: 'disk' },
      volumeBindingMode,
    };
    const user = workload({ volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] });
    expect(
      judged({
        engine: 'argocd',
        objects,
        new: [inWave(claim('data', '1Gi', { storageClassName: 'disk' }), wave), user],
      }),
    ).toEqual(expected);
  });
});

test.each([
  ['helm3', 'post-install,post-upgrade', 'hook-failed', 'tool:1', STUCK],
  ['helm4', 'post-install,post-upgrade', 'hook-failed', 'tool:2', STUCK],
  ['helm4', 'post-install,post-upgrade', 'hook-failed', 'tool:1', ['breaking Job/migrate']],
  ['helm3', 'post-upgrade', 'hook-failed', 'tool:2', ['breaking Job/migrate']],
  ['helm3', 'post-install,post-upgrade', 'hook-succeeded', 'tool:2', []],
  ['helm3', 'post-install,post-upgrade', undefined, 'tool:2', []],
])(
  'under %s, a %s Job with the policy %s and the image %s meets its leftover',
  (engine, events, policy, image, expected) => {
    const side = (container) => ({ hooks: hook(job({ container }), events, { policy }) });
    expect(judged({ engine, old: side({}), new: side({ image }) })).toEqual(expected);
  },
);

describe('a hook that is made anew', () => {
  const custom = (kind, spec) => ({ apiVersion: 'example.com/v1', kind, metadata: { name: 'it' }, spec });
  const mounting = workload({ volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'it' } }] });
  const account = [workload({ serviceAccountName: 'it' }), ...granted('it', [rule('', 'pods', 'list')])];

  test.each([
    ['a broker', custom('Broker', { storage: { size: '1Gi' } }), [], 'breaking'],
    ['a setting', custom('Issuer', { selfSigned: {} }), []],
    ['a claim in use', claim('it'), mounting, 'data-loss'],
    ['a scratch claim', claim('it'), []],
    ['the account of running pods', core('ServiceAccount', 'it'), account, 'breaking'],
  ])('and is %s', (_, object, resources, effect = undefined) => {
    const side = { resources, hooks: hook(object, 'pre-install,pre-upgrade') };
    expect(judged({ old: side, new: side })).toEqual(effect ? [`${effect} ${object.kind}/it`] : []);
  });
});

test("a hook's own command deletes a claim", () => {
  const hooks = preparing({ command: ['kubectl', 'delete', 'pvc', 'data'] }, [
    rule('', 'persistentvolumeclaims', 'delete'),
  ]);
  const resources = [claim('data'), claim('logs')];
  expect(judged({ old: resources, new: { resources, hooks } })).toEqual(['data-loss PersistentVolumeClaim/data']);
});

test('a hook that Argo CD deletes after the sync is missing for later pods', () => {
  const hooks = [hook(secret(), 'pre-install', { policy: 'hook-succeeded' }), hook(job(), 'post-install')];
  expect(judged({ engine: 'argocd', new: { resources: app(), hooks } })).toEqual(['regression Deployment/shop']);
});

test.each([
  ['flux', ['job', 'migrate'], 'post-upgrade', undefined, 'rejected'],
  ['helm4', ['job', 'migrate'], 'post-upgrade', undefined],
  ['flux', ['job', 'migrate'], 'pre-upgrade', undefined],
  ['helm4', ['job', 'migrate'], 'pre-upgrade', 'hook-succeeded', 'regression'],
  ['flux', ['db', 'check'], 'post-upgrade', undefined, 'breaking'],
])(
  'under %s, an init container with %j waits for a %s hook with the policy %s',
  (engine, args, events, policy, effect = undefined) => {
    const resources = workload({ initContainers: [{ name: 'wait-for-migrations', image: 'tool:1', args }] });
    expect(judged({ engine, old: workload(), new: { resources, hooks: hook(job(), events, { policy }) } })).toEqual(
      effect ? [`${effect} Deployment/shop`] : [],
    );
  },
);

test('a hook starts without a volume that it does not mount', () => {
  const pod = { volumes: [{ name: 'token', secret: { secretName: 'token' } }] };
  const withHook = (container) => judged({ new: { resources: secret(), hooks: hook(job({ pod, container })) } });
  expect(withHook({})).toEqual([]);
  expect(withHook({ volumeMounts: [{ name: 'token', mountPath: '/token' }] })).toEqual(STUCK);
});

describe('a hook that calls a later Service', () => {
  const db = (...ports) => core('Service', 'db', { spec: { ports: ports.map((port) => ({ port })) } });
  const WAITS = ['breaking Job/migrate'];

  test.each([
    [['sh', '-c', 'until nc -z -w 2 db 5432; do sleep 1; done'], WAITS],
    [['pg_isready', '-h', 'db'], WAITS],
    [['migrate', '--db-host=db'], WAITS],
    [['migrate', '--schema', 'db'], []],
    [['migrate', '--host', 'db.example.com'], []],
  ])('with %j', (command, expected) => {
    expect(judged({ new: { resources: db(5432), hooks: migration({ command }) } })).toEqual(expected);
  });

  test('named in the version of a ConfigMap that it finds', () => {
    const settings = (data) => core('ConfigMap', 'settings', { data });
    const reader = migration({ envFrom: [{ configMapRef: { name: 'settings' } }] });
    const next = settings({ DB_HOST: 'db' });
    expect(
      judged({ new: { resources: db(5432), hooks: [hook(next, 'pre-upgrade', { weight: -1 }), reader] } }),
    ).toEqual(WAITS);
    expect(judged({ old: settings({}), new: { resources: [db(5432), next], hooks: reader } })).toEqual([]);
  });

  test('at a port that only the new Service has', () => {
    const calling = (port) =>
      judged({ old: db(5432), new: { resources: db(5432, 8008), hooks: migration({ args: [`http://db:${port}`] }) } });
    expect(calling(8008)).toEqual(WAITS);
    expect(calling(5432)).toEqual([]);
  });
});

test('a new binding that only an install creates leaves the pods without its rights', () => {
  const resources = workload({ serviceAccountName: 'shop' });
  const rights = (events) => granted('shop', [rule('', 'pods', 'get')]).map((object) => hook(object, events));
  const onInstall = { resources, hooks: rights('pre-install') };
  expect(judged({ old: resources, new: onInstall })).toEqual(['breaking RoleBinding/shop']);
  expect(judged({ old: onInstall, new: onInstall })).toEqual([]);
  expect(judged({ old: resources, new: { resources, hooks: rights('pre-install,pre-upgrade') } })).toEqual([]);
});

describe('the rule that speaks', () => {
  const mounting = workload({ volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] });
  const disk = {
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name: 'disk' },
    volumeBindingMode: 'WaitForFirstConsumer',
  };
  const claimAsHook = { resources: mounting, hooks: hook(claim('data'), 'pre-install,pre-upgrade') };
  const waiting = workload({
    initContainers: [
      { name: 'wait', image: 'tool:1', command: ['kubectl', 'wait', '--for=condition=complete', 'job/migrate'] },
    ],
  });

  test.each([
    [
      'hook-runs-too-early',
      {
        new: {
          resources: core('Service', 'db', { spec: { ports: [{ port: 5432 }] } }),
          hooks: migration({ command: ['pg_isready', '-h', 'db'] }),
        },
      },
    ],
    [
      'pod-waits-for-later-job',
      { engine: 'flux', new: { resources: waiting, hooks: hook(job({}), 'post-install,post-upgrade') } },
    ],
    [
      'claim-awaits-later-pod',
      {
        engine: 'argocd',
        objects: disk,
        new: [inWave(claim('data', '1Gi', { storageClassName: 'disk' }), -1), mounting],
      },
    ],
    ['hook-deletes-state', { old: claimAsHook, new: claimAsHook }],
  ])('is %s', (id, parts) => expect(findingsOf(orderRules, parts)).toMatchObject([{ rule: id }]));
});
