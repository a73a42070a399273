// The key to name in a fix. Each answer is a key that the user or the new chart has, or nothing when in doubt.
import type { Resource } from '../model/resource';
import type { Release, Upgrade } from '../model/upgrade';
import { mergeValues } from '../model/values';
import { type Json, type JsonObject, isObject, sameJson } from '../util/json';
import { memoize } from '../util/memoize';
import { type FieldPath, formatPath, scalarsOf, valueAt } from '../util/path';
import { allDefaultsOf } from '../values/settings';
import { sourceInValues } from './values-source';

/** The values in force: the chart's defaults under the user's. */
export const valuesOf = memoize(({ chart, values }: Release): JsonObject =>
  mergeValues(chart ? allDefaultsOf(chart) : {}, values.merged),
);

/** The values in force that are new, or differ from the old release's. */
const changedValuesOf = memoize((upgrade: Upgrade) => changesIn(valuesOf(upgrade.old), valuesOf(upgrade.new)));

function changesIn(before: Json | undefined, after: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(after).flatMap(([key, value]) => {
      const earlier = valueAt(before, [key]);
      return sameJson(earlier, value) ? [] : [[key, isObject(value) ? changesIn(earlier, value) : value]];
    }),
  );
}

/** The key whose value the render shows at one of these fields: the user's own, or else a default of the chart. */
export function valuesKeyBehind(upgrade: Upgrade, { body }: Resource, ...paths: FieldPath[]): string | undefined {
  const source =
    sourceInValues(upgrade.new.values.merged, body, paths) ??
    sourceInValues(changedValuesOf(upgrade), body, paths) ??
    sourceInValues(valuesOf(upgrade.new), body, paths);
  return source && formatPath(source);
}

/**
 * The key that ends in one of `endings`, such as `tolerations` or `networkPolicy.enabled`, and is meant for this
 * object: every step above the ending recurs in the object's name or in its template's path.
 */
export function valuesKeyFor(upgrade: Upgrade, resource: Resource, ...endings: string[]): string | undefined {
  const context = simplified(`${resource.name} ${resource.origin?.file ?? ''}`);
  const isMeant = (step: string): boolean => context.includes(simplified(step).replace(/(?:job|s)$/, ''));
  function* parentsIn(values: JsonObject, path: string[]): Generator<string[]> {
    yield path;
    for (const [step, value] of Object.entries(values))
      if (isObject(value) && isMeant(step)) yield* parentsIn(value, [...path, step]);
  }
  const values = valuesOf(upgrade.new);
  const [key] = [...parentsIn(values, [])]
    .toSorted((a, b) => b.length - a.length)
    .flatMap((parent) => endings.map((ending) => [...parent, ...ending.split('.')]))
    .filter((path) => valueAt(values, path) !== undefined);
  return key && formatPath(key);
}

function simplified(text: string): string {
  return text.toLowerCase().replace(/[-_]/g, '');
}

/** Whether the user's values come to hold this value with the upgrade, so that the change is what they ask for. */
export function isUsersChoice({ old, new: next }: Upgrade, value: Json | undefined): boolean {
  const timesIn = ({ values }: Release): number => scalarsOf(values.merged).filter(([, one]) => one === value).length;
  return value !== undefined && timesIn(next) > timesIn(old);
}
