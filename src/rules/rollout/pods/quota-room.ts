// Room in a quota for pods. Other workloads are counted at their smallest, so that an excess is certain.
import { dependantsOf } from '../../../analysis/objects';
import { nodesOf } from '../../../analysis/pods/nodes';
import {
  type PodStart,
  admissionAt,
  changedStartsOf,
  objectsAt,
  podStartsOf,
  policiesNeeded,
} from '../../../analysis/pods/starts';
import { objectAt } from '../../../analysis/sequence';
import { runsOnce } from '../../../analysis/sequence/stages';
import { nodeObstacle } from '../../../kubernetes/pod/nodes';
import type { Pod } from '../../../kubernetes/pod/pod';
import { covers, hardLimitsOf, podUsage } from '../../../kubernetes/pod/quota';
import { amountsIn, describeAmount } from '../../../kubernetes/pod/resources';
import { liveObject } from '../../../model/changes';
import { type Resource, describeResource, keyOf } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { kubectl } from '../../../model/words';
import { asObject } from '../../../util/json';
import { memoize } from '../../../util/memoize';
import { valueAt } from '../../../util/path';
import type { Detection, Rule } from '../../rule';
import { podFinding } from './findings';
import { STRATEGY_KEYS, strategyFix, strategyOf } from './strategy';

export const quotaExceeded: Rule = {
  id: 'quota-exceeded',
  surface: 'manifest',
  effect: 'regression',
  title: 'A quota has no room for the new pods',
  explanation:
    "The namespace's quota must hold the new pods, a hook beside the running ones, and in a rolling update at least " +
    "one new pod beside the old ones that must stay. What is in use comes from the quota's status, or else from the " +
    'workloads in sight.',
  example:
    'The quota has room for exactly the one pod, and the rolling update starts a second before it stops the first.',
  remedy: 'Raise the quota, lower the requests, or let an old pod go first.',
  needs: (upgrade) => changedStartsOf(upgrade).flatMap((start) => [...policiesNeeded(upgrade, start)]),
  *check(upgrade) {
    for (const start of changedStartsOf(upgrade).filter(({ startsNow }) => startsNow)) {
      const quotas = objectsAt(upgrade, start.deadline, { kind: 'ResourceQuota', namespace: start.workload.namespace });
      const found = quotas.flatMap((quota) =>
        [...hardLimitsOf(quota)].flatMap(([name, hard]) => excessOf(upgrade, start, { quota, name, hard }) ?? []),
      );
      yield* found.slice(0, 1);
    }
  },
};

/** One line of a quota. */
export interface Limit {
  readonly quota: Resource;
  readonly name: string;
  readonly hard: bigint;
}

/** What the quota's controller has counted. */
export function usedOf(upgrade: Upgrade, { quota, name }: Limit): bigint | undefined {
  return amountsIn(valueAt((liveObject(upgrade, quota) ?? quota).body, 'status.used')).get(name);
}

const usageOf = memoize(podUsage);

function share(pod: Pod | undefined, { quota, name }: Limit): bigint {
  return pod && pod.namespace === quota.namespace && covers(quota, pod) ? (usageOf(pod).get(name) ?? 0n) : 0n;
}

function podCount(upgrade: Upgrade, pod: Pod, replicas: number): bigint {
  if (pod.owner.kind !== 'DaemonSet') return BigInt(Math.max(Math.trunc(replicas), 0));
  const nodes = nodesOf(upgrade);
  if (nodes.length > 0) return BigInt(nodes.filter((node) => !nodeObstacle(pod, node)).length);
  const scheduled = valueAt(liveObject(upgrade, pod.owner)?.body, 'status.desiredNumberScheduled');
  return BigInt(typeof scheduled === 'number' ? scheduled : 1);
}

/** The workloads whose pods run as the operation begins. */
const runningWorkloads = memoize((upgrade: Upgrade) =>
  [...upgrade.old.resources, ...dependantsOf(upgrade)]
    .filter(({ kind }) => ['Deployment', 'StatefulSet', 'DaemonSet'].includes(kind))
    .map((workload) => {
      const { pod } = admissionAt(upgrade, 0, workload, 'old');
      const { replicas = 1 } = asObject((liveObject(upgrade, workload) ?? workload).body.spec);
      const start = podStartsOf(upgrade).find((each) => keyOf(each.workload) === keyOf(workload));
      return { workload, pod, start, count: podCount(upgrade, pod, start?.oldReplicas ?? Number(replicas)) };
    }),
);

/** What all the other pods take while this workload starts its own: at the least, and when all have settled. */
function othersUse(upgrade: Upgrade, start: PodStart, limit: Limit): { least: bigint; settled: bigint } {
  const running = runningWorkloads(upgrade);
  const inSight = running.reduce((sum, { pod, count }) => sum + share(pod, limit) * count, 0n);
  const unseen = (usedOf(upgrade, limit) ?? inSight) - inSight;
  const later = (other: PodStart): bigint =>
    share(other.next().pod, limit) * podCount(upgrade, other.next().pod, other.replicas);
  const arrived = podStartsOf(upgrade).filter(
    (other) =>
      other !== start &&
      other.startsNow &&
      !runsOnce(other.workload) &&
      objectAt(upgrade, start.deadline, other.workload) === other.workload,
  );
  let [least, settled] = [unseen, unseen + arrived.reduce((sum, other) => sum + later(other), 0n)];
  for (const { workload, pod, count, start: other } of running) {
    if (other === start || !objectAt(upgrade, start.deadline, workload)) continue;
    const now = share(pod, limit) * count;
    const changes = other !== undefined && arrived.includes(other);
    least += changes && later(other) < now ? later(other) : now;
    if (!changes) settled += now;
  }
  return { least: least > 0n ? least : 0n, settled: settled > 0n ? settled : 0n };
}

function excessOf(upgrade: Upgrade, start: PodStart, limit: Limit): Detection | undefined {
  const { pod } = start.next();
  const each = share(pod, limit);
  const count = runsOnce(start.workload) ? 1n : podCount(upgrade, pod, start.replicas);
  if (each * count === 0n) return undefined;
  const old = runningWorkloads(upgrade).find((running) => running.start === start);
  const [oldEach, oldCount] = [share(old?.pod, limit), old?.count ?? 0n];
  const { least, settled } = othersUse(upgrade, start, limit);
  const grows = each * count > oldEach * oldCount && !runsOnce(start.workload);
  const atEnd = (grows ? settled : least) + each * count;

  // The first new pod starts beside the old ones that must stay, and the last beside those that are left by then.
  const staying = start.pods === 'rolled' ? count - BigInt(start.maxUnavailable) : 0n;
  const kept = staying < oldCount ? staying : oldCount;
  const steps = kept > 0n ? [kept * oldEach + each, oldEach + each * staying] : [];
  const [peak] = steps.map((amount) => least + amount).filter((amount) => amount > limit.hard);
  // A Deployment that also gets more replicas may first fill the room with old pods.
  const fit = start.workload.kind === 'Deployment' && oldEach > 0n ? (limit.hard - least) / oldEach : 0n;
  const crowded = least + (staying < fit ? staying : fit) * oldEach + each;
  const perhaps = kept > 0n && staying > oldCount && crowded > limit.hard ? crowded : undefined;
  const needed = atEnd > limit.hard ? atEnd : (peak ?? perhaps);
  if (needed === undefined) return undefined;
  const isSurge = atEnd <= limit.hard;
  const raise = `aise the quota with ${kubectl('edit', limit.quota)}.`;
  return podFinding(upgrade, start, {
    path: ['spec', 'containers', 0, 'resources'],
    cause: `${describeResource(limit.quota)} allows ${limit.name} of ${describeAmount(limit.hard)}, and ${isSurge ? `with ${strategyOf(start)} the rolling update` : 'with these pods the namespace'} needs ${describeAmount(needed)}. The server refuses a new pod.`,
    fix: isSurge ? `${strategyFix(start)} Or r${raise}` : `Ask for less, or r${raise}`,
    keys: isSurge ? STRATEGY_KEYS : ['resources'],
    isDoubtful: isSurge && peak === undefined,
    isElsewhere: true,
  });
}
