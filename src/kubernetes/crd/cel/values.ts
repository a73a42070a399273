import { evaluate } from '@marcbachmann/cel-js';
import { type Json, asObject, isObject } from '../../../util/json';
import { LIST_TYPE, type Schema, propertyOf, schemaOfKey } from '../schema';

const unordered = new WeakSet<unknown[]>();

/** A value with the CEL type that its schema gives it. */
export function celValueOf(value: Json, schema: Schema): unknown {
  if (typeof value === 'number') return schema.type !== 'number' && Number.isInteger(value) ? BigInt(value) : value;
  if (typeof value === 'string') return formatted(value, schema);
  if (Array.isArray(value)) {
    const list = value.map((item) => celValueOf(item, asObject(schema.items)));
    if (schema[LIST_TYPE] === 'set' || schema[LIST_TYPE] === 'map') unordered.add(list);
    return list;
  }
  if (!isObject(value)) return value;
  const present = Object.entries(value).filter(([key, item]) => item !== null || !propertyOf(schema, key));
  return new Map(present.map(([key, item = null]) => [key, celValueOf(item, schemaOfKey(schema, key) ?? {})]));
}

function formatted(text: string, { format }: Schema): unknown {
  if (format === 'date' || format === 'date-time') return new Date(text);
  if (format === 'duration') return evaluate('duration(text)', { text });
  return format === 'byte' ? new Uint8Array(Buffer.from(text, 'base64')) : text;
}

/** A value of one of Kubernetes' own CEL types, which are equal when their keys are. */
export abstract class Opaque {
  abstract key(): string;
}

/** CEL's `==`, where a list that is a set or a map equals any ordering of its items. */
export function celEquals(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) {
    if (a.length !== b.length) return false;
    if (a.every((item, index) => celEquals(item, b[index]))) return true;
    return unordered.has(a) && containsAll(a, b) && containsAll(b, a);
  }
  if (a instanceof Map && b instanceof Map) {
    return a.size === b.size && [...a].every(([key, item]) => b.has(key) && celEquals(item, b.get(key)));
  }
  if (a instanceof Opaque && b instanceof Opaque) return a.key() === b.key();
  if (typeof a === typeof b && typeof a !== 'object') return a === b;
  return evaluate('a == b', { a, b }) === true;
}

export function containsAll(list: readonly unknown[], items: readonly unknown[]): boolean {
  return items.every((item) => list.some((candidate) => celEquals(candidate, item)));
}
