// What NetworkPolicies let through. Where an end of a connection is not fully known, all that may pass is taken to.
import { type Resource, groupKindOf } from '../model/resource';
import { type JsonObject, asObject, asString, objectsIn, stringsIn } from '../util/json';
import { meetsAll, requirementsOf } from './label-selector';

const NAMESPACE_NAME_LABEL = 'kubernetes.io/metadata.name';

export interface PodPeer {
  readonly namespace: string;
  readonly labels: JsonObject;
  /** Absent when the Namespace is not in sight, so that only its name is known. */
  readonly namespaceLabels?: JsonObject;
}

/** `elsewhere` is a pod of another namespace, and `outside` an address that is no pod's. */
export type Peer = PodPeer | 'elsewhere' | 'outside' | 'anyone';

export interface PolicyPort {
  readonly number: number;
  readonly name?: string;
  readonly protocol: string;
}

export type Direction = 'ingress' | 'egress';

export function isNetworkPolicy(resource: Resource): boolean {
  return groupKindOf(resource) === 'NetworkPolicy.networking.k8s.io';
}

/** The policies that isolate a pod in one direction. */
function policiesOn(policies: readonly Resource[], pod: PodPeer, direction: Direction): Resource[] {
  return policies.filter(({ namespace, body }) => {
    const spec = asObject(body.spec);
    const selects = namespace === pod.namespace && meetsAll(pod.labels, requirementsOf(spec.podSelector));
    return selects && directionsOf(spec).includes(direction);
  });
}

/** The policies that stop traffic between a pod and a peer. None when it passes: policies only ever add up. */
export function policiesThatDeny(
  policies: readonly Resource[],
  { pod, direction, peer, port }: { pod: PodPeer; direction: Direction; peer: Peer; port: PolicyPort },
): Resource[] {
  const isolating = policiesOn(policies, pod, direction);
  const allows = (rule: JsonObject): boolean => {
    const [ports, peers] = [objectsIn(rule.ports), objectsIn(direction === 'ingress' ? rule.from : rule.to)];
    return (
      (ports.length === 0 || ports.some((entry) => covers(entry, port))) &&
      (peers.length === 0 || peers.some((entry) => mayMatch(entry, peer, pod.namespace)))
    );
  };
  return isolating.some(({ body }) => objectsIn(asObject(body.spec)[direction]).some(allows)) ? [] : isolating;
}

function directionsOf({ policyTypes, egress }: JsonObject): string[] {
  const written = stringsIn(policyTypes).map((type) => type.toLowerCase());
  if (written.length > 0) return written;
  return objectsIn(egress).length > 0 ? ['ingress', 'egress'] : ['ingress'];
}

function covers({ port, endPort, protocol }: JsonObject, wanted: PolicyPort): boolean {
  if ((asString(protocol) ?? 'TCP') !== wanted.protocol) return false;
  if (typeof port === 'number') return port <= wanted.number && wanted.number <= Number(endPort ?? port);
  return !port || port === wanted.name;
}

function mayMatch({ ipBlock, podSelector, namespaceSelector }: JsonObject, peer: Peer, namespace: string): boolean {
  // Some network plugins match pods by an ipBlock too.
  if (ipBlock || peer === 'anyone') return true;
  if (peer === 'outside') return false;
  if (peer === 'elsewhere') return Boolean(namespaceSelector);
  if (!meetsAll(peer.labels, requirementsOf(podSelector))) return false;
  if (!namespaceSelector) return peer.namespace === namespace;
  const decidable = requirementsOf(namespaceSelector).filter(
    ({ key }) => peer.namespaceLabels ?? key === NAMESPACE_NAME_LABEL,
  );
  return meetsAll({ ...peer.namespaceLabels, [NAMESPACE_NAME_LABEL]: peer.namespace }, decidable);
}
