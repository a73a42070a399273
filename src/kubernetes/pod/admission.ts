// What the API server's admission does with a new pod, in the order of its plugins.
import type { Resource } from '../../model/resource';
import { isDefined } from '../../util/collections';
import { type JsonObject, asArray, asObject, asString, own } from '../../util/json';
import { valueAt } from '../../util/path';
import { limitRangeFaults, withLimitDefaults } from './limit-range';
import type { Fault, Pod } from './pod';
import { unstatedResources } from './quota';
import { policyOf, securityFaults } from './security';

/** The objects in sight that have a say on a pod. */
export interface Policies {
  readonly namespace?: Resource;
  readonly limitRanges: readonly Resource[];
  readonly quotas: readonly Resource[];
  /** The one that the pod names, or else the cluster's default. */
  readonly priorityClass?: Resource;
  readonly runtimeClass?: Resource;
}

export interface Refusal extends Fault {
  /** The Namespace, LimitRange, ResourceQuota or class. */
  readonly by: Resource;
}

export interface Admission {
  /** With what admission adds to it. */
  readonly pod: Pod;
  /** Room in a quota is not among these, since it depends on the other pods. */
  readonly refusals: readonly Refusal[];
}

export const SYSTEM_PRIORITIES = new Map([
  ['system-cluster-critical', 2_000_000_000],
  ['system-node-critical', 2_000_001_000],
]);

export function admit(sent: Pod, policies: Policies, minor: number): Admission {
  const { namespace, limitRanges, quotas, priorityClass, runtimeClass } = policies;
  const limited = limitRanges.reduce((each, range) => withLimitDefaults(each, range, minor), sent);
  const pod = {
    ...limited,
    spec: { ...limited.spec, ...priorityOf(sent, priorityClass), ...runtimeOf(sent, runtimeClass) },
  };
  const from = (objects: readonly (Resource | undefined)[], faultsOf: (by: Resource) => Fault[]): Refusal[] =>
    objects.filter(isDefined).flatMap((by) => faultsOf(by).map((fault) => ({ ...fault, by })));
  const policy = namespace && policyOf(namespace, minor);
  return {
    pod,
    refusals: [
      ...from([namespace], () => (policy ? securityFaults(pod, policy) : [])),
      ...from(limitRanges, (range) => limitRangeFaults(pod, range, minor)),
      ...from(quotas, (quota) => unstatedResources(pod, quota)),
      ...from([priorityClass], (by) => priorityConflicts(sent, by)),
      ...from([runtimeClass], (by) => selectorConflicts(sent, by)),
    ],
  };
}

/** A class that is not in sight may be high, so its pods are taken to outrank all others. */
function priorityOf({ spec }: Pod, priorityClass: Resource | undefined): JsonObject {
  if (priorityClass) {
    const { value, preemptionPolicy } = priorityClass.body;
    return { priorityClassName: priorityClass.name, priority: value, preemptionPolicy };
  }
  const name = asString(spec.priorityClassName);
  return { priority: name ? (SYSTEM_PRIORITIES.get(name) ?? Number.MAX_SAFE_INTEGER) : 0 };
}

function priorityConflicts({ spec }: Pod, { body }: Resource): Fault[] {
  const given = { priority: body.value, preemptionPolicy: body.preemptionPolicy ?? 'PreemptLowerPriority' };
  return Object.entries(given)
    .filter(([field, value]) => spec[field] !== undefined && spec[field] !== value)
    .map(([field, value]) => ({
      id: field,
      path: ['spec', field],
      says: `the pod sets ${field}, and the class says ${JSON.stringify(value)}`,
    }));
}

function runtimeOf({ spec }: Pod, runtimeClass: Resource | undefined): JsonObject {
  if (!runtimeClass) return {};
  const { nodeSelector, tolerations } = asObject(runtimeClass.body.scheduling);
  return {
    overhead: valueAt(runtimeClass.body, 'overhead.podFixed'),
    nodeSelector: { ...asObject(spec.nodeSelector), ...asObject(nodeSelector) },
    tolerations: [...asArray(spec.tolerations), ...asArray(tolerations)],
  };
}

function selectorConflicts({ spec }: Pod, { body }: Resource): Fault[] {
  return Object.entries(asObject(valueAt(body, 'scheduling.nodeSelector')))
    .filter(([key, value]) => (own(asObject(spec.nodeSelector), key) ?? value) !== value)
    .map(([key, value]) => ({
      id: key,
      path: ['spec', 'nodeSelector', key],
      says: `the pod's nodeSelector contradicts the class's ${key}=${asString(value)}`,
    }));
}
