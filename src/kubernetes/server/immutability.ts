import { groupBy } from '../../util/collections';
import { type Json, asObject, isObject, own } from '../../util/json';
import { type FieldPath, differences, formatPath, valueAt } from '../../util/path';
import type { Problem } from '../problem';
import { IMMUTABLE_FIELDS, type ImmutableField, type Update } from './immutable-fields';

/** One problem for each immutable field that changes; `related` holds the places in it that differ. */
export function immutableChanges(groupKind: string, update: Update): Problem[] {
  return (IMMUTABLE_FIELDS[groupKind] ?? []).flatMap((field) =>
    field.when?.(update) === false ? [] : changesOf(field, update),
  );
}

function changesOf({ path: dotted, except, keyPrefix, condition }: ImmutableField, update: Update): Problem[] {
  const path = dotted.split('.');
  const mutable = (except?.(update) ?? []).map((pattern) => pattern.split('.'));
  const [before, after] = [update.before, update.after].map((object) => {
    const value = mutable.reduce(without, valueAt(object, path));
    if (keyPrefix === undefined) return value;
    return Object.fromEntries(Object.entries(asObject(value)).filter(([key]) => key.startsWith(keyPrefix)));
  });
  // Where a whole spec is fixed, each of its fields is a change of its own.
  const depth = Math.max(path.length, dotted === 'spec' ? 2 : 0);
  const byField = groupBy(differences(before, after, path), (changed) => formatPath(changed.slice(0, depth)));
  return [...byField.values()].map((related) => ({
    kind: 'immutable',
    path: related[0].slice(0, depth),
    says: `cannot change ${condition ?? 'once the object exists'}`,
    related,
  }));
}

/** A copy without the field, and without the parents that it alone filled. */
function without(value: Json | undefined, [step, ...rest]: FieldPath): Json | undefined {
  if (step === undefined) return undefined;
  if (Array.isArray(value)) return value.map((item) => without(item, rest) ?? null);
  if (!isObject(value)) return value;
  const copy = { ...value, [step]: without(own(value, String(step)), rest) };
  return Object.values(copy).some((item) => item !== undefined) ? copy : undefined;
}
