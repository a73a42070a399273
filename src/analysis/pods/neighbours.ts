// The other pods that are on the nodes while a workload starts its own. A pod whose place is open is left out, so
// that it is never blamed.
import { constraintsOf, hasConstraints } from '../../kubernetes/pod/constraints';
import { type Node, nodeObstacle } from '../../kubernetes/pod/nodes';
import type { Pod } from '../../kubernetes/pod/pod';
import type { Placed } from '../../kubernetes/pod/scheduler';
import { type Resource, groupKindOf, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { uniqueBy } from '../../util/collections';
import { asObject, asString } from '../../util/json';
import { lazy, memoize, once } from '../../util/memoize';
import { valueAt, withValueAt } from '../../util/path';
import { listAll } from '../lookup';
import { dependantsOf } from '../objects';
import { objectAt } from '../sequence';
import { asksForMore, nodesOf } from './nodes';
import { isPodOf, runningPods } from './running';
import { type PodStart, admissionAt, podStartsOf } from './starts';

const LASTING_KINDS = ['Deployment.apps', 'StatefulSet.apps', 'DaemonSet.apps'];

/** A workload whose pods keep running, as it is at some moment. */
export interface Neighbour {
  readonly workload: Resource;
  readonly replicas: number;
  readonly pod: () => Pod;
  /** Its pods, as far as their nodes are known. */
  readonly placed: () => readonly Placed[];
}

const placedPods = memoize((upgrade: Upgrade): Placed[] => {
  const nodes = new Map(nodesOf(upgrade).map((node) => [node.name, node]));
  return runningPods(upgrade).flatMap((owner) => {
    const [{ labels, annotations }, spec] = [asObject(owner.body.metadata), asObject(owner.body.spec)];
    const node = nodes.get(asString(spec.nodeName) ?? '');
    const pod = {
      namespace: owner.namespace ?? '',
      labels: asObject(labels),
      annotations: asObject(annotations),
      spec,
      owner,
    };
    return node ? [{ pod, node }] : [];
  });
});

const placedByWorkload = memoize((upgrade: Upgrade) =>
  memoize((workload: Resource) => placedPods(upgrade).filter(({ pod }) => isPodOf(workload, pod.owner))),
);

/** The nodes of a workload's running pods. */
export function nodesHeldBy(upgrade: Upgrade, workload: Resource): Node[] {
  return placedByWorkload(upgrade)(workload).map(({ node }) => node);
}

const isLasting = (resource: Resource): boolean => LASTING_KINDS.includes(groupKindOf(resource));

const lastingWorkloads = memoize((upgrade: Upgrade): Resource[] =>
  uniqueBy([...upgrade.old.resources, ...upgrade.new.resources, ...dependantsOf(upgrade)].filter(isLasting), keyOf),
);

const neighboursByMoment = memoize((upgrade: Upgrade) => {
  const known = new Map<number, Neighbour[]>();
  return (moment: number) =>
    once(known, moment, () => lastingWorkloads(upgrade).flatMap((each) => neighbourAt(upgrade, moment, each) ?? []));
});

/** The other workloads, the release's and the user's, that run when this one's pods must start. */
export function neighboursOf(upgrade: Upgrade, { deadline, workload }: PodStart): Neighbour[] {
  return neighboursByMoment(upgrade)(deadline).filter((each) => keyOf(each.workload) !== keyOf(workload));
}

function neighbourAt(upgrade: Upgrade, moment: number, known: Resource): Neighbour | undefined {
  const workload = objectAt(upgrade, moment, known);
  const start = podStartsOf(upgrade).find((each) => each.workload === workload);
  const replicas = start?.replicas ?? Number(valueAt(workload?.body, 'spec.replicas') ?? 1);
  if (!workload || replicas === 0) return undefined;
  const pod = lazy(() => (start?.next() ?? admissionAt(upgrade, 0, workload, 'old')).pod);
  const placed = (): readonly Placed[] => {
    const running = start?.startsNow ? [] : placedByWorkload(upgrade)(known);
    if (running.length > 0) return running;
    // One that rolls at the same time may take its extra room only afterwards.
    const before = start?.previous()?.pod;
    const modest = before && asksForMore(pod(), before) && !hasConstraints(pod()) ? before : pod();
    const nodes = nodesOf(upgrade).filter((node) => !nodeObstacle(modest, node));
    if (workload.kind === 'DaemonSet') return nodes.map((node) => ({ pod: modest, node }));
    const [node, another] = nodes;
    const count = hasConstraints(modest) ? 1 : Math.min(replicas, start?.oldReplicas || replicas, 110);
    return node && !another ? Array.from({ length: count }, () => ({ pod: modest, node })) : [];
  };
  return { workload, replicas, pod, placed: lazy(placed) };
}

const strayPods = memoize((upgrade: Upgrade): Placed[] => {
  const owned = new Set(lastingWorkloads(upgrade).flatMap(placedByWorkload(upgrade)));
  const isOfJob = ({ owner }: Pod): boolean =>
    valueAt(owner.body, ['metadata', 'ownerReferences', 0, 'kind']) === 'Job';
  return placedPods(upgrade).filter((each) => !owned.has(each) && !isOfJob(each.pod));
});

export function outranks({ spec }: Pod, other: Pod): boolean {
  return spec.preemptionPolicy !== 'Never' && Number(spec.priority ?? 0) > Number(other.spec.priority ?? 0);
}

export function othersAround(upgrade: Upgrade, start: PodStart): Placed[] {
  const { pod } = start.next();
  const isWanted = (other: Pod): boolean => constraintsOf(pod).affinity.some(({ selects }) => selects(other));
  const all = [...strayPods(upgrade), ...neighboursOf(upgrade, start).flatMap(({ placed }) => placed())];
  // The scheduler evicts pods of a lower priority to make room.
  return all.filter((other) => !outranks(pod, other.pod) || isWanted(other.pod));
}

/** The pod without its required podAffinity, unless it is known where all the pods are that this could mean. */
export function withDecidableAffinity(upgrade: Upgrade, start: PodStart, pod: Pod): Pod {
  const terms = constraintsOf(pod).affinity;
  if (terms.length === 0) return pod;
  const isWanted = (other: Pod): boolean => terms.every(({ selects }) => selects(other));
  const wanted = neighboursOf(upgrade, start).filter((each) => isWanted(each.pod()));
  const staysHome = terms.every(({ value }) => !value.namespaces && !value.namespaceSelector);
  const isKnown =
    staysHome &&
    wanted.every(({ placed }) => placed().length > 0) &&
    (isWanted(pod) ||
      wanted.length > 0 ||
      listAll(upgrade, { kind: 'Pod', namespace: pod.namespace }).isComplete ||
      strayPods(upgrade).some((other) => isWanted(other.pod)));
  return isKnown ? pod : { ...pod, spec: withValueAt(pod.spec, ['affinity', 'podAffinity'], undefined) };
}
