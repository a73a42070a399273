// Marked values for the new chart's keys. Where a marker lands in the output tells what its key now feeds.
import type { Setting } from '../../model/values-evidence';
import { groupBy, uniqueBy } from '../../util/collections';
import { type Json, type JsonObject, isObject, objectsIn } from '../../util/json';
import { type FieldPath, formatPath, valueAt } from '../../util/path';
import { isBlank, nameOf, parentsOf, settingsOf } from '../settings';
import { likenessOf } from '../successors';
import { leavesOf } from './effects';
import type { Charts } from './proposals';
import { defaultsInUse, keysIn, shapeAt, shapeOf } from './shape';
import { ANY_KEY } from './template-keys';

/** One key with a marker in it. */
export interface Marked extends Setting {
  /** `map`, `list`: it holds whatever the user puts there, and `value` is one entry or item. */
  readonly form: 'scalar' | 'map' | 'list';
  readonly id: number;
  /** Unset, it may keep a branch of a template closed. */
  readonly wasBlank: boolean;
}

const FIRST_NUMBER = 4001;
/** The marker of a value, of a map's key, and of a number. */
export const MARKER = /hcq(\d+)([zk])|(?<![\d.])(4\d{3})(?!\d)/gi;

export function markerIn([, id, letter, number]: RegExpMatchArray): { id: number; isKey: boolean } {
  return { id: number ? Number(number) - FIRST_NUMBER : Number(id), isKey: letter?.toLowerCase() === 'k' };
}

const MOST_MARKERS = 240;
const MOST_SWITCHES = 32;
const GROUP_SIZE = 24;
const FEW_ITEMS = 4;

/** The keys that may have taken over from values at `places`, likeliest first. */
export function keysToSurvey({ old, next }: Charts, values: JsonObject, places: readonly FieldPath[]): FieldPath[] {
  const shape = shapeOf(next);
  const parents = uniqueBy(
    places.flatMap((place) => [...parentsOf(place), place].slice(-3)),
    formatPath,
  );
  const items = settingsOf(values).flatMap(({ path, value }) =>
    places.some((place) => place[0] === path[0])
      ? objectsIn(value)
          .slice(0, FEW_ITEMS)
          .map((_, index) => [...path, index])
      : [],
  );
  const nearby = [...parents, ...items].flatMap((parent) => [...keysIn(shapeAt(shape, parent), 2, parent)]);
  const isNear = new Set(nearby.map(formatPath));
  const rank = (path: FieldPath): number =>
    Number(valueAt(shapeOf(old), path) === undefined) +
    Number(isNear.has(formatPath(path))) / 2 +
    Math.max(...places.slice(0, 20).map((place) => likenessOf(place, path))) -
    path.length / 10;
  const isFree = (path: FieldPath): boolean =>
    typeof valueAt(values, path) === 'object' ||
    valueAt(values, path) === undefined ||
    places.some((place) => formatPath(place) === formatPath(path));
  const newLists = nearby.filter(
    (path) => valueAt(shapeOf(old), path) === undefined && valueAt(values, path) === undefined,
  );
  const firstItems = newLists.flatMap((path) =>
    [...keysIn(shapeAt(shape, [...path, 0]), 1, [...path, 0])].slice(0, FEW_ITEMS),
  );
  return uniqueBy([...nearby, ...firstItems, ...keysIn(shape)], formatPath)
    .filter((path) => isFree(path) && !/^(?:full)?nameOverride$|^namespaceOverride$/.test(nameOf(path)))
    .map((path) => ({ path, rank: rank(path) }))
    .toSorted((a, b) => b.rank - a.rank)
    .map(({ path }) => path);
}

/** Each switch that the old chart lacked, set to what it is not. */
export function flippedSwitches(keys: readonly FieldPath[], { old, next }: Charts): Setting[] {
  return keys
    .filter((path) => typeof shapeAt(shapeOf(next), path) === 'boolean' && valueAt(shapeOf(old), path) === undefined)
    .slice(0, MOST_SWITCHES)
    .map((path) => ({ path, value: valueAt(defaultsInUse(next), path) !== true }));
}

export function markersFor(keys: readonly FieldPath[], values: JsonObject, { next }: Charts): Marked[] {
  const marked: Marked[] = [];
  for (const path of keys) {
    if (marked.length === MOST_MARKERS) break;
    const present = valueAt(values, path) ?? valueAt(defaultsInUse(next), path);
    const isInExample = parentsOf(path).some(
      (parent) => isEmptyMap(valueAt(defaultsInUse(next), parent)) && /[./]/.test(nameOf(path)),
    );
    const one = isInExample ? undefined : markerAt(path, shapeAt(shapeOf(next), path), present, marked.length);
    if (one) marked.push({ ...one, path, id: marked.length, wasBlank: isBlank(present) });
  }
  return marked;
}

function isEmptyMap(value: Json | undefined): boolean {
  return isObject(value) && isBlank(value);
}

function markerAt(
  path: FieldPath,
  shape: Json | undefined,
  present: Json | undefined,
  id: number,
): Pick<Marked, 'form' | 'value'> | undefined {
  const [key, word] = [`hcq${id}k`, `hcq${id}z`];
  if (Array.isArray(shape)) {
    const [item = null] = shape;
    const holdsText = item === null ? /args|flags|options|hosts|names/i.test(nameOf(path)) : typeof item !== 'object';
    return { form: 'list', value: holdsText ? word : { name: key, value: word } };
  }
  if (isObject(shape)) {
    const isFreeForm =
      isBlank(present) ||
      shape[ANY_KEY] === null ||
      Object.keys(shape).some((name) => name.includes('.')) ||
      (/env|config|param|label|annotation|arg/i.test(nameOf(path)) &&
        leavesOf(present ?? null).every((leaf) => leaf.path.length === 1));
    return isFreeForm ? { form: 'map', value: { [key]: word } } : undefined;
  }
  // A default that is itself a template feeds the places of other keys.
  if (typeof present === 'string' && /\n|\{\{/.test(present)) return undefined;
  // Templates refuse a type or a kind that they do not know, and a switch prints no marker.
  if (typeof shape === 'boolean' || /^(?:enabled?|create|type|kind)$/.test(nameOf(path))) return undefined;
  return { form: 'scalar', value: typeof shape === 'number' ? FIRST_NUMBER + id : word };
}

/**
 * The markers for each render. Those of one map go together, since a template may join them. A key such as
 * `existingClaim` hides its neighbours once it is set, so blank keys are also tried apart from them.
 */
export function groupsOf(markers: readonly Marked[]): Marked[][] {
  const siblings = [
    ...groupBy(
      markers.filter(({ form }) => form === 'scalar'),
      ({ path }) => formatPath(path.slice(0, -1)),
    ).values(),
  ];
  const blanks = siblings.map((group) => group.filter(({ wasBlank }) => wasBlank));
  const small = siblings.filter((group, index) => group.length <= 6 && (blanks[index]?.length ?? 0) > 0);
  const apart = groupBy(
    blanks.flatMap((group) => [...group.entries()]),
    ([index]) => index % 6,
  );
  return [
    ...packed(siblings.map((group) => group.filter(({ wasBlank }) => !wasBlank))),
    ...packed(small),
    ...[...apart.values()].map((entries) => entries.map(([, marker]) => marker)),
    ...packed(markers.filter(({ form }) => form !== 'scalar').map((marker) => [marker])),
  ];
}

function packed(sets: readonly Marked[][]): Marked[][] {
  const groups: Marked[][] = [];
  for (const set of sets.filter(({ length }) => length > 0)) {
    const last = groups.at(-1);
    if (last && last.length + set.length <= GROUP_SIZE) last.push(...set);
    else groups.push([...set]);
  }
  return groups;
}
