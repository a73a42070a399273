import { type Chart, subchartUsesOf } from '../model/chart';
import { mergeValues } from '../model/values';
import type { Setting } from '../model/values-evidence';
import { listOf } from '../model/words';
import { uniqueBy } from '../util/collections';
import { type Json, type JsonObject, asArray, asObject, isObject, own, sameJson } from '../util/json';
import { memoize } from '../util/memoize';
import { type FieldPath, formatPath, valueAt, withValueAt } from '../util/path';
import { defaultsOf } from '../yaml/chart-values';

export function settingsOf(values: JsonObject, prefix: FieldPath = []): Setting[] {
  return Object.entries(values).flatMap(([key, value = null]) =>
    isObject(value) && !isBlank(value) ? settingsOf(value, [...prefix, key]) : [{ path: [...prefix, key], value }],
  );
}

/** The fields of a list's items, and of the lists in those. Of the items that have the same fields, the first stands for all. */
export function itemFieldsOf({ path, value }: Setting): Setting[] {
  const items = asArray(value).map((item, index) => settingsOf(asObject(item), [...path, index]));
  const shapeOf = (fields: readonly Setting[]): string =>
    fields.map((field) => field.path.slice(path.length + 1)).join(' ');
  return uniqueBy(items, shapeOf)
    .flat()
    .flatMap((field) => [field, ...itemFieldsOf(field)]);
}

export function isItemField({ path }: Setting): boolean {
  return path.some((step) => typeof step === 'number');
}

/** A copy of `values` with each setting in place; one without a value is removed. Linear, however many there are. */
export function withSettings(values: JsonObject, settings: readonly { path: FieldPath; value?: Json }[]): JsonObject {
  const copied = new Set<JsonObject>();
  const writable = (node: Json | undefined): JsonObject => {
    if (isObject(node) && copied.has(node)) return node;
    const copy = Object.assign(Object.create(null) as JsonObject, asObject(node));
    copied.add(copy);
    return copy;
  };
  const root = writable(values);
  for (const setting of settings) {
    // A list is one value, so a change to one of its items replaces it.
    const inList = setting.path.findIndex((step) => typeof step === 'number');
    const path = inList < 0 ? setting.path : setting.path.slice(0, inList);
    const value =
      inList < 0
        ? setting.value
        : withValueAt({ list: valueAt(root, path) }, ['list', ...setting.path.slice(inList)], setting.value).list;
    const parent = path.slice(0, -1).reduce((node: JsonObject, step) => (node[step] = writable(node[step])), root);
    if (value === undefined) delete parent[nameOf(path)];
    else parent[nameOf(path)] = value;
  }
  return root;
}

export function listKeys(keys: readonly { path: FieldPath }[]): string {
  return listOf(keys.map(({ path }) => formatPath(path)));
}

export function nameOf(path: FieldPath): string {
  return String(path.at(-1));
}

/** The keys above a key, from the top down. */
export function parentsOf(path: FieldPath): FieldPath[] {
  return path.slice(1).map((_, index) => path.slice(0, index + 1));
}

export function isBlank(value: Json | undefined): boolean {
  return (
    value === undefined ||
    value === null ||
    value === '' ||
    (typeof value === 'object' && Object.keys(value).length === 0)
  );
}

/** Whether leaving the setting out would give the chart the same value. */
export function isDefault({ path, value }: Setting, defaults: JsonObject): boolean {
  const fallback = valueAt(defaults, path);
  // Maps merge, so an empty one takes nothing away.
  if (isObject(value) && isBlank(value) && isObject(fallback)) return true;
  return sameJson(value, fallback ?? null);
}

export function typeOf(value: Json): string {
  if (Array.isArray(value)) return 'list';
  return isObject(value) ? 'map' : typeof value;
}

/** A chart, and the key that holds its values. */
export interface Mount {
  readonly prefix: FieldPath;
  readonly chart: Chart;
}

/** The chart and every chart below it, once for each alias. */
export function mountsOf(chart: Chart, prefix: FieldPath = []): Mount[] {
  return [
    { prefix, chart },
    ...subchartUsesOf(chart).flatMap(({ key, subchart }) => mountsOf(subchart, [...prefix, key])),
  ];
}

/** The chart's values.yaml with its subcharts' folded in. */
export const allDefaultsOf = memoize((chart: Chart): JsonObject => {
  const below = subchartUsesOf(chart).map(({ key, subchart }) => [key, allDefaultsOf(subchart)] as const);
  const declared = defaultsOf(chart);
  const overrides = Object.entries(declared).filter(
    ([key, value]) => value !== null || !below.some(([name]) => name === key),
  );
  const globals = below.map(([, defaults]) => asObject(own(defaults, 'global'))).reduce(mergeValues, {});
  const inherited = Object.fromEntries(isBlank(globals) ? below : [...below, ['global', globals] as const]);
  return mergeValues(inherited, Object.fromEntries(overrides));
});
