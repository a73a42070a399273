// The scheduler's filters: where a pod may go, given the pods that are placed already.
import { describeResource } from '../../model/resource';
import { groupBy } from '../../util/collections';
import { asString, own } from '../../util/json';
import { type Term, constraintsOf, sharedPort } from './constraints';
import { type Node, type Obstacle, nodeObstacle, selectorObstacle, taintObstacle } from './nodes';
import type { Pod } from './pod';
import { describeAmount, requestsOf } from './resources';

export interface Placed {
  readonly pod: Pod;
  readonly node: Node;
}

type Filter = (node: Node) => Obstacle | undefined;

/** For each node, the first thing that keeps the pod off it. */
export function filterFor(pod: Pod, nodes: readonly Node[], placed: readonly Placed[]): Filter {
  const byNode = groupBy(placed, ({ node }) => node);
  const onNode = (node: Node): Pod[] => byNode.get(node)?.map((each) => each.pod) ?? [];
  const between = pod.spec.nodeName
    ? []
    : [antiAffinityFilter(pod, placed), affinityFilter(pod, placed), spreadFilter(pod, nodes, placed)];
  return (node) =>
    nodeObstacle(pod, node) ??
    portObstacle(pod, onNode(node)) ??
    between.reduce<Obstacle | undefined>((found, filter) => found ?? filter(node), undefined) ??
    resourceObstacle(pod, node, onNode(node));
}

function domainOf(node: Node, { topologyKey }: Term): string | undefined {
  return asString(own(node.labels, topologyKey));
}

function describeOther(pod: Pod, { owner }: Pod): string {
  if (owner.kind === 'Pod') return describeResource(owner);
  if (owner === pod.owner) return 'another of its new pods';
  const isSame = describeResource(owner) === describeResource(pod.owner);
  return isSame ? 'one of its old pods' : `a pod of ${describeResource(owner)}`;
}

function portObstacle(pod: Pod, others: readonly Pod[]): Obstacle | undefined {
  if (constraintsOf(pod).ports.length === 0) return undefined;
  for (const by of others) {
    const held = sharedPort(pod, by);
    if (held)
      return {
        kind: 'port',
        path: held.path,
        by,
        says: `has host port ${held.port} taken by ${describeOther(pod, by)}`,
      };
  }
  return undefined;
}

function resourceObstacle(pod: Pod, { allocatable }: Node, others: readonly Pod[]): Obstacle | undefined {
  if (!allocatable) return undefined;
  for (const [name, amount] of requestsOf(pod)) {
    // A node lists a device only if it has one. A file that leaves out anything else says nothing about it.
    const total = allocatable.get(name) ?? (name.includes('/') || name.startsWith('hugepages-') ? 0n : undefined);
    if (total === undefined || amount === 0n) continue;
    const free = others.reduce((rest, other) => rest - (requestsOf(other).get(name) ?? 0n), total);
    if (amount <= free) continue;
    const says =
      name === 'pods' ? 'takes no more pods' : `lacks room for its request of ${describeAmount(amount)} ${name}`;
    return { kind: 'resources', path: ['spec', 'containers', 0, 'resources', 'requests'], says };
  }
  return undefined;
}

/** It works both ways: a placed pod's terms keep the newcomer away too. */
function antiAffinityFilter(pod: Pod, placed: readonly Placed[]): Filter {
  const clashes = placed.flatMap((other) =>
    [
      ...constraintsOf(pod).antiAffinity.filter(({ selects }) => selects(other.pod)),
      ...constraintsOf(other.pod).antiAffinity.filter(({ selects }) => selects(pod)),
    ].map((term) => ({ term, by: other.pod, domain: domainOf(other.node, term) })),
  );
  return (node) => {
    const clash = clashes.find(({ term, domain }) => domain !== undefined && domain === domainOf(node, term));
    if (!clash) return undefined;
    const says = `shares its ${clash.term.topologyKey} with ${describeOther(pod, clash.by)}, which a required podAntiAffinity forbids`;
    return { kind: 'anti-affinity', path: ['spec', 'affinity', 'podAntiAffinity'], by: clash.by, says };
  };
}

/** A placed pod counts only if it meets every term. The first of pods that want one another may go anywhere. */
function affinityFilter(pod: Pod, placed: readonly Placed[]): Filter {
  const terms = constraintsOf(pod).affinity;
  if (terms.length === 0) return () => undefined;
  const isWanted = (other: Pod): boolean => terms.every(({ selects }) => selects(other));
  const wanted = placed.filter((other) => isWanted(other.pod) && terms.some((term) => domainOf(other.node, term)));
  const isFirst = wanted.length === 0 && isWanted(pod);
  return (node) => {
    const unmet = terms.find((term) => {
      const domain = domainOf(node, term);
      return domain === undefined || !(isFirst || wanted.some((other) => domainOf(other.node, term) === domain));
    });
    const says = `shares no ${unmet?.topologyKey} with a pod that its required podAffinity asks for`;
    return unmet && { kind: 'affinity', path: unmet.path, says };
  };
}

function spreadFilter(pod: Pod, nodes: readonly Node[], placed: readonly Placed[]): Filter {
  const terms = constraintsOf(pod).spread;
  const tallies = terms.map((term) => {
    const { maxSkew, minDomains, nodeAffinityPolicy, nodeTaintsPolicy } = term.value;
    const counted = new Set(
      nodes.filter(
        (node) =>
          terms.every((each) => domainOf(node, each) !== undefined) &&
          (nodeAffinityPolicy === 'Ignore' || !selectorObstacle(pod, node)) &&
          (nodeTaintsPolicy !== 'Honor' || !taintObstacle(pod, node)),
      ),
    );
    const counts = new Map([...counted].map((node) => [domainOf(node, term), 0]));
    for (const other of placed) {
      const domain = domainOf(other.node, term);
      if (counted.has(other.node) && term.selects(other.pod)) counts.set(domain, (counts.get(domain) ?? 0) + 1);
    }
    const fewest = counts.size < Number(minDomains ?? 1) ? 0 : Math.min(...counts.values());
    return { term, counts, most: fewest + Number(maxSkew) - (term.selects(pod) ? 1 : 0) };
  });
  return (node) => {
    for (const { term, counts, most } of tallies) {
      const domain = domainOf(node, term);
      if (domain !== undefined && (counts.get(domain) ?? 0) <= most) continue;
      const says =
        domain === undefined
          ? `lacks the label ${term.topologyKey}, which its topologySpreadConstraints need`
          : `would break the maxSkew of its topologySpreadConstraints over ${term.topologyKey}`;
      return { kind: 'spread', path: term.path, says };
    }
    return undefined;
  };
}
