import { describe, expect, test } from 'vitest';
import { podRules } from '../../../../src/rules/rollout/pods';
import { upgradeOf } from '../../../support/upgrade';
import { REQUIRED, bump, hook, node, object, runningPod, said, valued, withHook, workload } from './objects';

const near = (app) => ({
  [REQUIRED]: [{ topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app } } }],
});
const apart = (replicas) => ({ pod: { affinity: { podAntiAffinity: near('shop') } }, spec: { replicas } });
const nodes = (count, options = {}) => Array.from({ length: count }, (_, index) => node(`n${index}`, options));
const hostPort = { container: { ports: [{ containerPort: 80, hostPort: 80 }] } };
const taint = { key: 'dedicated', value: 'db', effect: 'NoSchedule' };

describe('a rolling update', () => {
  test.each([
    [3, 3, ['rollout-deadlock regression']],
    [3, 4, []],
    [4, 4, []],
    [3, 300, []],
    [3, 0, []],
  ])('of %i pods that keep apart, on %i nodes', (replicas, count, expected) => {
    expect(said({ ...bump(apart(replicas)), objects: nodes(count) })).toEqual(expected);
  });

  test('is only noted where an autoscaler has always added the node', () => {
    const objects = nodes(3, { labels: { 'karpenter.sh/nodepool': 'default' } });
    expect(said({ ...bump(apart(3)), objects })).toEqual(['rollout-deadlock note']);
  });

  test('needs room beside the old pod and the others on the node', () => {
    const sides = bump({ container: { resources: { requests: { cpu: '1500m' } } } });
    const other = runningPod(workload({ name: 'cache', container: { resources: { requests: { cpu: '2' } } } }), 'n0');
    expect(said({ ...sides, objects: nodes(1) })).toEqual([]);
    expect(said({ ...sides, objects: [...nodes(1), other] })).toEqual(['rollout-deadlock regression']);
  });

  test('with no node in sight, is judged by what the pods show', () => {
    const surge = { updateStrategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } } };
    expect(said(bump({ kind: 'DaemonSet', ...hostPort }, { spec: surge }))).toEqual(['rollout-deadlock regression']);
    expect(said(bump({ kind: 'DaemonSet', ...hostPort }))).toEqual([]);
    expect(said(bump({ ...hostPort, pod: { nodeSelector: { 'kubernetes.io/hostname': 'a' } } }))).toEqual([
      'rollout-deadlock regression',
    ]);
    expect(said(bump({}, apart(1)))).toEqual(['rollout-deadlock breaking']);
  });
});

describe('no node fits', () => {
  const nodeSelector = { pool: 'db' };
  const objects = nodes(2, { labels: nodeSelector, taints: [taint] });
  const tolerant = workload({ pod: { nodeSelector, tolerations: [taint] } });

  test('a hook without the toleration', () => {
    const job = hook({ pod: { nodeSelector } });
    expect(said({ ...withHook(job, tolerant), objects })).toEqual(['pod-unschedulable rejected']);
    expect(said({ old: tolerant, new: valued(tolerant, { tolerations: [taint] }, job) })).toEqual([
      'pod-unschedulable breaking',
    ]);
  });

  test("a pod that leaves its volume's zone", () => {
    const zone = (name) => ({
      nodeSelectorTerms: [{ matchExpressions: [{ key: 'zone', operator: 'In', values: [name] }] }],
    });
    const database = { kind: 'StatefulSet', spec: { volumeClaimTemplates: [{ metadata: { name: 'data' } }] } };
    const around = [
      ...['a', 'b'].map((name) => node(name, { labels: { zone: name } })),
      object('PersistentVolumeClaim', 'data-shop-0', { spec: { volumeName: 'disk' } }),
      object('PersistentVolume', 'disk', { spec: { nodeAffinity: { required: zone('a') } } }),
    ];
    const movedTo = (name) => said({ ...bump(database, { pod: { nodeSelector: { zone: name } } }), objects: around });
    expect([movedTo('a'), movedTo('b')]).toEqual([[], ['pod-unschedulable regression']]);
  });

  test('a pod whose companion changes its labels', () => {
    const follower = bump({ pod: { affinity: { podAffinity: near('cache') } } });
    const sides = (name) => ({
      old: [follower.old, workload({ name: 'cache' })],
      new: [follower.new, workload({ name })],
    });
    expect([said(sides('cache')), said(sides('redis'))]).toEqual([[], ['pod-unschedulable breaking']]);
  });

  test('a DaemonSet that loses its toleration leaves the nodes', () => {
    const sides = bump({ kind: 'DaemonSet', pod: { tolerations: [{ operator: 'Exists' }] } }, { pod: {} });
    expect(said({ ...sides, objects })).toEqual(['daemonset-leaves-nodes regression']);
    expect(said({ ...sides, objects: [...objects, node('plain')] })).toEqual(['daemonset-leaves-nodes breaking']);
  });

  test('a file that only taints a node is not the whole cluster', () => {
    expect(said({ new: workload(), objects: object('Node', 'a', { spec: { taints: [taint] } }) })).toEqual([]);
  });
});

describe('a claim', () => {
  const pod = { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] };
  const claim = (mode, more = {}) =>
    object('PersistentVolumeClaim', 'data', { spec: { accessModes: [mode], ...more } });

  test.each([
    ['ReadWriteOnce', 2, ['claim-held breaking']],
    ['ReadWriteOnce', 1, []],
    ['ReadWriteOnce', 0, ['claim-held note']],
    ['ReadWriteOncePod', 0, ['claim-held regression']],
    ['ReadWriteMany', 2, []],
  ])('that is %s, in a rolling update on %i nodes', (mode, count, expected) => {
    expect(said({ ...bump({ pod }), objects: [claim(mode), ...nodes(count)] })).toEqual(expected);
  });

  test('is free when the old pod goes first, or its storage is not attached', () => {
    const recreated = bump({ pod, spec: { strategy: { type: 'Recreate' } } });
    expect(said({ ...recreated, objects: claim('ReadWriteOncePod') })).toEqual([]);
    const shared = claim('ReadWriteOnce', { storageClassName: 'nfs-client' });
    expect(said({ ...bump({ pod }), objects: [shared, ...nodes(2)] })).toEqual([]);
  });

  test('is held against a hook by the running pod, unless the hook follows it', () => {
    const saidOf = (job, mode) => said({ ...withHook(hook({ pod: job }), workload({ pod })), objects: claim(mode) });
    expect(saidOf(pod, 'ReadWriteOncePod')).toEqual(['claim-held rejected']);
    expect(saidOf(pod, 'ReadWriteOnce')).toEqual(['claim-held breaking']);
    expect(saidOf({ ...pod, affinity: { podAffinity: near('shop') } }, 'ReadWriteOnce')).toEqual([]);
  });

  test('needs its storage class, or a volume of that class', () => {
    const spec = { storageClassName: 'fast' };
    const saidWith = (live) => said({ new: [claim('ReadWriteOnce', spec), workload({ pod })], live });
    expect(saidWith([])).toEqual(['storage-class-missing regression']);
    expect(saidWith(object('StorageClass', 'fast', {}, 'storage.k8s.io/v1'))).toEqual([]);
    expect(saidWith(object('PersistentVolume', 'disk', { spec }))).toEqual([]);
    expect(saidWith(undefined)).toEqual([]);
  });
});

test('a routine change of image asks for neither nodes nor pods', () => {
  const kindsFor = (sides) => {
    const upgrade = upgradeOf({ ...sides, live: [sides.old, ...nodes(2)] });
    return new Set(podRules.flatMap((rule) => [...(rule.needs?.(upgrade) ?? [])]).map(({ kind }) => kind));
  };
  expect(kindsFor(bump())).toEqual(new Set(['Namespace', 'LimitRange', 'ResourceQuota']));
  expect([...kindsFor(bump(apart(2)))]).toEqual(expect.arrayContaining(['Node', 'Pod']));
});

test('more replicas along with a new template may first fill the node with old pods', () => {
  const asking = (cpu, replicas) => ({ container: { resources: { requests: { cpu } } }, spec: { replicas } });
  const sides = bump(asking('2', 1), asking('100m', 2));
  expect(said({ ...sides, objects: nodes(1) })).toEqual(['rollout-deadlock breaking']);
  const quota = object('ResourceQuota', 'budget', { spec: { hard: { cpu: '4' } } });
  expect(said({ ...sides, objects: quota })).toEqual(['quota-exceeded breaking']);
});
