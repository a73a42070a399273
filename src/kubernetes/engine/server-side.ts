import { listOf } from '../../model/words';
import { groupBy } from '../../util/collections';
import { type Json, type JsonObject, asObject } from '../../util/json';
import type { FieldPath } from '../../util/path';
import type { Problem } from '../problem';
import type { ListShape, Shape } from '../schema/shape';
import { type FieldSet, type Member, entryId, fieldsOf, isGranular, keyFieldsOf, membersOf } from './field-sets';
import { arrange } from './strategic-lists';

export interface Owners {
  /** What the applier owned until now. */
  readonly ours: FieldSet;
  readonly others: FieldSet;
}

/** Merges a manifest into the live object, and removes what only the applier owned and no longer sets. */
export function serverSideApply(live: JsonObject, manifest: JsonObject, shape: Shape, owners: Owners): JsonObject {
  return asObject(prune(merge(live, manifest, shape), shape, owners.ours, [fieldsOf(manifest, shape), owners.others]));
}

function merge(live: Json | undefined, applied: Json, shape: Shape | undefined): Json {
  if (!isGranular(shape) || live === undefined) return applied;
  const [before, wanted] = [membersOf(live, shape), membersOf(applied, shape)];
  if (before.length === 0) return applied;
  const members = new Map(before.map((member) => [member.id, member]));
  for (const member of wanted) {
    members.set(member.id, { ...member, value: merge(members.get(member.id)?.value, member.value, member.shape) });
  }
  const idOf = (member: Member): string => member.id;
  return assemble(arrange([...members.values()], idOf, wanted.map(idOf), before.map(idOf)), shape);
}

function prune(value: Json, shape: Shape | undefined, ours: FieldSet, keepers: readonly FieldSet[]): Json {
  const members = isGranular(shape) && ours.size > 0 ? membersOf(value, shape) : [];
  if (members.length === 0) return value;
  const kept = members.flatMap((member) => {
    const owned = ours.get(member.id);
    if (!owned) return [member];
    const below = keepers.flatMap((keeper) => keeper.get(member.id) ?? []);
    if (below.length === 0) return [];
    const rest = prune(member.value, member.shape, owned, below);
    // An entry that loses its key goes as a whole, even with fields of others in it.
    return shape?.is === 'list' && entryId(rest, shape) !== member.id ? [] : [{ ...member, value: rest }];
  });
  return kept.length === 0 ? null : assemble(kept, shape);
}

function assemble(members: readonly Member[], shape: Shape | undefined): Json {
  if (shape?.is === 'list') return members.map(({ value }) => value);
  return Object.fromEntries(members.map(({ step, value }) => [step, value]));
}

/** By type: the minor version since which a list entry may leave out its key, which the server does not need otherwise. */
const KEY_OPTIONAL_SINCE: Record<string, number> = {
  'core.LocalObjectReference': 30,
  'core.ObjectReference': Infinity,
};

/** The list entries that server-side apply cannot identify: those that are null, lack their key or share one. */
export function* keyProblems(
  value: Json,
  shape: Shape | undefined,
  minor: number,
  path: FieldPath = [],
): Generator<Problem> {
  if (!shape || shape.is === 'any' || (shape.is === 'struct' && shape.name.endsWith('JSONSchemaProps'))) return;
  const members = membersOf(value, shape);
  if (shape.is === 'list' && shape.keys && Array.isArray(value)) {
    const needsKey = shape.item.is === 'struct' && minor < (KEY_OPTIONAL_SINCE[shape.item.name] ?? 0);
    for (const [first, second] of groupBy(members, (member) => member.id).values()) {
      const key = describeKey(first.value, shape);
      if (first.value === null) {
        yield { kind: 'invalid', path: [...path, first.step], says: 'is empty' };
      } else if (needsKey && shape.keys.every((name) => asObject(first.value)[name] === undefined)) {
        yield {
          kind: 'invalid',
          path: [...path, first.step],
          says: `needs its ${listOf(shape.keys)} under server-side apply`,
        };
      } else if (second) {
        const says = `repeats ${key}, and server-side apply refuses a list with two such entries`;
        yield { kind: 'duplicate', path: [...path, second.step], related: [[...path, first.step]], says };
      }
    }
  }
  for (const member of members) yield* keyProblems(member.value, member.shape, minor, [...path, member.step]);
}

function describeKey(entry: Json, shape: ListShape): string {
  if (!shape.keys?.length) return JSON.stringify(entry);
  return Object.entries(keyFieldsOf(entry, shape))
    .map(([key, value]) => `${key} ${JSON.stringify(value)}`)
    .join(' and ');
}
