// Whether a workload's pods find nodes, and whether its rollout gets to its end.
import { HOSTNAME, type Node, type Obstacle, nodeObstacle } from '../../kubernetes/pod/nodes';
import { hasConstraints } from '../../kubernetes/pod/constraints';
import type { Pod } from '../../kubernetes/pod/pod';
import { type Rolling, play } from '../../kubernetes/pod/rolling';
import { type Placed, filterFor } from '../../kubernetes/pod/scheduler';
import type { Upgrade } from '../../model/upgrade';
import { isDefined } from '../../util/collections';
import { asObject, asString } from '../../util/json';
import { memoize } from '../../util/memoize';
import { scalarsOf, valueAt, withValueAt } from '../../util/path';
import { isPlaceholder } from '../placeholders';
import { claimsByPod, nodesOf, withVolumes } from './nodes';
import { nodesHeldBy, othersAround, outranks, withDecidableAffinity } from './neighbours';
import { type PodStart, changedStartsOf } from './starts';

export interface Stall {
  readonly start: PodStart;
  /** What keeps the pod off each node. For a DaemonSet, off each of the nodes where it is stuck. */
  readonly obstacles: readonly Obstacle[];
  /** Otherwise it depends on where pods land. */
  readonly isCertain: boolean;
  /** The new pod could start if its own old pods went first. */
  readonly waitsForOld: boolean;
  /** How many new pods have started by then. */
  readonly newPods: number;
  /** The node was inferred from the pod, since none is in sight. */
  readonly isInferred?: boolean;
}

export const stallsOf = memoize((upgrade: Upgrade): Stall[] =>
  changedStartsOf(upgrade).flatMap((start) => {
    if (nodesOf(upgrade).length === 0) return stallOnOneNode(start) ?? [];
    if (!isForTheScheduler(start.next().pod)) return [];
    return (start.workload.kind === 'DaemonSet' ? daemonStall(upgrade, start) : rollingStall(upgrade, start)) ?? [];
  }),
);

export function isForTheScheduler({ spec }: Pod): boolean {
  const demands = [spec.nodeName, spec.nodeSelector, spec.tolerations, spec.affinity];
  const isUnknown = demands.some((demand) => scalarsOf(demand).some(([, value]) => isPlaceholder(value)));
  return spec.schedulerName === 'default-scheduler' && !spec.schedulingGates && !isUnknown;
}

/** Whether all the workload's pods go to one node, which it names. */
export function isPinned({ spec }: Pod): boolean {
  return Boolean(asString(spec.nodeName) || asObject(spec.nodeSelector)[HOSTNAME]);
}

function rollingStall(upgrade: Upgrade, start: PodStart): Stall | undefined {
  const nodes = nodesOf(upgrade);
  const claims = claimsByPod(start);
  const decidable = withDecidableAffinity(upgrade, start, start.next().pod);
  for (const own of claims) {
    const bound = withVolumes(upgrade, decidable, own);
    const obstacles = nodes.map((node) => nodeObstacle(bound, node));
    if (obstacles.every(isDefined)) return { start, obstacles, isCertain: true, waitsForOld: false, newPods: 0 };
  }
  const shared = claims.length === 1 ? claims.flat() : [];
  const pod = withVolumes(upgrade, decidable, shared);
  const rolling = { ...paceOf(start), nodes, others: othersAround(upgrade, start), pod };
  const before = start.previous()?.pod;
  const lasts = ['Deployment', 'StatefulSet'].includes(start.workload.kind);
  if (!before || !start.old || !lasts || start.pods === 'created' || start.oldReplicas === 0)
    return stallOf(start, rolling);
  const held = nodesHeldBy(upgrade, start.old);
  const oldPod = withVolumes(upgrade, withDecidableAffinity(upgrade, start, before), shared);
  const old = { pod: oldPod, replicas: start.oldReplicas, nodes: held.length > 0 ? held : undefined };
  const overlaps = start.pods === 'rolled' && !outranks(pod, before) && !recreates(start);
  const growsTo = overlaps && start.workload.kind === 'Deployment' ? start.replicas : undefined;
  return stallOf(start, { ...rolling, old: { ...old, growsTo }, overlaps });
}

function recreates({ workload }: PodStart): boolean {
  return valueAt(workload.body, 'spec.strategy.type') === 'Recreate';
}

/** A Job gets through with one pod at a time. */
function paceOf({
  workload,
  replicas,
  maxSurge,
  maxUnavailable,
}: PodStart): Pick<Rolling, 'replicas' | 'maxSurge' | 'maxUnavailable'> {
  return { replicas: workload.kind === 'Job' ? 1 : replicas, maxSurge, maxUnavailable };
}

function stallOf(start: PodStart, rolling: Rolling): Stall | undefined {
  const { standstill, isCertain } = play(rolling);
  if (!standstill) return undefined;
  const waitsForOld = standstill.oldPods > 0 && !play({ ...rolling, overlaps: false }).isCertain;
  return { start, obstacles: standstill.obstacles, isCertain, waitsForOld, newPods: standstill.newPods };
}

/** A DaemonSet has a pod for each node that it selects. One that is stuck on a node already is not held to that node. */
function daemonStall(upgrade: Upgrade, start: PodStart): Stall | undefined {
  const [nodes, others] = [nodesOf(upgrade), othersAround(upgrade, start)];
  const pod = withDecidableAffinity(upgrade, start, start.next().pod);
  const before = start.previous()?.pod;
  const blockedBefore = before && filterFor(withDecidableAffinity(upgrade, start, before), nodes, others);
  const held = new Set(start.old && nodesHeldBy(upgrade, start.old));
  const old: Placed[] = before
    ? nodes.filter((node) => held.has(node) || !blockedBefore?.(node)).map((node) => ({ pod: before, node }))
    : [];
  const wasStuck = (node: Node): boolean =>
    !!before && !nodeObstacle(before, node) && !old.some((each) => each.node === node);
  const targets = nodes.filter((node) => !nodeObstacle(pod, node) && !wasStuck(node));
  const obstaclesAmong = (placed: readonly Placed[]): Obstacle[] =>
    targets.map(filterFor(pod, nodes, placed)).filter(isDefined);
  const alone = obstaclesAmong(others);
  const surges = start.oldPodsStay && before && !outranks(pod, before);
  const obstacles = alone.length === 0 && surges ? obstaclesAmong([...others, ...old]) : alone;
  return obstacles.length > 0
    ? { start, obstacles, isCertain: true, waitsForOld: alone.length === 0, newPods: 0 }
    : undefined;
}

/** With no node in sight, it is still known that a DaemonSet's new pod joins the old one, as does a pinned pod. */
function stallOnOneNode(start: PodStart): Stall | undefined {
  if (!start.oldPodsStay || !hasConstraints(start.next().pod)) return undefined;
  const [pod, before] = [start.next().pod, start.previous()?.pod];
  const placeOf = ({ spec }: Pod): unknown => spec.nodeName ?? asObject(spec.nodeSelector)[HOSTNAME];
  const joinsOld = start.workload.kind === 'DaemonSet' || (isPinned(pod) && before && placeOf(pod) === placeOf(before));
  if (!before || !joinsOld || outranks(pod, before)) return undefined;
  const node: Node = { name: '', labels: { [HOSTNAME]: 'node' }, taints: [] };
  const { containers, initContainers } = pod.spec;
  const affinity = withValueAt({}, ['podAntiAffinity'], valueAt(pod.spec, 'affinity.podAntiAffinity'));
  const anywhere = { ...pod, spec: { containers, initContainers, affinity } };
  const obstacle = filterFor(anywhere, [node], [{ pod: before, node }])(node);
  return obstacle && { start, obstacles: [obstacle], isCertain: true, waitsForOld: true, newPods: 0, isInferred: true };
}
