import { lastAppliedIn } from '../../kubernetes/last-applied';
import { type Resource, withBody } from '../../model/resource';
import { objectsIn } from '../../util/json';
import { memoize } from '../../util/memoize';
import { valueAt } from '../../util/path';

/** The object as its author wrote it, without the server's defaults, where that is known. */
export const asWritten = memoize((resource: Resource): Resource => {
  const applied = resource.live && lastAppliedIn(resource.head ?? resource.body);
  return applied ? withBody(resource, applied) : resource;
});

/** Whether no writer of a live object claims a field of this name, so that only a default can have set it. */
export function isOnlyDefaulted(resource: Resource, key: string): boolean {
  const managers = resource.live ? objectsIn(valueAt(resource.body, 'metadata.managedFields')) : [];
  return (
    managers.length > 0 && managers.every(({ fieldsV1 }) => !JSON.stringify(fieldsV1 ?? {}).includes(`"f:${key}"`))
  );
}
