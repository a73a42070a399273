import { diffArrays } from 'diff';
import { type Json, asObject, isObject, sameJson } from '../../util/json';

/** The fields that identify an item in the lists of built-in kinds and of common custom resources. */
const KEYS = [
  ...['name', 'mountPath', 'containerPort', 'port', 'alert', 'record', 'host', 'path'],
  ...['key', 'type', 'topologyKey', 'ip'],
];

/** The lists whose order means nothing. That of `env` does where one variable uses another. */
const UNORDERED = new Set([
  ...['containers', 'env', 'ports', 'volumes', 'volumeMounts', 'volumeDevices', 'imagePullSecrets', 'hostAliases'],
  ...['tolerations', 'topologySpreadConstraints', 'matchExpressions', 'subjects', 'secrets', 'versions'],
  ...['accessModes', 'policyTypes', 'finalizers', 'required', 'enum', 'add', 'drop'],
]);

/** Past this many differences, aligning two lists costs more than it tells. */
const MOST_EDITS = 1000;

/** By its place in the old list: where an item is in the new one. */
export type Pairs = ReadonlyMap<number, number>;

export function isUnordered(field: string, items: readonly Json[]): boolean {
  return UNORDERED.has(field) && !(field === 'env' && JSON.stringify(items).includes('$('));
}

/** What names an item in a path: `name=app`. */
export function labelOf(item: Json | undefined, siblings: readonly Json[]): string | undefined {
  const key = KEYS.find((candidate) => {
    const value = keyValueOf(item, candidate);
    return value !== undefined && siblings.filter((other) => keyValueOf(other, candidate) === value).length === 1;
  });
  return key && `${key}=${keyValueOf(item, key)}`;
}

/** Pairs the items of an unordered list: those that are equal, then those that share a key. */
export function pairInAnyOrder(before: readonly Json[], after: readonly Json[]): Pairs {
  const pairs = new Map<number, number>();
  const free = new Set(after.keys());
  for (const matches of [sameJson, ...KEYS.map(sharesKey)]) {
    for (const [index, item] of before.entries()) {
      const partner = pairs.has(index) ? undefined : [...free].find((other) => matches(item, after[other]));
      if (partner === undefined) continue;
      pairs.set(index, partner);
      free.delete(partner);
    }
  }
  return pairs;
}

/** Pairs the items of an ordered list. One that moves is removed and added. */
export function pairInOrder(before: readonly Json[], after: readonly Json[]): Pairs {
  const comparator = (a: Json, b: Json): boolean => sameJson(a, b) || hasSameIdentity(a, b);
  const runs = diffArrays([...before], [...after], { comparator, maxEditLength: MOST_EDITS }) ?? [];
  const pairs = new Map<number, number>();
  let [old, next] = [0, 0];
  for (const [position, { count, added, removed }] of runs.entries()) {
    // Items with no key that stand in one another's places are taken for edits of one another.
    const following = runs[position + 1];
    const isEdited = removed && following?.added && following.count === count && isKeyless(before[old]);
    if (isEdited || !(added || removed))
      for (let offset = 0; offset < count; offset++) pairs.set(old + offset, next + offset);
    if (!added) old += count;
    if (!removed) next += count;
  }
  return pairs;
}

function sharesKey(key: string): (a: Json | undefined, b: Json | undefined) => boolean {
  return (a, b) => {
    const isNamedOtherwise = key !== 'name' && !/port|mountPath/i.test(key) && keyValueOf(a, 'name') !== undefined;
    return !isNamedOtherwise && keyValueOf(a, key) !== undefined && keyValueOf(a, key) === keyValueOf(b, key);
  };
}

function hasSameIdentity(a: Json, b: Json): boolean {
  const key = KEYS.find((candidate) => keyValueOf(a, candidate) !== undefined);
  return key !== undefined && keyValueOf(a, key) === keyValueOf(b, key);
}

function isKeyless(item: Json | undefined): boolean {
  return isObject(item) && ['name', 'alert', 'record'].every((key) => item[key] === undefined);
}

function keyValueOf(item: Json | undefined, key: string): string | number | undefined {
  const value = asObject(item)[key];
  return typeof value === 'string' || typeof value === 'number' ? value : undefined;
}
