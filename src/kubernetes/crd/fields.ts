import { type Json, asArray, asObject, isObject, own, sameJson, stringsIn } from '../../util/json';
import type { FieldPath } from '../../util/path';
import { LIST_MAP_KEYS, LIST_TYPE, type Schema, schemaOfKey } from './schema';

/** A value in an object, with its part of the schema. */
export interface Field {
  readonly value: Json;
  readonly schema: Schema;
  readonly path: FieldPath;
  /** The stored value that an update replaces, where the server can tell which one that is. */
  readonly stored?: Json;
  /** An update leaves this field, or one around it, as it is. */
  readonly unchanged: boolean;
}

export function rootField(value: Json, schema: Schema, stored?: Json): Field {
  return { value, schema, path: [], stored, unchanged: sameJson(value, stored) };
}

/** The field and, parents first, every field below it that the schema describes. */
export function* fieldsIn(field: Field): Generator<Field> {
  yield field;
  for (const child of childrenOf(field)) yield* fieldsIn(child);
}

function childrenOf(parent: Field): Field[] {
  const { value, schema, stored } = parent;
  const child = (step: string | number, item: Json, itemSchema: Schema, storedItem: Json | undefined): Field => ({
    value: item,
    schema: itemSchema,
    path: [...parent.path, step],
    stored: storedItem,
    unchanged: parent.unchanged || sameJson(item, storedItem),
  });
  if (Array.isArray(value) && isObject(schema.items)) {
    const items = schema.items;
    // Only the items of a list that is a map can be followed from one write to the next.
    const storedItems = schema[LIST_TYPE] === 'map' ? asArray(stored) : [];
    const byIdentity = new Map(storedItems.map((item) => [identityOf(item, schema), item]));
    return value.map((item, index) => child(index, item, items, byIdentity.get(identityOf(item, schema))));
  }
  return Object.entries(asObject(value)).flatMap(([key, item = null]) => {
    const itemSchema = schemaOfKey(schema, key);
    return itemSchema ? [child(key, item, itemSchema, own(asObject(stored), key))] : [];
  });
}

/** What no two items of a list may share; undefined when the list allows repeats. */
export function identityOf(item: Json, list: Schema): string | undefined {
  if (list[LIST_TYPE] === 'set') return JSON.stringify(item);
  if (list[LIST_TYPE] !== 'map') return undefined;
  return JSON.stringify(stringsIn(list[LIST_MAP_KEYS]).map((key) => own(asObject(item), key)));
}
