import type { JsonObject } from '../../util/json';
import { type Comparison, compare } from '../../values/carry/comparison';
import { applyEdits } from '../../values/carry/edits';
import type { Effect } from '../../values/carry/effects';
import type { Output } from '../../values/carry/facts';
import { type Measured, isLost } from '../../values/carry/measured';
import { type Plan, editFor } from '../../values/carry/plan';
import { takesScalarAt } from '../../values/carry/shape';
import type { Charts } from '../../values/carry/proposals';
import type { Rendered, Trials } from './trials';

/** What stays the same during a search. */
export interface Search {
  readonly charts: Charts;
  readonly trials: Trials;
  /** The user's, before any edit. */
  readonly values: JsonObject;
  /** The old chart's output. */
  readonly wanted: Output;
  readonly settings: readonly Measured[];
  readonly effects: readonly Effect[];
}

/** A plan, and the new chart's render with it. */
export interface State extends Rendered {
  readonly plan: Plan;
  readonly comparison: Comparison;
  /** The effects that a step of the plan is proven to carry. */
  readonly carried: ReadonlySet<Effect>;
}

/** Renders each plan in full. A state is undefined where the chart refuses the values. */
export async function statesOf(
  search: Search,
  plans: readonly Plan[],
  carried: ReadonlySet<Effect>,
): Promise<(State | undefined)[]> {
  const variants = plans.map((plan) => ({ plan, values: applyEdits(search.values, plan.flat()) }));
  const outputs = await search.trials.whole(variants.map(({ values }) => values));
  return variants.map((variant, index) => {
    const output = outputs[index];
    return output && { ...variant, output, comparison: compare(search.wanted, output), carried };
  });
}

/** The effects that are neither kept nor carried. */
export function openEffects({ settings }: Search, { comparison, carried }: State): Effect[] {
  return settings.flatMap(({ effects, isStranded }) =>
    effects.filter((effect) => !carried.has(effect) && isLost(effect, isStranded, comparison)),
  );
}

/** The effects that hold only because the new chart's defaults agree: their values are at no key that it reads. */
export function dormantEffects(search: Search, state: State): Effect[] {
  const open = new Set(openEffects(search, state));
  const isPlaced = ({ path }: Effect): boolean => {
    const edit = editFor(state.plan, path);
    return edit?.op === 'move'
      ? takesScalarAt(edit.to, search.charts.next)
      : edit !== undefined && edit.op !== 'comment-out';
  };
  const stranded = search.settings.filter(({ isStranded }) => isStranded);
  const untouched = stranded.filter(({ effects }) => !effects.some((effect) => state.carried.has(effect)));
  return untouched.flatMap(({ effects }) =>
    effects.filter((effect) => effect.facts.length > 0 && !open.has(effect) && !isPlaced(effect)),
  );
}
