import type { Chart } from '../../../model/chart';
import { groupBy } from '../../../util/collections';
import { type Json, type JsonObject, asObject, isObject, own, sameJson } from '../../../util/json';
import { type FieldPath, valueAt } from '../../../util/path';
import { allDefaultsOf, mountsOf, parentsOf, settingsOf } from '../../../values/settings';
import { subchartSwitchesOf } from '../../../values/templates/files';

/*
 * Helm merges the values that a group of variants shares with the chart's defaults, and each variant is laid over the
 * result. That is exact for a key that is simply set. Variants that differ in anything subtler go in separate groups.
 */

/** A key that one variant sets on top of the shared values. */
export interface Edit {
  /** It applies only if the chart with its values at this key is enabled. */
  readonly prefix: FieldPath;
  readonly path: FieldPath;
  readonly value: Json;
}

/** The variants that can share a run of Helm. */
export function groupsOf<Variant extends { values: JsonObject }>(
  chart: Chart,
  variants: readonly Variant[],
): Variant[][] {
  const firstNulls = nullsIn(variants[0]?.values ?? {});
  const subcharts = mountsOf(chart).slice(1);
  const traitsOf = ({ values }: Variant): unknown[] => [
    // A null deletes a default or stays, by rules that differ between versions of Helm. A plain value replaces either.
    [
      ...nullsIn(values).filter((path) => valueAt(variants[0]?.values, path) !== null),
      ...firstNulls.filter((path) => valueAt(values, path) === undefined || isObject(valueAt(values, path))),
    ].map((path) => [path, valueAt(values, path) === null]),
    subchartSwitchesOf(chart).map((path) => switchAt(path, values, allDefaultsOf(chart))),
    subcharts.map(({ prefix }) => [isObject(valueAt(values, prefix) ?? {}), valueAt(values, [...prefix, 'global'])]),
    subcharts.length > 0 && sharedGlobalsIn(own(values, 'global')),
  ];
  return [...groupBy(variants, (variant) => JSON.stringify(traitsOf(variant))).values()];
}

function nullsIn(values: JsonObject, prefix: FieldPath = []): FieldPath[] {
  return Object.entries(values).flatMap(([key, value]) =>
    value === null ? [[...prefix, key]] : isObject(value) ? nullsIn(value, [...prefix, key]) : [],
  );
}

function switchAt(path: FieldPath, values: JsonObject, defaults: JsonObject): Json | undefined {
  const isCutOff = parentsOf(path).some((parent) => !isObject(valueAt(values, parent) ?? {}));
  const given = valueAt(values, path);
  return isCutOff ? undefined : given === undefined ? valueAt(defaults, path) : given;
}

/** Helm copies only the top two levels of `global`. Charts share the maps below, and fill them with their defaults. */
function sharedGlobalsIn(globals: Json | undefined): unknown {
  if (!isObject(globals ?? {})) return 'no map';
  return settingsOf(asObject(globals)).flatMap(({ path }) => (path.length > 2 ? [path] : []));
}

/** The most that can be given to Helm such that each of the two is this plus some edits. */
export function sharedBy(a: JsonObject, b: JsonObject): JsonObject {
  if (a === b) return a;
  return Object.fromEntries(
    Object.entries(a).flatMap(([key, ours]): [string, Json][] => {
      const theirs = own(b, key);
      if (isObject(ours) && isObject(theirs)) return [[key, sharedBy(ours, theirs)]];
      if (ours === undefined || theirs === undefined || isObject(ours) || isObject(theirs)) return [];
      return [[key, theirs === null ? null : ours]];
    }),
  );
}

/** What turns the shared values into a variant's. An edit to an empty map only makes sure that a map is there. */
export function editsOf(chart: Chart, shared: JsonObject, values: JsonObject): Edit[] {
  return [...settingsBeyond(shared, values, [])].flatMap(({ path, value }) => withGlobals(chart, path, value));
}

/** A global is set in every subchart too. */
export function withGlobals(chart: Chart, path: FieldPath, value: Json): Edit[] {
  const prefixes = path[0] === 'global' ? mountsOf(chart).map(({ prefix }) => prefix) : [[]];
  return prefixes.map((prefix) => ({ prefix, path: [...prefix, ...path], value }));
}

function* settingsBeyond(shared: JsonObject, values: JsonObject, prefix: FieldPath): Generator<Omit<Edit, 'prefix'>> {
  if (shared === values) return;
  for (const [key, value = null] of Object.entries(values)) {
    const [path, present] = [[...prefix, key], own(shared, key)];
    if (isObject(value) && Object.keys(value).length > 0) yield* settingsBeyond(asObject(present), value, path);
    else if (!sameJson(value, present)) yield { path, value };
  }
}
