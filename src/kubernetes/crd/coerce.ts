import { type Json, type JsonObject, asObject, isObject, own } from '../../util/json';
import type { FieldPath } from '../../util/path';
import {
  EMBEDDED_RESOURCE,
  PRESERVE_UNKNOWN,
  RESOURCE_FIELDS,
  type Schema,
  admitsType,
  propertiesOf,
  schemaOfKey,
  typesOf,
} from './schema';

export interface Pruned<Value> {
  readonly value: Value;
  readonly dropped: readonly FieldPath[];
}

/** A custom resource without the fields that its schema does not know. */
export function pruneResource(body: JsonObject, schema: Schema): Pruned<JsonObject> {
  const { value, dropped } = prune(body, { ...schema, [EMBEDDED_RESOURCE]: true });
  return { value: asObject(value), dropped };
}

export function prune(root: Json, rootSchema: Schema): Pruned<Json> {
  const dropped: FieldPath[] = [];
  const visit = (value: Json, schema: Schema, path: FieldPath, inPreservedList = false): Json => {
    const preserves = inPreservedList || schema[PRESERVE_UNKNOWN] === true;
    if (Array.isArray(value)) {
      return value.map((item, index) => visit(item, asObject(schema.items), [...path, index], preserves));
    }
    // A map in the wrong place is a fault of its type, which validation reports.
    if (!isObject(value) || !admitsType(typesOf(schema), 'object')) return value;
    const kept = Object.entries(value).flatMap(([key, item = null]): [string, Json][] => {
      if (schema[EMBEDDED_RESOURCE] === true && RESOURCE_FIELDS.has(key)) return [[key, item]];
      const child = schemaOfKey(schema, key);
      if (child) return [[key, visit(item, child, [...path, key])]];
      if (preserves) return [[key, item]];
      if (schema.additionalProperties === true) return [[key, visit(item, {}, [...path, key])]];
      dropped.push([...path, key]);
      return [];
    });
    return Object.fromEntries(kept);
  };
  return { value: visit(root, rootSchema, []), dropped };
}

/**
 * Whether server-side apply refuses a field that pruning would drop. It lets through whatever lies below a schema that
 * keeps unknown fields or lists none.
 */
export function isUndeclared([step, ...rest]: FieldPath, schema: Schema): boolean {
  if (step === undefined || schema[PRESERVE_UNKNOWN] === true) return false;
  const child = typeof step === 'number' ? asObject(schema.items) : schemaOfKey(schema, step);
  return child ? isUndeclared(rest, child) : propertiesOf(schema).length > 0 && schema.additionalProperties !== true;
}

/** Fills in defaults. A `null` that the schema does not allow counts as unset, and goes unless `keepNulls`. */
export function withDefaults(given: Json, schema: Schema, keepNulls = false): Json {
  const value = given === null && schema.nullable !== true ? (schema.default ?? null) : given;
  if (Array.isArray(value)) return value.map((item) => withDefaults(item, asObject(schema.items), keepNulls));
  if (!isObject(value)) return value;
  const unset = propertiesOf(schema).flatMap(([name, property]): [string, Json][] =>
    own(value, name) === undefined && property.default != null ? [[name, property.default]] : [],
  );
  const entries = [...Object.entries(value), ...unset].flatMap(([key, item = null]): [string, Json][] => {
    const child = schemaOfKey(schema, key);
    if (!child) return [[key, item]];
    const filled = withDefaults(item, child, keepNulls);
    return filled === null && child.nullable !== true && !keepNulls ? [] : [[key, filled]];
  });
  return Object.fromEntries(entries);
}
