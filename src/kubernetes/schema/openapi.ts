import { type ResourceRef, groupOf, versionOf } from '../../model/resource';
import { type Json, type JsonObject, asArray, asObject, asString, objectsIn, own } from '../../util/json';
import type { FieldPath } from '../../util/path';

/** Whether a kind has a field, by the `components.schemas` of a server's OpenAPI 3 document. */
export function hasFieldIn(
  schemas: JsonObject,
  { apiVersion, kind }: Pick<ResourceRef, 'apiVersion' | 'kind'>,
  path: FieldPath,
): boolean {
  const isOfKind = (schema: Json | undefined): boolean =>
    objectsIn(asObject(schema)['x-kubernetes-group-version-kind']).some(
      (each) => each.kind === kind && each.group === groupOf(apiVersion) && each.version === versionOf(apiVersion),
    );
  const resolved = (schema: Json): JsonObject => {
    const reference = asString(asObject(asArray(asObject(schema).allOf)[0] ?? schema).$ref);
    return asObject(reference ? own(schemas, reference.replace('#/components/schemas/', '')) : schema);
  };
  const below = (schema: Json | undefined, step: string | number): Json | undefined => {
    const { items, properties, additionalProperties } = resolved(schema ?? null);
    return typeof step === 'number' ? items : (own(asObject(properties), step) ?? additionalProperties);
  };
  return path.reduce(below, Object.values(schemas).find(isOfKind)) !== undefined;
}
