// The ports that a release holds on the nodes: a Service's node ports, and its pods' host ports.
import { containersOf, partsAt } from '../../../kubernetes/pods';
import { type ResourcePair, liveObject } from '../../../model/changes';
import type { Resource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { listOf } from '../../../model/words';
import { unique } from '../../../util/collections';
import { type JsonObject, objectsIn } from '../../../util/json';
import { valueAt } from '../../../util/path';
import type { Detection } from '../../rule';
import { usesHostNetwork } from './policies';

function writtenPortsOf({ body }: Resource): JsonObject[] {
  return objectsIn(valueAt(body, 'spec.ports'));
}

/** With a cluster, these have the node ports that the server chose. */
export function heldPortsOf(upgrade: Upgrade, service: Resource): JsonObject[] {
  return writtenPortsOf(liveObject(upgrade, service) ?? service);
}

/** The node ports that go while their port stays, each with that port's index in the new Service. */
export function lostNodePorts(
  upgrade: Upgrade,
  { old, new: service }: ResourcePair,
  isMadeAnew: boolean,
): { nodePort: number; index: number }[] {
  const [held, ports] = [heldPortsOf(upgrade, old), writtenPortsOf(service)];
  return ports.flatMap(({ port, name, protocol = 'TCP', nodePort: asked }, index) => {
    const alike = held.filter((one) => (one.protocol ?? 'TCP') === protocol);
    const only = held.length === 1 && ports.length === 1 ? alike[0] : undefined;
    const earlier = alike.find((one) => one.name === name) ?? alike.find((one) => one.port === port) ?? only;
    const nodePort = earlier?.nodePort;
    if (typeof nodePort !== 'number' || !nodePort || nodePort === asked) return [];
    // The server keeps the node port of a port's name. A patch keeps that of its number, unless the manifest drops it.
    const wasWritten = writtenPortsOf(old).some((one) => one.nodePort === nodePort);
    const isKept = !isMadeAnew && (earlier?.name === name || (earlier?.port === port && !wasWritten));
    const isBehindLoadBalancer = valueAt(old.body, 'spec.type') === 'LoadBalancer';
    return !asked && (isKept || isBehindLoadBalancer) ? [] : [{ nodePort, index }];
  });
}

export function* lostHostPorts({ old, new: next }: ResourcePair): Generator<Detection> {
  const kept = hostPortsOf(next);
  const lost = hostPortsOf(old).filter((port) => !kept.includes(port));
  if (lost.length === 0 || usesHostNetwork(next)) return;
  yield {
    resource: next,
    path: 'hostPort',
    effect: 'breaking',
    message: `Its pods no longer listen on port ${listOf(lost.map(String))} of their nodes.`,
    fix: 'Keep the host ports through your values, or move their clients first.',
  };
}

function hostPortsOf(workload: Resource): number[] {
  const field = usesHostNetwork(workload) ? 'containerPort' : 'hostPort';
  const ports = containersOf(workload).flatMap((container) => partsAt(container, ['ports']));
  return unique(ports.map(({ value }) => Number(value[field])).filter(Boolean));
}
