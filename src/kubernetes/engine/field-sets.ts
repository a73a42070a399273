import { groupBy } from '../../util/collections';
import { type Json, type JsonObject, asObject, isObject } from '../../util/json';
import { type ListShape, type Shape, shapeBelow } from '../schema/shape';

/** The fields that a manager owns, keyed as in `managedFields`: `f:spec`, `k:{"name":"app"}`, `v:"a-finalizer"`. */
export type FieldSet = ReadonlyMap<string, FieldSet>;

export const NO_FIELDS: FieldSet = new Map();

/** A part of a value that can have an owner of its own. */
export interface Member {
  readonly id: string;
  readonly step: string | number;
  readonly value: Json;
  readonly shape: Shape | undefined;
}

/** Whether server-side apply merges a value part by part. */
export function isGranular(shape: Shape | undefined): boolean {
  if (shape?.is === 'list') return shape.keys !== undefined;
  return (shape?.is === 'struct' || shape?.is === 'map') && !shape.atomic;
}

export function membersOf(value: Json | undefined, shape: Shape | undefined): Member[] {
  if (Array.isArray(value) && shape?.is === 'list') {
    return value.map((item, step) => ({ id: entryId(item, shape), step, value: item, shape: shape.item }));
  }
  return Object.entries(asObject(value)).flatMap(([step, item]) =>
    item === undefined ? [] : [{ id: `f:${step}`, step, value: item, shape: shapeBelow(shape, step) }],
  );
}

/** The fields of an entry that identify it in its list. */
export function keyFieldsOf(entry: Json, { keys = [] }: ListShape): JsonObject {
  return Object.fromEntries(keys.toSorted().map((key) => [key, keyFieldOf(entry, key)]));
}

export function keyFieldOf(entry: Json, key: string): Json {
  // A null is a key like any other; only an absent field takes its default.
  const { [key]: value = key === 'protocol' ? 'TCP' : '' } = asObject(entry);
  return value;
}

export function entryId(entry: Json, shape: ListShape): string {
  if (!shape.keys) return '';
  return shape.keys.length > 0 ? `k:${JSON.stringify(keyFieldsOf(entry, shape))}` : `v:${JSON.stringify(entry)}`;
}

/** What a manager owns after applying this value. */
export function fieldsOf(value: Json, shape: Shape | undefined): FieldSet {
  if (!isGranular(shape)) return NO_FIELDS;
  return new Map(membersOf(value, shape).map((member) => [member.id, fieldsOf(member.value, member.shape)]));
}

/** What a manager owns after creating this defaulted value: the same, less the empty structs that every object has. */
export function createdFieldsOf(value: Json, shape: Shape | undefined): FieldSet {
  if (!isGranular(shape)) return NO_FIELDS;
  return new Map(
    membersOf(value, shape).flatMap((member): [string, FieldSet][] => {
      const below = createdFieldsOf(member.value, member.shape);
      const isAlwaysThere =
        shape?.is === 'struct' && isGranular(member.shape) && shape.fields().get(String(member.step))?.plain;
      return isAlwaysThere && below.size === 0 ? [] : [[member.id, below]];
    }),
  );
}

/** Reads the `fieldsV1` of one or more entries of `managedFields` into one set. */
export function parseFieldSets(sets: readonly (Json | undefined)[]): FieldSet {
  const entries = sets.filter(isObject).flatMap((set) => Object.entries(set).filter(([id]) => id !== '.'));
  const byId = groupBy(entries, ([id]) => id);
  return new Map([...byId].map(([id, group]) => [id, parseFieldSets(group.map(([, below]) => below))]));
}
