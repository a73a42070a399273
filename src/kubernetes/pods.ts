import { type Resource, groupKindOf } from '../model/resource';
import { type JsonObject, asArray, asObject, asString, isObject } from '../util/json';
import { type FieldPath, valueAt } from '../util/path';

const TEMPLATE = ['spec', 'template'];

/** Where each built-in kind keeps the `metadata` and `spec` of its pods. */
const POD_TEMPLATE_PATHS: Record<string, FieldPath> = {
  Pod: [],
  PodTemplate: ['template'],
  ReplicationController: TEMPLATE,
  'Deployment.apps': TEMPLATE,
  'DaemonSet.apps': TEMPLATE,
  'ReplicaSet.apps': TEMPLATE,
  'StatefulSet.apps': TEMPLATE,
  'Job.batch': TEMPLATE,
  'CronJob.batch': ['spec', 'jobTemplate', ...TEMPLATE],
};

/** A part of an object, and where in the object it is. */
export interface Part {
  readonly value: JsonObject;
  readonly path: FieldPath;
}

export function podTemplateOf(resource: Resource): Part | undefined {
  const path = POD_TEMPLATE_PATHS[groupKindOf(resource)];
  const value = path && valueAt(resource.body, path);
  return path && isObject(value) ? { value, path } : undefined;
}

/** The maps in the list at `path` below a part. */
export function partsAt(parent: Part | undefined, path: FieldPath): Part[] {
  if (!parent) return [];
  return asArray(valueAt(parent.value, path)).flatMap((value, index) =>
    isObject(value) ? [{ value, path: [...parent.path, ...path, index] }] : [],
  );
}

export function containersOf(resource: Resource): Part[] {
  const template = podTemplateOf(resource);
  return ['initContainers', 'containers'].flatMap((list) => partsAt(template, ['spec', list]));
}

/** The name of the service account that a workload's pods run as. */
export function accountOf(workload: Resource): string {
  const { serviceAccountName, serviceAccount } = asObject(podTemplateOf(workload)?.value.spec);
  return asString(serviceAccountName) || asString(serviceAccount) || 'default';
}

/** Each container of a workload with what it becomes: the one of its name, or else the only newcomer. */
export function containerPairs(old: Resource, next: Resource): { old: Part; new: Part }[] {
  const [before, after] = [containersOf(old), containersOf(next)];
  const unpaired = (some: Part[], others: Part[]): Part[] =>
    some.filter((one) => !others.some((other) => other.value.name === one.value.name));
  const [gone, arrived] = [unpaired(before, after), unpaired(after, before)];
  const renamed = gone.length === 1 && arrived.length === 1 ? arrived[0] : undefined;
  return before.flatMap((container) => {
    const later = after.find(({ value }) => value.name === container.value.name) ?? renamed;
    return later ? [{ old: container, new: later }] : [];
  });
}
