import type { Chart } from '../../model/chart';
import type { Setting } from '../../model/values-evidence';
import { sameJson } from '../../util/json';
import { type FieldPath, valueAt } from '../../util/path';
import { type Comparison, compare, extraIn, lostIn } from '../../values/carry/comparison';
import { effectsOf, isSwitchValue, leavesOf, unmetShare, variedValue, withOwnFacts } from '../../values/carry/effects';
import type { Output } from '../../values/carry/facts';
import type { Measured } from '../../values/carry/measured';
import { overlaps } from '../../values/carry/plan';
import { defaultsInUse, isDropped, shapeOf } from '../../values/carry/shape';
import { isMisfit } from '../../values/carry/suspects';
import { allDefaultsOf, isBlank, withSettings } from '../../values/settings';
import type { Rendered, Trials } from './trials';

/** A chart, and its render with the user's values or as many of them as it takes. */
export interface Side {
  readonly chart: Chart;
  readonly trials: Trials;
  readonly base: Rendered;
}

/** What each setting did in the old chart, for those that the new chart may not honour. */
export async function measure(
  settings: readonly Setting[],
  refused: readonly FieldPath[],
  old: Side,
  next: Side,
): Promise<Measured[]> {
  const comparison = compare(old.base.output, next.base.output);
  const isRefused = ({ path }: Setting): boolean => refused.some((other) => overlaps(other, path));
  const isGone = ({ path }: Setting): boolean => isDropped(path, old.chart, next.chart);
  const isUnlisted = (setting: Setting): boolean =>
    isGone(setting) ||
    (valueAt(allDefaultsOf(old.chart), setting.path) !== undefined &&
      valueAt(defaultsInUse(next.chart), setting.path) === undefined);
  const isPlainlyKept = keptIn(comparison);
  const suspects = settings.filter((setting) => isRefused(setting) || isUnlisted(setting) || !isPlainlyKept(setting));
  // What the user wrote for the new chart alone has no effect to carry.
  const known = suspects.filter(({ path, value }) => sameJson(value, valueAt(old.base.values, path)));
  const before = await variedOutputs(old, known);
  const found = known.map((setting) => ({
    ...setting,
    effects: effectsOf(setting, old.base.output, before.get(setting) ?? old.base.output),
  }));

  const all = found.flatMap(({ effects }) => effects);
  const measured = found.map((setting) => ({
    ...setting,
    effects: setting.effects.map((effect) => withOwnFacts(effect, all)),
  }));

  const isHurt = ({ effects }: Pick<Measured, 'effects'>): boolean =>
    effects.some((effect) => unmetShare(effect, comparison) > 0.3);
  const doubtful = measured.filter((setting) => isRefused(setting) || isUnlisted(setting) || isHurt(setting));
  const after = await variedOutputs(
    next,
    doubtful.filter((setting) => !isRefused(setting)),
  );
  const isIgnored = (setting: Setting): boolean => {
    const output = after.get(setting);
    const change = output && compare(next.base.output, output);
    return change !== undefined && lostIn(change).length + extraIn(change).length === 0;
  };
  const isOutOfShape = (setting: Setting): boolean =>
    isGone(setting) || isMisfit(setting.value, valueAt(shapeOf(next.chart), setting.path));
  return measured.map((setting) => ({
    ...setting,
    isStranded: isRefused(setting) || isIgnored(setting) || (isOutOfShape(setting) && isHurt(setting)),
  }));
}

/** A text that shows in the old output, and in no fact that is lost, needs no render of its own. */
function keptIn(comparison: Comparison): (setting: Setting) => boolean {
  const textOf = (facts: readonly { key: string }[]): string => facts.map(({ key }) => key).join('\n');
  const [lost, all] = [textOf(lostIn(comparison)), textOf(comparison.wanted.flatMap(({ facts }) => facts))];
  const hasExtra = extraIn(comparison).length > 0;
  return ({ value }) => {
    if (lost === '' && !hasExtra) return true;
    const texts = leavesOf(value).map((leaf) =>
      isSwitchValue(leaf.value) || isBlank(leaf.value) ? undefined : JSON.stringify(leaf.value).replace(/^"|"$/g, ''),
    );
    return texts.every((text) => text !== undefined && all.includes(text) && !lost.includes(text));
  };
}

/** The output with each setting changed in turn or, where the chart refuses that, left out. */
async function variedOutputs(
  { trials, base }: Side,
  settings: readonly Setting[],
): Promise<Map<Setting, Output | undefined>> {
  const render = async (
    group: readonly Setting[],
    vary: typeof variedValue,
  ): Promise<[Setting, Output | undefined][]> => {
    const variants = group.map((setting) => withSettings(base.values, [{ path: setting.path, value: vary(setting) }]));
    const outputs = await trials.near(base, variants, { withoutSchemas: true });
    return group.map((setting, index) => [setting, outputs[index]]);
  };
  const changed = await render(settings, variedValue);
  const refused = changed.flatMap(([setting, output]) => (output || isBlank(setting.value) ? [] : [setting]));
  return new Map([...changed, ...(await render(refused, () => undefined))]);
}
