import { dataOf } from '../../kubernetes/keyed-data';
import { isRole } from '../../kubernetes/rbac/access';
import { shapeOfKind } from '../../kubernetes/schema/definitions';
import { normalize } from '../../kubernetes/server/write';
import { type Resource, groupKindOf, isCrd } from '../../model/resource';
import { isSecret } from '../../model/secrets';
import { type JsonObject, asObject, objectsIn, stringsIn } from '../../util/json';
import { valueAt, withValueAt } from '../../util/path';

/** An object twice over. The first is what a diff shows, and the second decides whether anything changed. */
export interface Comparable {
  readonly written: JsonObject;
  /** As the server would store it. Its lists have their items in the same places. */
  readonly meaning: JsonObject;
}

export function comparableOf(resource: Resource, minor: number): Comparable {
  const written = isSecret(resource) ? withPlainData(resource) : resource.body;
  const shape = shapeOfKind(resource, minor);
  if (!shape) return { written, meaning: written };

  // A CRD's schema is large, and the server defaults nothing in it.
  const body = isCrd(resource) ? withValueAt(written, ['spec', 'versions'], undefined) : written;
  const { object, problems } = normalize(body, { groupKind: groupKindOf(resource), shape, minor, mayGrow: () => true });
  const unread = [...problems.map(({ path }) => path), ...verbatimPaths(resource)];
  const read = unread.reduce((stored, path) => withValueAt(stored, path, valueAt(written, path)), object);
  // Inside an upgrade the namespace is resolved, so whether it is written makes no difference.
  const meaning = withValueAt({ ...(shape.open && written), ...read }, ['metadata', 'namespace'], undefined);
  return { written, meaning: isRole(resource) ? withSortedRules(meaning) : meaning };
}

/** `stringData` is another spelling of `data`. */
function withPlainData(secret: Resource): JsonObject {
  return { ...secret.body, stringData: undefined, data: Object.fromEntries(dataOf(secret)) };
}

function verbatimPaths(resource: Resource): string[][] {
  if (isSecret(resource)) return [['data']];
  return isCrd(resource) ? [['spec', 'versions']] : [];
}

function withSortedRules(role: JsonObject): JsonObject {
  const sorted = (rule: JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(asObject(rule)).map(([field, items]) => [field, stringsIn(items).sort()]));
  return { ...role, rules: objectsIn(role.rules).map(sorted) };
}
