import { type Chart, subchartUsesOf } from '../model/chart';
import { mergeValues } from '../model/values';
import { type JsonObject, asObject, asString, own, stringsIn } from '../util/json';
import { memoize } from '../util/memoize';
import { valueAt } from '../util/path';
import { defaultsOf } from './chart-values';

/** The way from a chart down to one of its subcharts. It is empty for the chart itself. */
export type SubchartTrail = readonly { readonly subchart: Chart; readonly key: string }[];

/** The chart, and the subcharts that these values enable. Defaults are only read for those that `isWanted`. */
export function enabledCharts(
  chart: Chart,
  given: JsonObject,
  isWanted: (subchart: Chart) => boolean = () => true,
  inheritedTags?: JsonObject,
): SubchartTrail[] {
  const uses = subchartUsesOf(chart).filter(({ subchart }) => isWanted(subchart));
  if (uses.length === 0) return [[]];

  const values = mergeValues(defaultsOf(chart), given);
  const tags = { ...asObject(values.tags), ...inheritedTags };
  const below = uses.flatMap(({ subchart, key, dependency }) => {
    if (!isEnabled(dependency, mergeValues({ [key]: defaultsOf(subchart) }, values), tags)) return [];
    const trails = enabledCharts(subchart, asObject(own(values, key)), isWanted, tags);
    return trails.map((trail) => [{ subchart, key }, ...trail]);
  });
  return [[], ...below];
}

/** The chart without the subcharts that these values switch off, of which Helm reads no template. */
export function enabledPartOf(top: Chart, values: JsonObject): Chart {
  return enabledParts(top)(values);
}

const enabledParts = memoize((top: Chart) => memoize((values: JsonObject) => withoutDisabled(top, values)));

function withoutDisabled(top: Chart, values: JsonObject): Chart {
  const enabled = new Set(enabledCharts(top, values).map((trail) => trail.at(-1)?.subchart));
  const partOf = (chart: Chart): Chart => ({
    ...chart,
    subcharts: chart.subcharts.filter((subchart) => enabled.has(subchart)).map(partOf),
  });
  return partOf(top);
}

/** The first condition that leads to a boolean decides. Without one, any tag that is set to true will do. */
function isEnabled(dependency: JsonObject, values: JsonObject, tags: JsonObject): boolean {
  const conditions = (asString(dependency.condition) ?? '').trim().split(',');
  const decided = conditions.map((path) => valueAt(values, path)).find((value) => typeof value === 'boolean');
  const states = stringsIn(dependency.tags).map((tag) => own(tags, tag));
  return decided ?? (states.includes(true) || !states.includes(false));
}
