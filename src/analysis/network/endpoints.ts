// Which pods a Service leads to, and at which of their ports.
import { requirementsOf } from '../../kubernetes/label-selector';
import { partsAt } from '../../kubernetes/pods';
import type { Resource } from '../../model/resource';
import { asObject, asString } from '../../util/json';
import type { FieldPath } from '../../util/path';
import { matchesIn } from '../selectors';
import { type Port, portsOf } from './ports';

export interface ServicePort extends Port {
  readonly path: FieldPath;
  /** The pods' port, by name or by number. It is the Service's own number where none is written. */
  readonly target: string | number;
}

export function servicePortsOf(service: Resource): ServicePort[] {
  return partsAt({ value: service.body, path: [] }, ['spec', 'ports']).map(({ value, path }) => ({
    path,
    name: asString(value.name),
    number: Number(value.port),
    protocol: asString(value.protocol) ?? 'TCP',
    target: asString(value.targetPort) || Number(value.targetPort || value.port),
  }));
}

/** The port of a Service that a route or a client asks for, by name or by number. */
export function servicePortAt(service: Resource, port: string | number): ServicePort | undefined {
  return servicePortsOf(service).find(({ name, number }) => name === port || number === port);
}

/** The workloads whose pods a Service selects. */
export function workloadsBehind(service: Resource, among: readonly Resource[]): Resource[] {
  const { selector, type } = asObject(service.body.spec);
  const requirements = requirementsOf(selector);
  if (requirements.length === 0 || type === 'ExternalName') return [];
  return matchesIn(among, { selects: 'Pod', namespaces: [service.namespace ?? ''], requirements });
}

/** The port that a workload declares for a Service's port. */
export function declaredPortFor(workload: Resource, { target, protocol }: ServicePort): Port | undefined {
  return portsOf(workload).find(
    (port) => port.protocol === protocol && (port.name === target || port.number === target),
  );
}

/** Where traffic arrives in a pod. A number is used whether declared or not; a name that the pod lacks leads nowhere. */
export function podPortFor(workload: Resource, port: ServicePort): Port | undefined {
  const { target, protocol } = port;
  return declaredPortFor(workload, port) ?? (typeof target === 'number' ? { number: target, protocol } : undefined);
}
