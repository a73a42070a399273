import { type Json, type JsonObject, asArray, asObject, isObject, own, stringsIn } from '../../util/json';
import type { FieldPath } from '../../util/path';
import { ANY, type ListShape, type Shape, shapeBelow } from '../schema/shape';
import {
  DELETE_SCALARS,
  ORDER,
  PatchError,
  RETAIN,
  arrange,
  isDeletion,
  mergeKeyOf,
  positionsOf,
} from './strategic-lists';

/** `combine` merges two patches, so nulls and directives stay; `apply` carries them out. */
type Mode = 'apply' | 'combine';

/** What the server makes of a strategic merge patch. Throws a PatchError where it refuses one. */
export function applyPatch(live: JsonObject, patch: JsonObject, shape: Shape): JsonObject {
  return mergeMaps(live, patch, shape, 'apply', []);
}

export function combinePatches(first: JsonObject, second: JsonObject, shape: Shape): JsonObject {
  return mergeMaps(first, second, shape, 'combine', []);
}

function mergeMaps(base: JsonObject, patch: JsonObject, shape: Shape, mode: Mode, path: FieldPath): JsonObject {
  const retained = mode === 'apply' && patch[RETAIN] ? stringsIn(patch[RETAIN]) : undefined;
  const merged = new Map(Object.entries(base).filter(([key]) => retained?.includes(key) ?? true));
  const fields = new Set(Object.keys(patch).map((key) => key.replace(ORDER, '').replace(DELETE_SCALARS, '')));

  for (const key of fields) {
    const below = shapeBelow(shape, key) ?? ANY;
    const [current, value] = [merged.get(key), own(patch, key)];
    if (below.is === 'list' && below.merges && value !== null) {
      merged.set(key, mergeListField(key, current, patch, below, mode, [...path, key]));
    } else if (isObject(current) && isObject(value)) {
      const replaces = below.is === 'struct' && below.patch === 'replace';
      merged.set(key, replaces ? value : mergeMaps(current, value, below, mode, [...path, key]));
    } else merged.set(key, mode === 'apply' ? withoutNulls(value) : value);
  }
  if (mode === 'apply') merged.delete(RETAIN);
  else for (const key of Object.keys(patch).filter((name) => name.startsWith('$'))) merged.set(key, patch[key]);
  return Object.fromEntries([...merged].filter(([, value]) => value !== undefined));
}

function mergeListField(
  key: string,
  current: Json | undefined,
  patch: JsonObject,
  shape: ListShape,
  mode: Mode,
  path: FieldPath,
): Json | undefined {
  const keyOf = (entry: Json): Json => mergeKeyOf(entry, shape, path);
  const [entries, order] = [own(patch, key), own(patch, ORDER + key)];
  const additions = asArray(entries).filter((entry) => !isDeletion(entry));
  if (order) assertFollowsOrder(additions.map(keyOf), asArray(order).map(keyOf), shape, path);
  if (!Array.isArray(current)) return mode === 'apply' && entries ? withoutNulls(additions) : entries;

  const deletedScalars = mode === 'apply' ? asArray(own(patch, DELETE_SCALARS + key)) : [];
  const deleted = new Set([...asArray(entries).filter(isDeletion).map(keyOf), ...deletedScalars]);
  const merged = current.filter((entry) => !deleted.has(keyOf(entry)));
  const positions = positionsOf(merged.map(keyOf));
  for (const entry of additions) {
    // Each entry goes into the first that has its key, even when the manifest meant a second one.
    const index = positions.get(keyOf(entry)) ?? merged.length;
    const partner = merged[index];
    merged[index] = isObject(partner) ? mergeMaps(partner, asObject(entry), shape.item, mode, [...path, index]) : entry;
    positions.set(keyOf(entry), index);
  }
  return arrange(merged, keyOf, asArray(order ?? additions).map(keyOf), current.map(keyOf));
}

/** Entries that share a key end up side by side in the patch, which the server refuses if the manifest parts them. */
function assertFollowsOrder(keys: readonly Json[], order: readonly Json[], shape: ListShape, path: FieldPath): void {
  let position = 0;
  for (const key of keys) {
    position = order.indexOf(key, position) + 1;
    if (position > 0) continue;
    const repeated = order.find((id, index) => order.indexOf(id) < index);
    throw new PatchError(
      path,
      `has several entries with ${shape.mergeKey} ${JSON.stringify(repeated)}, which the patch cannot keep in order`,
    );
  }
}

function withoutNulls(value: Json | undefined): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item) ?? null);
  if (!isObject(value)) return value ?? undefined;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutNulls(item)]));
}
