import { type Json, asObject, isObject, own } from '../../util/json';
import type { FieldPath } from '../../util/path';
import type { Problem } from '../problem';
import type { ListShape } from '../schema/shape';

// The directives of a strategic merge patch.
export const ORDER = '$setElementOrder/';
export const DELETE_SCALARS = '$deleteFromPrimitiveList/';
export const RETAIN = '$retainKeys';
export const DELETE = { $patch: 'delete' };

/** A strategic merge patch cannot be made, or cannot be applied. */
export class PatchError extends Error {
  readonly problem: Problem;

  constructor(path: FieldPath, says: string) {
    super(says);
    this.problem = { kind: 'patch', path, says };
  }
}

export function isDeletion(entry: Json): boolean {
  return asObject(entry).$patch === DELETE.$patch;
}

/** What a patch identifies an entry by. */
export function mergeKeyOf(entry: Json, { mergeKey }: ListShape, path: FieldPath): Json {
  if (mergeKey === undefined) return entry;
  const key = isObject(entry) ? own(entry, mergeKey) : undefined;
  if (key === undefined)
    throw new PatchError(path, `has an entry without ${mergeKey}, which the patch needs to merge it`);
  return key;
}

/** The index at which each key first appears. */
export function positionsOf<Key>(keys: readonly Key[]): Map<Key, number> {
  return new Map(keys.map((key, index): [Key, number] => [key, index]).reverse());
}

/** Puts the entries in the wanted order. Those that it does not name keep their place among the live ones. */
export function arrange<Entry, Key>(
  entries: readonly Entry[],
  keyOf: (entry: Entry) => Key,
  wanted: readonly Key[],
  live: readonly Key[],
): Entry[] {
  const [wantedAt, liveAt] = [positionsOf(wanted), positionsOf(live)];
  const rank = (positions: Map<Key, number>, entry: Entry): number => positions.get(keyOf(entry)) ?? -1;
  const named = entries.filter((entry) => rank(wantedAt, entry) >= 0);
  const others = entries.filter((entry) => rank(wantedAt, entry) < 0);
  const arranged: Entry[] = [];
  for (const entry of named.sort((a, b) => rank(wantedAt, a) - rank(wantedAt, b))) {
    const firstLater = others.findIndex((other) => rank(liveAt, other) >= rank(liveAt, entry));
    arranged.push(...others.splice(0, firstLater < 0 ? others.length : firstLater), entry);
  }
  return [...arranged, ...others];
}
