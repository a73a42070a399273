import { withDefaults } from '../../kubernetes/crd/coerce';
import { definitionOf, servedVersion } from '../../kubernetes/crd/definition';
import { fieldsIn, rootField } from '../../kubernetes/crd/fields';
import { liveObject } from '../../model/changes';
import { type Resource, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { uniqueBy } from '../../util/collections';
import { type Json, type JsonObject, isObject, objectsIn, own, sameJson } from '../../util/json';
import { memoize } from '../../util/memoize';
import { type FieldPath, formatPath, valueAt } from '../../util/path';
import { type Fault, allowingForPlaceholders, faultsBeyond, faultsOf, isLoss } from './faults';
import { type ShippedCrd, shippedCrdOf } from './shipped';

/** One of the user's objects, of a kind that the new release defines. */
export interface Instance {
  readonly object: Resource;
  readonly shipped: ShippedCrd;
}

/** Files come first, so that a finding about both a file and its live object has the file's line. */
export const instancesOf = memoize((upgrade: Upgrade): Instance[] =>
  upgrade.objects
    .toSorted((a, b) => Number(a.live ?? false) - Number(b.live ?? false))
    .flatMap((object) => {
      const shipped = shippedCrdOf(upgrade, object);
      return shipped ? [{ object, shipped }] : [];
    }),
);

/** The detections for each instance. A file and its live object give one between them. */
export function forEachInstance<Result extends { path?: FieldPath | string }>(
  upgrade: Upgrade,
  detect: (instance: Instance) => Iterable<Result>,
): (Result & { resource: Resource })[] {
  const all = instancesOf(upgrade).flatMap((instance) =>
    Array.from(detect(instance), (result) => ({ ...result, resource: instance.object })),
  );
  return uniqueBy(all, ({ resource, path }) => JSON.stringify([keyOf(resource), path]));
}

/** What is wrong with the object under `crd` and not under `baseline`, when it is created and when it is applied again. */
export function faultsUnder(upgrade: Upgrade, object: Resource, crd: Resource, baseline: Resource): Fault[] {
  const { kubeVersion } = upgrade.cluster;
  const live = liveObject(upgrade, object);
  const stored = live?.apiVersion === object.apiVersion ? live.body : object.body;
  const faults = (definition: Resource): Fault[] => {
    const onCreate = faultsOf(object, definition, { kubeVersion });
    const onUpdate = faultsOf(object, definition, { kubeVersion, stored });
    return [
      ...onCreate,
      ...faultsBeyond(onCreate, onUpdate).filter(({ kind }) => kind === 'transition' || kind === 'unknown'),
    ];
  };
  const found = faults(crd);
  if (found.length === 0) return [];
  const isUsers = usersFields(object, baseline);
  const fresh = faultsBeyond(faults(baseline), found).filter(
    (fault) => fault.path[0] !== 'status' && (!isLoss(fault) || isUsers(fault.path)),
  );
  return allowingForPlaceholders(upgrade, fresh, object);
}

/** Tells the fields that someone set from the defaults that the server added to a live object. */
export function usersFields(object: Resource, crd: Resource): (path: FieldPath) => boolean {
  if (!object.live) return (path) => valueAt(object.body, path) !== undefined;
  const defaulted = new Set<string>();
  const schema = servedVersion(definitionOf(crd), object.apiVersion)?.schema ?? {};
  for (const field of fieldsIn(rootField(object.body, schema))) {
    const isDefault =
      field.schema.default != null && sameJson(field.value, withDefaults(field.schema.default, field.schema));
    if (isDefault || defaulted.has(formatPath(field.path.slice(0, -1)))) defaulted.add(formatPath(field.path));
  }
  // An update owns the defaults that it brought about; an apply owns only what it sent.
  const applied = managersOf(object).filter(({ operation }) => operation === 'Apply');
  return (path) =>
    valueAt(object.body, path) !== undefined &&
    (!defaulted.has(formatPath(path)) || applied.some(({ fieldsV1 }) => owns(fieldsV1, path)));
}

function managersOf(object: Resource): JsonObject[] {
  return objectsIn(valueAt(object.body, 'metadata.managedFields'));
}

function owns(fields: Json | undefined, [step, ...rest]: FieldPath): boolean {
  if (!isObject(fields)) return false;
  if (step === undefined) return true;
  if (typeof step === 'string') return owns(own(fields, `f:${step}`), rest);
  return Object.values(fields).some((item) => owns(item, rest));
}

/** The API versions that the object is written in, and by which manager. Its operator writes only status and metadata. */
export function writtenVersionsOf(object: Resource): { apiVersion: string; manager?: string }[] {
  if (!object.live) return [{ apiVersion: object.apiVersion }];
  return managersOf(object).flatMap(({ apiVersion, manager, fieldsV1 }) => {
    const writesContent =
      isObject(fieldsV1) && Object.keys(fieldsV1).some((key) => key !== 'f:status' && key !== 'f:metadata');
    return writesContent && typeof apiVersion === 'string' && typeof manager === 'string'
      ? [{ apiVersion, manager }]
      : [];
  });
}
