import { describe, expect, it } from 'vitest';
import { operationsRules } from '../../../src/rules/rollout/operations';
import { account, allow, binding, deployment, object, role, summaryOf } from '../lifecycle/objects';

const summary = (parts) => summaryOf(operationsRules, parts);

describe('an autoscaler', () => {
  const measured = { name: 'app', resources: { requests: { cpu: '1' } } };
  const withContainers = (...containers) => deployment('shop', { pod: { containers } });
  const autoscaler = (name, metrics) =>
    object('autoscaling/v2', 'HorizontalPodAutoscaler', name, {
      spec: { scaleTargetRef: { kind: 'Deployment', name: 'shop' }, metrics },
    });
  const old = withContainers(measured);
  const STOPS = ['autoscaler-stops regression mine'];

  it('needs a request in every container, from whatever source', () => {
    const [objects, next] = [autoscaler('mine'), withContainers(measured, { name: 'proxy' })];
    const limitRange = object('v1', 'LimitRange', 'team', {
      spec: { limits: [{ type: 'Container', default: { cpu: '1' } }] },
    });
    expect(summary({ old, new: next, objects })).toEqual(STOPS);
    expect(summary({ old, new: next, objects: [objects, limitRange] })).toEqual([]);
    expect(
      summary({ old, new: withContainers({ name: 'app', resources: { limits: { cpu: '1' } } }), objects }),
    ).toEqual([]);
    expect(summary({ old: next, new: next, objects })).toEqual([]);
  });

  it('needs the container that it names', () => {
    const objects = autoscaler('mine', [
      { containerResource: { name: 'cpu', container: 'app', target: { averageValue: 1 } } },
    ]);
    expect(summary({ old, new: withContainers({ ...measured, name: 'server' }), objects })).toEqual(STOPS);
  });

  it('needs the workload to itself', () => {
    expect(summary({ old, new: [old, autoscaler('shop')], objects: autoscaler('mine') })).toEqual([
      'autoscaler-stops regression shop',
    ]);
  });
});

describe('a disruption budget', () => {
  const budget = (spec, name = 'shop') =>
    object('policy/v1', 'PodDisruptionBudget', name, { spec: { selector: { matchLabels: { app: 'shop' } }, ...spec } });
  const pods = (replicas) => deployment('shop', { spec: { replicas } });

  it.each([
    [{ minAvailable: 1 }, 1, true],
    [{ minAvailable: '51%' }, 2, true],
    [{ maxUnavailable: 0 }, 3, true],
    [{ minAvailable: '50%' }, 2, false],
    [{ maxUnavailable: '10%' }, 1, false],
  ])('%j over %d pods blocks: %s', (spec, replicas, blocks) => {
    expect(summary({ old: pods(replicas), new: [pods(replicas), budget(spec)] })).toEqual(
      blocks ? ['eviction-blocked breaking shop'] : [],
    );
  });

  it('is told only when this upgrade takes its room', () => {
    const objects = budget({ minAvailable: 1 }, 'mine');
    expect(summary({ old: pods(2), new: pods(1), objects })).toEqual(['eviction-blocked breaking mine']);
    expect(summary({ old: pods(1), new: pods(1), objects })).toEqual([]);
  });

  it('counts the pods that an autoscaler keeps', () => {
    const objects = object('keda.sh/v1alpha1', 'ScaledObject', 'mine', {
      spec: { scaleTargetRef: { name: 'shop' }, minReplicaCount: 2 },
    });
    expect(summary({ old: pods(), new: [pods(), budget({ minAvailable: 1 })], objects })).toEqual([]);
  });

  it('must be the only one', () => {
    const room = { maxUnavailable: 1 };
    expect(summary({ old: pods(3), new: [pods(3), budget(room)], objects: budget(room, 'mine') })).toEqual([
      'eviction-blocked regression shop',
    ]);
    expect(summary({ old: [pods(3), budget(room, 'former')], new: [pods(3), budget(room)] })).toEqual([]);
  });
});

describe('an API token', () => {
  const pods = (automountServiceAccountToken) =>
    deployment('shop', { pod: { serviceAccountName: 'shop', automountServiceAccountToken } });
  const reader = role('reader', allow('get', 'configmaps'));
  const rights = [reader, binding('reader', reader, 'shop')];
  const off = { ...account('shop'), automountServiceAccountToken: false };
  const old = [account('shop'), pods()];

  it('is missed only by an account with rights', () => {
    expect(summary({ old, new: [off, pods(), ...rights] })).toEqual(['token-not-mounted breaking shop']);
    expect(summary({ old, new: [account('shop'), pods(false)], objects: rights })).toEqual([
      'token-not-mounted regression shop',
    ]);
    expect(summary({ old, new: [off, pods(true), ...rights] })).toEqual([]);
    expect(summary({ old, new: [off, pods()] })).toEqual([]);
  });
});
