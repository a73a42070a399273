import { type Json, type JsonObject, asObject, isObject, own, sameJson } from '../util/json';
import { memoize } from '../util/memoize';
import { type FieldPath, valueAt } from '../util/path';

interface UserValue {
  readonly path: FieldPath;
  /** The last key in the path. */
  readonly key: string;
  readonly value: Json;
}

/** A field of a rendered object. */
interface Rendered {
  readonly key: string;
  readonly value: Json;
  readonly parent: Json | undefined;
}

type Likeness = (given: UserValue, field: Rendered) => boolean;

/** The ways in which a template passes a value on, surest first. */
const LIKENESSES: readonly Likeness[] = [
  // A block copied with toYaml, perhaps over the chart's defaults: the field's parent, or the field itself.
  ({ value }, field) => isObject(value) && own(value, field.key) !== undefined && isPartOf(value, field.parent),
  ({ value }, field) => typeof value === 'object' && isPartOf(value, field.value),
  // A map of names turned into a list of name and value.
  ({ key, value }, field) =>
    [field.value, field.parent].map(asObject).some((entry) => entry.name === key && sameScalar(entry.value, value)),
  ({ key, value }, field) => sameScalar(value, field.value) && namesAreAlike(key, field.key),
  ({ value }, field) => typeof value === 'string' && value.length > 3 && value === field.value,
];

const flatten = memoize((values: JsonObject): UserValue[] => [...valuesBelow(values, [], '')]);

/** The one key of the user's values that reappears at these fields of an object. Undefined when in doubt. */
export function sourceInValues(
  values: JsonObject,
  body: JsonObject,
  paths: readonly FieldPath[],
): FieldPath | undefined {
  const fields = paths.flatMap((path): Rendered[] => {
    const value = valueAt(body, path);
    const key = path.findLast((step) => typeof step === 'string') ?? '';
    return value === undefined ? [] : [{ key, value, parent: valueAt(body, path.slice(0, -1)) }];
  });
  for (const isAlike of LIKENESSES) {
    for (const field of fields) {
      const matches = flatten(values).filter((given) => isAlike(given, field));
      const named = matches.filter(({ key }) => paths.flat().some((step) => namesAreAlike(key, String(step))));
      const [match, rival] = matches.length > 1 ? named : matches;
      if (match && !rival) return isAlike === LIKENESSES[0] ? [...match.path, field.key] : match.path;
    }
  }
  return undefined;
}

function* valuesBelow(parent: Json, path: FieldPath, parentKey: string): Generator<UserValue> {
  for (const [step, value] of Array.isArray(parent) ? parent.entries() : Object.entries(asObject(parent))) {
    if (value === undefined || value === null) continue;
    const key = typeof step === 'string' ? step : parentKey;
    yield { path: [...path, step], key, value };
    yield* valuesBelow(value, [...path, step], key);
  }
}

function isPartOf(part: Json | undefined, whole: Json | undefined): boolean {
  if (!isObject(part)) return sameJson(part, whole);
  const entries = Object.entries(part);
  return (
    isObject(whole) &&
    entries.length > 0 &&
    entries.every(([key, item]) => sameJson(item, own(whole, key)) || isPartOf(item, own(whole, key)))
  );
}

/** Templates quote numbers, and forget to quote strings. */
function sameScalar(a: Json | undefined, b: Json | undefined): boolean {
  return typeof a !== 'object' && typeof b !== 'object' && a !== undefined && String(a) === String(b);
}

/** `replicaCount` and `replicas`, `extraEnv` and `env`, `size` and `storage`. */
function namesAreAlike(a: string, b: string): boolean {
  const stemOf = (name: string): string =>
    name
      .toLowerCase()
      .replace(/s$/, '')
      .replace(/^size$/, 'storage');
  const [one, other] = [stemOf(a), stemOf(b)];
  return one === other || (Math.min(one.length, other.length) > 2 && (one.includes(other) || other.includes(one)));
}
