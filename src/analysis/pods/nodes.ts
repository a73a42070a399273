// The nodes in sight, and when an upgrade makes them worth reading.
import { constraintsOf, hasConstraints } from '../../kubernetes/pod/constraints';
import { HOSTNAME, type Node, REQUIRED, nodeOf } from '../../kubernetes/pod/nodes';
import { type Pod, namedClaimsOf } from '../../kubernetes/pod/pod';
import { ONE, requestsOf } from '../../kubernetes/pod/resources';
import type { Query } from '../../model/cluster';
import { type Resource, labelOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { type Json, asObject, asString, sameJson } from '../../util/json';
import { memoize } from '../../util/memoize';
import { valueAt } from '../../util/path';
import { listAll, lookUp } from '../lookup';
import { claimTemplatesOf } from '../storage/claims';
import { type PodStart, changedStartsOf, policiesNeeded } from './starts';

/** Above this, all the cluster's pods are too many to read, and only those of the workload's namespace count. */
const SMALL_CLUSTER = 20;

/** A second pod that asks for less than this is taken to find room, unless the nodes are in sight anyway. */
const SLIGHT_REQUESTS = new Map([
  ['cpu', ONE / 2n],
  ['memory', 2n ** 30n * ONE],
  ['ephemeral-storage', 10n * 2n ** 30n * ONE],
  ['pods', 2n * ONE],
]);

/** A file that only puts a label or a taint on a node does not describe it. */
export const nodesOf = memoize((upgrade: Upgrade): Node[] =>
  listAll(upgrade, { kind: 'Node' })
    .objects.filter((node) => node.live || node.body.status || labelOf(node, HOSTNAME))
    .map(nodeOf),
);

export function asksForMore(pod: Pod, old: Pod | undefined): boolean {
  return [...requestsOf(pod)].some(
    ([name, amount]) => name !== 'pods' && amount > ((old && requestsOf(old).get(name)) ?? 0n),
  );
}

/** Whether the pod needs anything of its node, or of the pods there, that the old one did not. */
export function needsAnotherPlace({ next, previous, workload, old, replicas, oldReplicas, isHook }: PodStart): boolean {
  const [pod, before] = [next().pod, previous()?.pod];
  if (!before || asksForMore(pod, before) || (!isHook && replicas > oldReplicas)) return true;
  const demands = (each: Pod, { body }: Resource): Json[] => {
    const { ports, affinity, antiAffinity, spread } = constraintsOf(each);
    return [
      ...['nodeName', 'nodeSelector', 'tolerations'].map((field) => each.spec[field] ?? null),
      valueAt(each.spec, ['affinity', 'nodeAffinity', REQUIRED]) ?? null,
      ports.map(({ port, protocol }) => [port, protocol]),
      namedClaimsOf(each).map(({ name }) => name),
      [affinity, antiAffinity, spread].map((terms) => terms.map(({ value }) => value)),
      valueAt(body, 'spec.strategy') ?? valueAt(body, 'spec.updateStrategy') ?? null,
    ];
  };
  return !sameJson(demands(pod, workload), demands(before, old ?? workload));
}

/** The claims that its pods use. A StatefulSet gives each pod its own, so there is a list for each. */
export function claimsByPod({ workload, replicas, next }: PodStart): string[][] {
  const shared = namedClaimsOf(next().pod).map(({ name }) => name);
  const templates = claimTemplatesOf(workload);
  const first = Number(valueAt(workload.body, 'spec.ordinals.start') ?? 0);
  return Array.from({ length: templates.length > 0 ? Math.min(replicas, 100) : 1 }, (_, index) => [
    ...shared,
    ...templates.map((template) => `${template}-${workload.name}-${first + index}`),
  ]);
}

function volumeNameOf(upgrade: Upgrade, namespace: string | undefined, name: string): string | undefined {
  const claim = lookUp(upgrade, { kind: 'PersistentVolumeClaim', namespace, name }).object;
  return asString(valueAt(claim?.body, 'spec.volumeName')) || undefined;
}

/** The PersistentVolume that a claim is bound to. */
export function volumeOf(upgrade: Upgrade, namespace: string | undefined, claim: string): Resource | undefined {
  const name = volumeNameOf(upgrade, namespace, claim);
  return name ? lookUp(upgrade, { kind: 'PersistentVolume', name }).object : undefined;
}

export function withVolumes(upgrade: Upgrade, pod: Pod, claims: readonly string[]): Pod {
  const boundTo = claims.flatMap((claim) => {
    const selector = valueAt(volumeOf(upgrade, pod.namespace, claim)?.body, 'spec.nodeAffinity.required');
    return selector ? [{ claim, selector }] : [];
  });
  return boundTo.length > 0 ? { ...pod, boundTo } : pod;
}

/** Nodes and pods are the largest things that a cluster has, so a routine change of image reads neither. */
export function* placementNeeds(upgrade: Upgrade): Generator<Query> {
  for (const start of changedStartsOf(upgrade)) {
    const { pod } = start.next();
    const isNew = needsAnotherPlace(start);
    const isLarge = [...requestsOf(pod)].some(([name, amount]) => amount >= (SLIGHT_REQUESTS.get(name) ?? 1n));
    const competes = hasConstraints(pod) || (start.oldPodsStay && (isLarge || namedClaimsOf(pod).length > 0));
    const selects = Object.keys(asObject(pod.spec.nodeSelector)).some((label) => label !== 'kubernetes.io/os');
    if (!isNew && !(start.startsNow && (competes || selects))) continue;
    yield* policiesNeeded(upgrade, start);
    yield { kind: 'Node' };
    const count = nodesOf(upgrade).length;
    if (count === 0) continue;
    const competesWithAll = isNew || (start.oldPodsStay && isLarge);
    yield { kind: 'Pod', namespace: pod.namespace };
    if (competesWithAll && count <= SMALL_CLUSTER) yield { kind: 'Pod' };
    for (const claim of claimsByPod(start).flat()) {
      const name = volumeNameOf(upgrade, pod.namespace, claim);
      if (name) yield { kind: 'PersistentVolume', name };
    }
  }
}
