import { type JsonObject, asArray, isObject } from '../model/json';
import { type FieldPath, valueAt } from '../model/path';
import { type Resource, groupKindOf } from '../model/resource';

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
