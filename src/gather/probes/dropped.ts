import { mergeValues } from '../../model/values';
import type { Setting, ValuesEvidence } from '../../model/values-evidence';
import { renderVariants } from '../../sources/helm/batch/variants';
import type { Renderer } from '../../sources/helm/renderer';
import { groupBy } from '../../util/collections';
import type { JsonObject } from '../../util/json';
import { formatPath, startsWithPath, valueAt } from '../../util/path';
import { settingsOf, withSettings } from '../../values/settings';
import { steadyChartOf } from '../../values/templates/steady';
import { examine } from './examine';
import type { Sides } from './history';

/** Each trial that is refused costs a run of Helm, so keys that need one another are only sought among this many. */
const MOST_RETRIED = 12;

/** Tells which of the release's values, that the command line drops, would not have worked anyway. */
export async function examineDropped(
  sides: Sides,
  dropped: readonly Setting[],
  refused: readonly Setting[],
): Promise<Pick<ValuesEvidence, 'droppedInert' | 'droppedRefused'>> {
  const droppedRefused = refused.map(({ path }) => path);
  const taken = dropped.filter(({ path }) => !droppedRefused.some((other) => startsWithPath(path, other)));
  const prober = await sides.withOldValues();
  const results = prober ? [...(await examine(prober, taken))] : [];
  const inert = prober && !prober.isRefused() ? results.filter(([, { state }]) => state === 'inert') : [];
  return { droppedInert: inert.map(([{ path }]) => path), droppedRefused };
}

/** Of keys that the user no longer gives, those that the chart would refuse if they came back. */
export async function refusedAmong(renderer: Renderer, keys: readonly Setting[]): Promise<Setting[]> {
  const rendersWith = async (sets: readonly (readonly Setting[])[]): Promise<boolean[]> => {
    const variants = sets.map((set) => ({ values: withKeysBack(renderer.values.merged, set) }));
    const renderings = await renderVariants(renderer, variants, { chart: steadyChartOf(renderer.chart) });
    return renderings.map(({ output }) => output !== undefined);
  };
  const [takesAll] = await rendersWith([keys]);
  if (takesAll) return [];

  // Whole maps go back first, and only one that is refused is opened.
  const refused: Setting[] = [];
  for (let depth = 1, open = keys; open.length > 0; depth++) {
    const sets = [...groupBy(open, ({ path }) => formatPath(path.slice(0, depth))).values()];
    const renders = await rendersWith(sets);
    const bad = sets.filter((_, index) => !renders[index]);
    refused.push(...bad.filter((set) => set.length === 1).flat());
    open = bad.filter((set) => set.length > 1).flat();
  }
  if (refused.length > MOST_RETRIED) return refused;

  // A switch may be refused only for want of the keys that it needs.
  const others = keys.filter((key) => !refused.includes(key));
  const [takesOthers, ...retried] = await rendersWith([
    others,
    ...refused.map((key) => [...others, key]),
    ...refused.map((key) => keys.filter((other) => other !== key)),
  ]);
  const culprit = refused.find((_, index) => retried[refused.length + index]);
  if (culprit) return [culprit];
  // Where that fails too, the cause is not these keys, and none is excused.
  return takesOthers ? refused.filter((_, index) => !retried[index]) : [];
}

/** The old settings that the new values neither repeat nor replace. */
export function settingsGoneFrom(old: JsonObject, next: JsonObject): Setting[] {
  const both = mergeValues(old, next);
  return settingsOf(old).filter(({ path }) => valueAt(next, path) === undefined && valueAt(both, path) !== undefined);
}

export function withKeysBack(values: JsonObject, keys: readonly Setting[]): JsonObject {
  return mergeValues(withSettings({}, keys), values);
}
