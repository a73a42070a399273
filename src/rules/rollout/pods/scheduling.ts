import { needsAnotherPlace, nodesOf, placementNeeds } from '../../../analysis/pods/nodes';
import { type Stall, isForTheScheduler, stallsOf } from '../../../analysis/pods/placement';
import { isUp } from '../../../analysis/pods/running';
import { type PodStart, changedStartsOf } from '../../../analysis/pods/starts';
import { type Obstacle, isInNodeGroup, nodeObstacle } from '../../../kubernetes/pod/nodes';
import type { Upgrade } from '../../../model/upgrade';
import { counted, listOf } from '../../../model/words';
import { groupBy } from '../../../util/collections';
import type { Detection, Rule } from '../../rule';
import { podFinding } from './findings';
import { STRATEGY_KEYS, strategyFix, strategyOf } from './strategy';
import { spareNodeWarnings, unseenNodeWarnings } from './unseen-nodes';

/** For each obstacle, what to do about it and how its values key may end. The nearest to fitting comes first. */
const REMEDIES: Record<Obstacle['kind'], { fix: string; keys: string[] }> = {
  port: { fix: 'Use another host port, or add nodes.', keys: ['hostPort', 'hostNetwork'] },
  'anti-affinity': {
    fix: 'Make the anti-affinity a preferred one, run fewer pods, or add nodes.',
    keys: ['podAntiAffinityPreset', 'affinity'],
  },
  spread: { fix: 'Set whenUnsatisfiable: ScheduleAnyway, or add or label nodes.', keys: ['topologySpreadConstraints'] },
  affinity: { fix: 'Correct the selector of the podAffinity, or make it a preferred one.', keys: ['affinity'] },
  resources: { fix: 'Lower its requests, or make room on a node.', keys: ['resources'] },
  volume: { fix: 'Let the pod go to a node that reaches its volume.', keys: ['nodeSelector', 'affinity'] },
  taint: { fix: 'Give the pod a toleration for the taint.', keys: ['tolerations'] },
  selector: { fix: 'Correct the selector, or label a node for it.', keys: ['nodeSelector', 'affinity'] },
};

export const podUnschedulable: Rule = {
  id: 'pod-unschedulable',
  surface: 'manifest',
  effect: 'regression',
  title: 'No node can take a pod',
  explanation:
    "The pod is held against the nodes in sight as the scheduler would: its selector and node affinity, taints, its volumes' " +
    'zones, host ports, pod affinity, topology spread and requests. It is a warning where an autoscaler may add a node, and where no node is in sight.',
  example: "A new hook Job gets your node selector, and not your tolerations for those nodes' taint.",
  remedy: "Give the pod the right selector, tolerations or requests through the chart's values, or add a node.",
  needs: placementNeeds,
  check: (upgrade) => [
    ...stallsOf(upgrade)
      .filter(({ waitsForOld }) => !waitsForOld)
      .flatMap((stall) => detect(upgrade, stall)),
    ...unseenNodeWarnings(upgrade),
  ],
};

export const rolloutDeadlock: Rule = {
  id: 'rollout-deadlock',
  surface: 'manifest',
  effect: 'regression',
  title: 'A new pod waits for a place that an old one holds',
  explanation:
    'A rolling update keeps old pods until new ones are ready. If a new pod needs their host port, their node under a ' +
    'required anti-affinity or their CPU, memory or device, each waits for the other. The rollout is played through ' +
    'on the nodes in sight. It is a warning where it depends on where pods land, or on nodes that are not in sight.',
  example: 'Three pods that must not share a node fill three nodes, and the rolling update needs a fourth.',
  remedy: 'Let an old pod go first, with maxUnavailable: 1 and maxSurge: 0, or with the Recreate strategy.',
  needs: placementNeeds,
  check: (upgrade) => [
    ...stallsOf(upgrade)
      .filter(({ waitsForOld }) => waitsForOld)
      .flatMap((stall) => detect(upgrade, stall)),
    ...spareNodeWarnings(upgrade),
  ],
};

export const daemonSetLeavesNodes: Rule = {
  id: 'daemonset-leaves-nodes',
  surface: 'manifest',
  effect: 'breaking',
  title: 'A DaemonSet stops running on some nodes',
  explanation:
    'With a narrower selector or fewer tolerations, its pods are removed from those nodes, and the DaemonSet counts ' +
    'as healthy. It is an error when no node is left.',
  example: "The chart's default toleration for every taint goes, and the log collector leaves your database nodes.",
  remedy: 'Set the tolerations or the selector that it had in your values.',
  needs: placementNeeds,
  *check(upgrade) {
    const nodes = nodesOf(upgrade);
    for (const start of changedStartsOf(upgrade).filter(
      ({ workload }) => nodes.length > 0 && workload.kind === 'DaemonSet',
    )) {
      const [pod, before] = [start.next().pod, start.previous()?.pod];
      if (!before || !isForTheScheduler(pod)) continue;
      const left = nodes.filter((node) => !nodeObstacle(before, node) && nodeObstacle(pod, node));
      const obstacles = left.flatMap((node) => nodeObstacle(pod, node) ?? []);
      const main = mainOf(obstacles);
      if (!main) continue;
      const isGone = nodes.every((node) => nodeObstacle(pod, node));
      yield {
        ...podFinding(upgrade, start, { path: main.path, cause: '', ...REMEDIES[main.kind] }),
        effect: isGone ? 'regression' : undefined,
        message: `Its pods leave ${isGone ? 'every node' : listOf(left.map(({ name }) => name))}: ${tally(obstacles)}.`,
      };
    }
  },
};

function mainOf(obstacles: readonly Obstacle[]): Obstacle | undefined {
  return Object.keys(REMEDIES).flatMap((kind) => obstacles.filter((each) => each.kind === kind))[0];
}

/** "1 node is cordoned; each of 2 nodes has the taint ...". */
function tally(obstacles: readonly Obstacle[]): string {
  return [...groupBy(obstacles, ({ says }) => says)]
    .slice(0, 4)
    .map(([says, { length }]) => `${length > 1 ? 'each of ' : ''}${counted(length, 'node')} ${says}`)
    .join('; ');
}

/** A pod that fitted nowhere before either has never run, unless the cluster says that it does. */
function wasStuckAlready(upgrade: Upgrade, start: PodStart): boolean {
  const before = start.previous()?.pod;
  if (!before || (start.isHook && start.startsNow) || isUp(upgrade, start.old)) return false;
  return nodesOf(upgrade).length > 0 && nodesOf(upgrade).every((node) => nodeObstacle(before, node));
}

function detect(
  upgrade: Upgrade,
  { start, obstacles, isCertain, waitsForOld, newPods, isInferred }: Stall,
): Detection[] {
  const main = mainOf(obstacles);
  const isNew = needsAnotherPlace(start);
  if (!main || (!isNew && (!start.startsNow || wasStuckAlready(upgrade, start)))) return [];
  const mayGrow = start.workload.kind !== 'DaemonSet' && nodesOf(upgrade).some(isInNodeGroup);
  const which = newPods > 0 ? `After ${counted(newPods, 'new pod')}, the next` : 'A new pod';
  const where = isInferred ? `its node ${main.says}` : tally(obstacles);
  const cause = [
    `${which} ${isCertain ? 'stays' : 'may stay'} Pending${mayGrow ? ', unless an autoscaler adds a node' : ''}: ${where}.`,
    ...(waitsForOld ? [`With ${strategyOf(start)}, the old pods wait for it.`] : []),
  ].join(' ');
  const remedy = waitsForOld ? { fix: strategyFix(start), keys: STRATEGY_KEYS } : REMEDIES[main.kind];
  const finding = podFinding(upgrade, start, {
    path: main.path,
    cause,
    ...remedy,
    isDoubtful: !isCertain || mayGrow,
    isElsewhere: waitsForOld,
  });
  // Where nodes come and go, a rollout that needs no more than the last one did has had what it needs.
  return [mayGrow && !isNew ? { ...finding, effect: 'note' } : finding];
}
