import { groupBy } from '../../util/collections';
import { type Json, type JsonObject, asObject, isObject, own, sameJson } from '../../util/json';
import type { FieldPath } from '../../util/path';
import { type ListShape, type Shape, shapeBelow } from '../schema/shape';
import { DELETE, DELETE_SCALARS, ORDER, PatchError, RETAIN, arrange, mergeKeyOf } from './strategic-lists';
import { combinePatches } from './strategic-merge';

/** A three-way patch is two diffs: what the manifest no longer has, and where the live object differs from it. */
type Half = 'deletions' | 'changes';

type Entries = [string, Json][];

/** The patch that Helm 3 and `kubectl apply` send. Throws a PatchError where they fail to make one. */
export function threeWayPatch(previous: JsonObject, next: JsonObject, live: JsonObject, shape: Shape): JsonObject {
  const deletions = diffMaps(previous, next, shape, 'deletions', []);
  return combinePatches(deletions, diffMaps(live, next, shape, 'changes', []), shape);
}

function diffMaps(from: JsonObject, to: JsonObject, shape: Shape, half: Half, path: FieldPath): JsonObject {
  const patch: Entries = Object.entries(to).flatMap(([key, value]) =>
    value === undefined ? [] : diffField(key, own(from, key), value, shapeBelow(shape, key), half, [...path, key]),
  );
  const dropped = Object.keys(from).filter((key) => from[key] !== undefined && own(to, key) === undefined);
  if (half === 'deletions') patch.push(...dropped.map((key): [string, Json] => [key, null]));

  const retained = Object.keys(to).filter((key) => to[key] !== null);
  const differs = patch.length > 0 || dropped.some((key) => from[key] !== null);
  if (shape.is === 'struct' && shape.patch === 'retainKeys' && retained.length > 0 && differs) {
    patch.push([RETAIN, retained.sort()]);
  }
  return Object.fromEntries(patch);
}

function diffField(
  key: string,
  from: Json | undefined,
  to: Json,
  shape: Shape | undefined,
  half: Half,
  path: FieldPath,
): Entries {
  if (sameJson(from, to)) return [];
  const bothLists = Array.isArray(from) && Array.isArray(to);
  const bothMaps = isObject(from) && isObject(to);
  if (!shape && (bothLists || bothMaps)) {
    throw new PatchError(path, 'is not a known field, and a patch cannot be made for a change inside one');
  }
  if (bothLists && shape?.is === 'list' && shape.merges) return diffLists(key, from, to, shape, half, path);
  if (bothMaps && shape && !(shape.is === 'struct' && shape.patch === 'replace')) {
    const patch = diffMaps(from, to, shape, half, path);
    return Object.keys(patch).length > 0 ? [[key, patch]] : [];
  }
  return half === 'changes' ? [[key, to]] : [];
}

function diffLists(key: string, from: Json[], to: Json[], shape: ListShape, half: Half, path: FieldPath): Entries {
  if (from.length === 0) return half === 'changes' ? [[key, to]] : [];
  const { mergeKey } = shape;
  const keyOf = (entry: Json): Json => mergeKeyOf(entry, shape, path);
  const order = to.map(keyOf);
  const { changed, removed } = diffEntries(from, to, shape, half, path);
  const reordered = half === 'changes' && !sameJson(from.map(keyOf), order);
  if (changed.length + removed.length === 0 && !reordered) return [];

  const entries = arrange(changed, keyOf, order, []);
  const lists: [string, Json[]][] = mergeKey
    ? [
        [key, [...entries, ...removed.map((id) => ({ [mergeKey]: id, ...DELETE }))]],
        [ORDER + key, order.map((id) => ({ [mergeKey]: id }))],
      ]
    : [
        [key, entries],
        [DELETE_SCALARS + key, removed],
        [ORDER + key, order],
      ];
  return lists.filter(([, list]) => list.length > 0);
}

function diffEntries(
  from: Json[],
  to: Json[],
  shape: ListShape,
  half: Half,
  path: FieldPath,
): { changed: Json[]; removed: Json[] } {
  const keyOf = (entry: Json): Json => mergeKeyOf(entry, shape, path);
  // Go's sort reverses entries that share a key, so the last of one side is paired with the last of the other.
  const unpaired = groupBy(from, keyOf);
  const changed = to.toReversed().flatMap((entry) => {
    const partner = unpaired.get(keyOf(entry))?.pop();
    if (partner === undefined) return half === 'changes' ? [entry] : [];
    if (!shape.mergeKey) return [];
    const patch = diffMaps(asObject(partner), asObject(entry), shape.item, half, [...path, to.indexOf(entry)]);
    return Object.keys(patch).length > 0 ? [{ ...patch, [shape.mergeKey]: keyOf(entry) }] : [];
  });
  return { changed, removed: half === 'deletions' ? [...unpaired.values()].flat().map(keyOf) : [] };
}
