// LimitRange admission: first the defaults, then the bounds.
import type { Resource } from '../../model/resource';
import { type JsonObject, asObject, objectsIn } from '../../util/json';
import { type FieldPath, valueAt } from '../../util/path';
import { type Fault, type Pod, containersOfPod, describeContainer, normalizedAs } from './pod';
import { type Amounts, ONE, amountsIn, describeAmount, totalsOf } from './resources';

/** What a bound applies to: a container, a pod or a claim. */
interface Subject {
  readonly name: string;
  readonly path: FieldPath;
  readonly requests: Amounts;
  readonly limits: Amounts;
}

function itemsOf(range: Resource, type: string, minor: number): JsonObject[] {
  const items = objectsIn(valueAt(normalizedAs('LimitRange', { spec: range.body.spec }, minor), 'spec.limits'));
  return items.filter((item) => item.type === type);
}

/** The pod with the range's defaults wherever a container has no request or limit of its own. */
export function withLimitDefaults(pod: Pod, range: Resource, minor: number): Pod {
  const items = itemsOf(range, 'Container', minor);
  const defaults = (field: string): JsonObject => Object.assign({}, ...items.map((item) => item[field])) as JsonObject;
  const filled = (container: JsonObject): JsonObject => {
    const { requests, limits } = asObject(container.resources);
    const resources = {
      requests: { ...defaults('defaultRequest'), ...asObject(requests) },
      limits: { ...defaults('default'), ...asObject(limits) },
    };
    return { ...container, resources };
  };
  const [initContainers, containers] = [pod.spec.initContainers, pod.spec.containers].map((list) =>
    objectsIn(list).map(filled),
  );
  return { ...pod, spec: { ...pod.spec, initContainers, containers } };
}

/** The resources of which the range gives every container a request. The server derives one from its other bounds. */
export function resourcesRequestedBy(range: Resource, minor: number): string[] {
  return itemsOf(range, 'Container', minor).flatMap((item) => Object.keys(asObject(item.defaultRequest)));
}

/** For a pod that has its defaults. */
export function limitRangeFaults(pod: Pod, range: Resource, minor: number): Fault[] {
  const containers = containersOfPod(pod).map((container) => ({
    name: describeContainer(container),
    path: [...container.path, 'resources'],
    requests: amountsIn(valueAt(container.value, 'resources.requests')),
    limits: amountsIn(valueAt(container.value, 'resources.limits')),
  }));
  const whole = { name: 'the pod', path: ['spec', 'containers', 0, 'resources'], ...totalsOf(pod) };
  return [
    ...itemsOf(range, 'Container', minor).flatMap((item) =>
      containers.flatMap((container) => [...aboveDefaultLimit(container, item), ...outOfBounds(container, item)]),
    ),
    ...itemsOf(range, 'Pod', minor).flatMap((item) => [...outOfBounds(whole, item)]),
  ];
}

/** A claim has only a request, which must lie between the bounds. */
export function claimRangeFaults(claim: JsonObject, range: Resource, minor: number): Fault[] {
  const requests = amountsIn(valueAt(claim, 'spec.resources.requests'));
  return itemsOf(range, 'PersistentVolumeClaim', minor).flatMap((item) =>
    [...requests].flatMap(([resource, amount]) => {
      const [min = amount, max = amount] = [item.min, item.max].map((bounds) => amountsIn(bounds).get(resource));
      if (min <= amount && amount <= max) return [];
      const bound = amount < min ? `minimum is ${describeAmount(min)}` : `maximum is ${describeAmount(max)}`;
      const says = `it asks for ${describeAmount(amount)} of ${resource}, and the ${bound}`;
      return [{ id: says, path: ['spec', 'resources', 'requests', resource], says }];
    }),
  );
}

function fault({ name, path }: Subject, side: string, resource: string, bound: string, says: string): Fault {
  return { id: `${name} ${side} ${resource} ${bound}`, path: [...path, side, resource], says: `${name} ${says}` };
}

/** The default limit is set without a look at the request, and the pod is then invalid. */
function* aboveDefaultLimit(subject: Subject, item: JsonObject): Generator<Fault> {
  for (const [resource, limit] of amountsIn(item.default)) {
    const request = subject.requests.get(resource) ?? 0n;
    if (request <= limit || subject.limits.get(resource) !== limit) continue;
    const says = `requests ${describeAmount(request)} of ${resource}, above the default limit of ${describeAmount(limit)}`;
    yield fault(subject, 'requests', resource, 'default', says);
  }
}

function* outOfBounds(subject: Subject, item: JsonObject): Generator<Fault> {
  const BOUNDS = [
    { bound: 'minimum', amounts: item.min, needs: 'requests', breaks: (a: bigint, b: bigint) => a < b },
    { bound: 'maximum', amounts: item.max, needs: 'limits', breaks: (a: bigint, b: bigint) => a > b },
  ] as const;
  for (const { bound, amounts, needs, breaks } of BOUNDS) {
    for (const [resource, edge] of amountsIn(amounts)) {
      const side = ([needs, 'requests', 'limits'] as const).find((one) => {
        const amount = subject[one].get(resource);
        return amount === undefined ? one === needs : breaks(amount, edge);
      });
      if (!side) continue;
      const says = `has ${described(subject, side, resource)}, and the ${bound} is ${describeAmount(edge)}`;
      yield fault(subject, side, resource, bound, says);
    }
  }
  for (const [resource, ratio] of amountsIn(item.maxLimitRequestRatio)) {
    const [request, limit] = [subject.requests.get(resource), subject.limits.get(resource)];
    if (request && limit && limit * ONE <= ratio * request) continue;
    const both = `${described(subject, 'limits', resource)} and ${described(subject, 'requests', resource)}`;
    yield fault(
      subject,
      'limits',
      resource,
      'ratio',
      `has ${both}, and their ratio may be ${Number(ratio) / 1000} at most`,
    );
  }
}

function described(subject: Subject, side: 'requests' | 'limits', resource: string): string {
  const amount = subject[side].get(resource);
  const noun = `${resource} ${side.slice(0, -1)}`;
  return amount === undefined ? `no ${noun}` : `a ${noun} of ${describeAmount(amount)}`;
}
