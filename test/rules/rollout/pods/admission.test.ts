import { describe, expect, test } from 'vitest';
import { podRules } from '../../../../src/rules/rollout/pods';
import { runRules } from '../../../../src/rules/run';
import { findingsOf, upgradeOf } from '../../../support/upgrade';
import { bump, hook, object, runningPod, said, withHook, workload } from './objects';

const namespace = (level, mode = 'enforce') =>
  object('Namespace', 'team', { metadata: { labels: { [`pod-security.kubernetes.io/${mode}`]: level } } });
const privileged = { container: { securityContext: { privileged: true } } };
const quota = (hard, used = undefined) => object('ResourceQuota', 'budget', { spec: { hard }, status: { used } });
const asking = (cpu, more = {}) => ({ container: { resources: { requests: { cpu } } }, ...more });

describe('Pod Security', () => {
  test('a new fault is an error at its field', () => {
    expect(findingsOf(podRules, { ...bump({}, privileged), objects: namespace('baseline') })).toMatchObject([
      { effect: 'regression', path: 'spec.template.spec.containers[0].securityContext.privileged' },
    ]);
  });

  test.each([
    ['no Namespace is in sight', {}],
    ['it only warns', { objects: namespace('baseline', 'warn') }],
    ['the server is too old to enforce it', { objects: namespace('baseline'), kubeVersion: '1.22.0' }],
  ])('nothing is said when %s', (_, around) => {
    expect(said({ ...bump({}, privileged), ...around })).toEqual([]);
  });

  test('a hook that is refused stops the upgrade, and one that does not run is ignored', () => {
    const objects = namespace('baseline');
    expect(said({ ...withHook(hook(privileged)), objects })).toEqual(['pod-security-violated rejected']);
    expect(said({ ...withHook(hook(privileged, 'pre-install')), objects })).toEqual([]);
  });

  test('a fault of both versions counts only when the pods roll, and a running pod settles it', () => {
    const sides = bump(privileged);
    const policy = namespace('baseline');
    expect(said({ old: sides.old, new: sides.old, objects: policy })).toEqual([]);
    expect(said({ ...sides, objects: policy })).toEqual(['pod-security-violated breaking']);
    expect(said({ ...sides, live: [policy, sides.old, runningPod(sides.old, 'a')] })).toEqual([
      'pod-security-violated regression',
    ]);
    expect(said({ ...sides, live: [policy, sides.old, runningPod(workload(), 'a')] })).toEqual([]);
  });

  test("the release's own label holds for pods that stay, and not yet for a pre-upgrade hook", () => {
    const [open, closed] = [namespace('privileged'), namespace('baseline')];
    expect(said({ old: [open, workload(privileged)], new: [closed, workload(privileged)] })).toEqual([
      'pod-security-violated regression',
    ]);
    expect(said({ old: open, new: { resources: closed, hooks: hook(privileged) } })).toEqual([]);
  });
});

describe('LimitRange and quota', () => {
  const range = (item) => object('LimitRange', 'limits', { spec: { limits: [{ type: 'Container', ...item }] } });

  test('a request above the default limit is refused', () => {
    const objects = range({ default: { cpu: '500m' } });
    expect(said({ ...bump({}, asking('1')), objects })).toEqual(['pod-resources-refused regression']);
    expect(said({ ...bump({}, asking('500m')), objects })).toEqual([]);
  });

  test("a LimitRange's default satisfies a quota", () => {
    const sides = bump(asking('1'), { pod: { initContainers: [{ name: 'setup', image: 'shop.example/app:2' }] } });
    expect(said({ ...sides, objects: quota({ cpu: '8' }) })).toEqual(['pod-resources-refused regression']);
    expect(said({ ...sides, objects: [quota({ cpu: '8' }), range({ defaultRequest: { cpu: '1' } })] })).toEqual([]);
  });

  test.each([
    ['a surge finds no room', bump(asking('1')), quota({ cpu: '1500m' }), true],
    [
      'the old pod goes first',
      bump(asking('1', { spec: { strategy: { type: 'Recreate' } } })),
      quota({ cpu: '1' }),
      false,
    ],
    ['others have taken the room', bump(asking('1')), quota({ cpu: '4' }, { cpu: '3500m' }), true],
    [
      'the namespace is over its quota already',
      bump(asking('1', { kind: 'StatefulSet' })),
      quota({ cpu: '2' }, { cpu: '3' }),
      true,
    ],
    ['there is just enough', bump(asking('1')), quota({ cpu: '4' }, { cpu: '3' }), false],
    [
      'more replicas do not fit',
      { old: workload(), new: workload({ spec: { replicas: 3 } }) },
      quota({ pods: '2' }),
      true,
    ],
    ['nothing rolls in a full quota', { old: workload(), new: workload() }, quota({ pods: '1' }), false],
  ])('room: %s', (_, sides, objects, fails) => {
    expect(said({ ...sides, objects })).toEqual(fails ? ['quota-exceeded regression'] : []);
  });

  test('a hook needs room beside the running pods, and a renamed workload frees its own', () => {
    const objects = quota({ pods: '1' });
    expect(said({ ...withHook(hook()), objects })).toEqual(['quota-exceeded rejected']);
    expect(said({ old: workload(), new: workload({ name: 'store' }), objects })).toEqual([]);
  });

  test('load balancers and storage count too', () => {
    const service = (type) => object('Service', 'shop', { spec: { type, ports: [{ port: 80 }] } });
    const objects = quota({ 'services.loadbalancers': '0', 'requests.storage': '15Gi' });
    expect(said({ old: service('ClusterIP'), new: service('LoadBalancer'), objects })).toEqual([
      'object-over-limit rejected',
    ]);
    const volumeClaimTemplates = [
      { metadata: { name: 'data' }, spec: { resources: { requests: { storage: '10Gi' } } } },
    ];
    const database = (replicas) => workload({ kind: 'StatefulSet', spec: { replicas, volumeClaimTemplates } });
    expect(said({ new: database(2), objects })).toEqual(['object-over-limit regression']);
    expect(said({ new: database(1), objects })).toEqual([]);
  });
});

test.each([
  [52, []],
  [53, ['pod-name-too-long breaking']],
  [54, ['pod-name-too-long regression']],
])('a new StatefulSet with a name of %i characters', (length, expected) => {
  expect(said({ new: workload({ kind: 'StatefulSet', name: 'a'.repeat(length) }) })).toEqual(expected);
});

test('a serviceName that is no subdomain, on a server that lets it through', () => {
  const next = workload({ kind: 'StatefulSet', spec: { serviceName: 'shop.db' } });
  expect(said({ new: next, kubeVersion: '1.31.0' })).toEqual(['pod-name-too-long regression']);
});

test('without a cluster, the report lists what the new pods newly depend on', () => {
  const gapsOf = (parts) => runRules(podRules, upgradeOf(parts), 'shop').notChecked;
  expect(gapsOf(bump(privileged))).toEqual([]);
  expect(gapsOf({ ...bump({}, privileged), objects: namespace('privileged') })).toEqual([]);
  expect(gapsOf(bump({}, { ...privileged, pod: { priorityClassName: 'high' } }))).toMatchObject([
    { what: expect.stringContaining('baseline'), limit: 'no-cluster' },
    { what: expect.stringContaining('PriorityClass high'), limit: 'no-cluster' },
  ]);
});

test.each([
  [100, ['pod-class-conflict regression']],
  [1000, []],
])('a pod with the priority %i, in a class of 1000', (priority, expected) => {
  const objects = object('PriorityClass', 'high', { value: 1000 }, 'scheduling.k8s.io/v1');
  expect(said({ ...bump({}, { pod: { priorityClassName: 'high', priority } }), objects })).toEqual(expected);
});
