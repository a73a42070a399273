import { type JsonObject, asArray, asObject, objectsIn, sameJson } from '../../util/json';

/** Stand-ins for what the server allocates, which only a cluster can tell. */
export const ALLOCATED_ADDRESS = '0.0.0.0';
export const ALLOCATED_PORT = 65535;

type Need = (spec: JsonObject, minor: number) => boolean;

export const hasAddress = (spec: JsonObject): boolean => spec.type !== 'ExternalName';
export const isHeadless = (spec: JsonObject): boolean => asArray(spec.clusterIPs)[0] === 'None';
export const isLoadBalancer = (spec: JsonObject): boolean => spec.type === 'LoadBalancer';
export const hasNodePorts = (spec: JsonObject): boolean => spec.type === 'NodePort' || isLoadBalancer(spec);
export const hasHealthCheck = (spec: JsonObject): boolean =>
  isLoadBalancer(spec) && spec.externalTrafficPolicy === 'Local';

export function isExternallyReachable(spec: JsonObject, minor: number): boolean {
  return hasNodePorts(spec) || (minor >= 28 && spec.type === 'ClusterIP' && spec.externalIPs !== undefined);
}

/** Fields that only some types of Service have. The server clears them on a change of type, unless they change too. */
const TYPE_DEPENDENT: readonly [Need, readonly string[]][] = [
  [hasAddress, ['clusterIP', 'clusterIPs']],
  [hasAddress, ['ipFamilies']],
  [hasAddress, ['ipFamilyPolicy']],
  [hasHealthCheck, ['healthCheckNodePort']],
  [isLoadBalancer, ['allocateLoadBalancerNodePorts']],
  [isLoadBalancer, ['loadBalancerClass']],
  [isExternallyReachable, ['externalTrafficPolicy']],
];

/** Allocates, keeps and releases addresses and ports, in place. */
export function prepareService(service: JsonObject, current: JsonObject | undefined, minor: number): void {
  const spec = asObject(service.spec);
  if (current) {
    const old = asObject(current.spec);
    keepAllocations(spec, old);
    releaseAllocations(spec, old, minor);
  }
  if (hasAddress(spec) && !spec.clusterIPs) spec.clusterIP ??= ALLOCATED_ADDRESS;
  if (spec.clusterIP) spec.clusterIPs ??= [spec.clusterIP];
  if (hasAddress(spec)) spec.ipFamilyPolicy ??= isHeadless(spec) && !spec.selector ? 'RequireDualStack' : 'SingleStack';
  if (hasHealthCheck(spec)) spec.healthCheckNodePort ??= ALLOCATED_PORT;
}

function keepAllocations(spec: JsonObject, old: JsonObject): void {
  if (hasAddress(old) && hasAddress(spec)) {
    spec.clusterIP ??= old.clusterIP;
    spec.clusterIPs ??= old.clusterIPs;
    spec.ipFamilyPolicy ??= old.ipFamilyPolicy;
  }
  if (spec.clusterIP !== old.clusterIP && sameJson(spec.clusterIPs, old.clusterIPs)) delete spec.clusterIPs;
  if (hasHealthCheck(old) && hasHealthCheck(spec)) spec.healthCheckNodePort ??= old.healthCheckNodePort;
  const trimsSecondFamily = spec.ipFamilyPolicy === 'SingleStack' && old.ipFamilyPolicy !== 'SingleStack';
  for (const field of trimsSecondFamily ? ['clusterIPs', 'ipFamilies'] : []) {
    // Without a cluster, the families that the server chose are not known.
    if (spec[field] && sameJson(spec[field], old[field] ?? spec[field])) spec[field] = asArray(spec[field]).slice(0, 1);
  }
}

function releaseAllocations(spec: JsonObject, old: JsonObject, minor: number): void {
  for (const [needs, fields] of TYPE_DEPENDENT) {
    const untouched = fields.every((field) => sameJson(spec[field], old[field]));
    if (needs(old, minor) && !needs(spec, minor) && untouched) fields.forEach((field) => delete spec[field]);
  }
  if (!hasNodePorts(old) || hasNodePorts(spec)) return;
  const held = new Set([undefined, ...objectsIn(old.ports).map((port) => port.nodePort)]);
  const ports = objectsIn(spec.ports);
  if (ports.every((port) => held.has(port.nodePort))) ports.forEach((port) => delete port.nodePort);
}
