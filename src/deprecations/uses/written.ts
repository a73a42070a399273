import { type Resource, annotationOf, withBody } from '../../model/resource';
import { type Json, type JsonObject, isObject, objectsIn } from '../../util/json';
import { memoize } from '../../util/memoize';
import { valueAt } from '../../util/path';

export const lastAppliedOf = memoize((resource: Resource): JsonObject | undefined => {
  try {
    const applied = JSON.parse(
      annotationOf(resource, 'kubectl.kubernetes.io/last-applied-configuration') ?? 'null',
    ) as Json;
    return isObject(applied) ? applied : undefined;
  } catch {
    return undefined;
  }
});

/** The object as its author wrote it, without the server's defaults, where that is known. */
export const asWritten = memoize((resource: Resource): Resource => {
  const applied = resource.live && lastAppliedOf(resource);
  return applied ? withBody(resource, applied) : resource;
});

/** Whether no writer of a live object claims a field of this name, so that only a default can have set it. */
export function isOnlyDefaulted(resource: Resource, key: string): boolean {
  const managers = resource.live ? objectsIn(valueAt(resource.body, 'metadata.managedFields')) : [];
  return (
    managers.length > 0 && managers.every(({ fieldsV1 }) => !JSON.stringify(fieldsV1 ?? {}).includes(`"f:${key}"`))
  );
}
