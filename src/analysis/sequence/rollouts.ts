// Which pods an operation starts, and which of the old ones are still there when it does.
import { hooksThatRun } from '../../kubernetes/hooks';
import { podTemplateOf } from '../../kubernetes/pods';
import { liveObject } from '../../model/changes';
import { type Resource, indexByKey, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { type Json, asObject, isObject } from '../../util/json';
import { memoize } from '../../util/memoize';
import { differences, valueAt } from '../../util/path';
import { isKnownAbsent, workloadPairs } from '../removals';

/** What becomes of one workload's pods. */
export interface Rollout {
  /** As the new release has it. Hooks that run are among these. */
  readonly workload: Resource;
  /** What it follows in the old release, perhaps under another name. For a hook, the hook of its name. */
  readonly old?: Resource;
  readonly isHook: boolean;
  /**
   * `created`: a new object, as a hook always is. `rolled`: its controller replaces the pods now. `deferred`: the template
   * changes, and is used only later (a CronJob, `OnDelete`, a paused Deployment). `kept`: the template stays.
   */
  readonly pods: 'created' | 'rolled' | 'deferred' | 'kept';
  /** How many pods it wants, before and after. A DaemonSet counts those on one node. */
  readonly oldReplicas: number;
  readonly replicas: number;
  /** While it rolls: how many pods it may have above `replicas`, and how many may be missing. */
  readonly maxSurge: number;
  readonly maxUnavailable: number;
  /** No old pod goes until a new one is ready, so the old ones keep their claims, host ports, nodes and quota. */
  readonly oldPodsStay: boolean;
}

export const rolloutsOf = memoize((upgrade: Upgrade): Rollout[] => {
  const predecessors = new Map(workloadPairs(upgrade).map((pair) => [pair.new, pair.old]));
  const oldHooks = indexByKey(upgrade.old.hooks);
  const hasPods = (resource: Resource): boolean => resource.kind !== 'PodTemplate' && !!podTemplateOf(resource);
  return [
    ...upgrade.new.resources.filter(hasPods).map((one) => rolloutOf(upgrade, one, predecessors.get(one), false)),
    ...hooksThatRun(upgrade)
      .filter(hasPods)
      .map((hook) => rolloutOf(upgrade, hook, oldHooks.get(keyOf(hook)), true)),
  ];
});

/** Whether the operation itself makes the workload start a pod. */
export function startsPods({ workload, pods, replicas, oldReplicas }: Rollout): boolean {
  if (replicas === 0 || workload.kind === 'CronJob') return false;
  return pods === 'created' || pods === 'rolled' || replicas > oldReplicas;
}

function rolloutOf(upgrade: Upgrade, workload: Resource, old: Resource | undefined, isHook: boolean): Rollout {
  const continues = old && !isHook && keyOf(old) === keyOf(workload) && !isKnownAbsent(upgrade, old);
  const running = continues ? (liveObject(upgrade, old) ?? old) : undefined;
  const oldReplicas = running ? (countIn(running) ?? scaledTo(upgrade, running)) : 0;
  const replicas =
    countIn(workload) ?? (running && old && countIn(old) === undefined ? oldReplicas : scaledTo(upgrade, workload));
  const pods = continues ? changeOf(upgrade, old, workload) : 'created';
  const pace = paceOf(workload, replicas);
  const oldPodsStay = pods === 'rolled' && oldReplicas > 0 && pace.maxUnavailable === 0;
  return { workload, old, isHook, pods, oldReplicas, replicas, ...pace, oldPodsStay };
}

function countIn({ kind, body }: Resource): number | undefined {
  if (kind === 'Job' && valueAt(body, 'spec.suspend') === true) return 0;
  const count = valueAt(body, kind === 'Job' ? 'spec.parallelism' : 'spec.replicas');
  return typeof count === 'number' ? count : undefined;
}

/** The least that an autoscaler keeps, or else the default. */
function scaledTo(upgrade: Upgrade, { kind, namespace, name }: Resource): number {
  const scaler = [...upgrade.new.resources, ...upgrade.objects].find((object) => {
    if (object.kind !== 'HorizontalPodAutoscaler' || object.namespace !== namespace) return false;
    const target = asObject(valueAt(object.body, 'spec.scaleTargetRef'));
    return target.kind === kind && target.name === name;
  });
  const least = valueAt(scaler?.body, 'spec.minReplicas');
  return typeof least === 'number' ? least : 1;
}

function changeOf(upgrade: Upgrade, old: Resource, next: Resource): Rollout['pods'] {
  // Random output, such as the checksum of a generated Secret, restarts the pods like any other change.
  const rendered = upgrade.evidence.asRendered?.get(keyOf(next)) ?? next;
  const [before, after] = [old, rendered].map((workload) => podTemplateOf(workload)?.value);
  const differs = [...differences(before, after)].some(
    (path) => !isEmpty(valueAt(before, path)) || !isEmpty(valueAt(after, path)),
  );
  if (!differs) return 'kept';
  const rolls =
    ['Deployment', 'StatefulSet', 'DaemonSet'].includes(next.kind) &&
    valueAt(next.body, 'spec.paused') !== true &&
    valueAt(next.body, 'spec.updateStrategy.type') !== 'OnDelete';
  return rolls ? 'rolled' : 'deferred';
}

/** The server stores nothing for these, so writing one restarts no pod. */
function isEmpty(value: Json | undefined): boolean {
  if (isObject(value)) return Object.values(value).every((item) => item === null);
  return value === undefined || value === null || (Array.isArray(value) && value.length === 0);
}

export function paceOf({ kind, body }: Resource, replicas: number): Pick<Rollout, 'maxSurge' | 'maxUnavailable'> {
  const strategy = asObject(valueAt(body, kind === 'Deployment' ? 'spec.strategy' : 'spec.updateStrategy'));
  const { maxSurge, maxUnavailable } = asObject(strategy.rollingUpdate);
  if (kind === 'DaemonSet') {
    const surges = shareOf(maxSurge ?? 0, 1, Math.ceil) > 0;
    return { maxSurge: surges ? 1 : 0, maxUnavailable: surges ? 0 : 1 };
  }
  if (kind !== 'Deployment') return { maxSurge: 0, maxUnavailable: 1 };
  if (strategy.type === 'Recreate') return { maxSurge: 0, maxUnavailable: Math.max(replicas, 1) };
  const surge = shareOf(maxSurge ?? '25%', replicas, Math.ceil);
  const unavailable = shareOf(maxUnavailable ?? '25%', replicas, Math.floor);
  // With neither allowed, the controller takes one pod away so as to get on.
  return { maxSurge: surge, maxUnavailable: surge === 0 && unavailable === 0 ? 1 : unavailable };
}

/** A count, or a percentage of `total`. */
export function shareOf(amount: Json, total: number, round: (share: number) => number): number {
  if (typeof amount === 'number') return amount;
  return typeof amount === 'string' ? round((Number.parseInt(amount, 10) * total) / 100) || 0 : 0;
}
