import { containersOf, partsAt } from '../../kubernetes/pods';
import { type Resource, groupKindOf } from '../../model/resource';
import { asString, objectsIn } from '../../util/json';
import { valueAt } from '../../util/path';

export interface Port {
  readonly name?: string;
  readonly number: number;
  readonly protocol: string;
}

export function isService(resource: Resource): boolean {
  return groupKindOf(resource) === 'Service';
}

/** A Service's ports, or those of a workload's containers. */
export function portsOf(resource: Resource): Port[] {
  const written = isService(resource)
    ? objectsIn(valueAt(resource.body, 'spec.ports'))
    : containersOf(resource).flatMap((container) => partsAt(container, ['ports']).map(({ value }) => value));
  return written.map(({ name, port, containerPort, protocol }) => ({
    name: asString(name),
    number: Number(port ?? containerPort),
    protocol: asString(protocol) ?? 'TCP',
  }));
}

export function hasPort(resource: Resource, port: string | number): boolean {
  return portsOf(resource).some(({ name, number }) => name === port || number === port);
}

/** `80 (http)`, `53/UDP`. */
export function describePort({ name, number, protocol }: Port): string {
  return `${number}${protocol === 'TCP' ? '' : `/${protocol}`}${name ? ` (${name})` : ''}`;
}
