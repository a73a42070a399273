// Takes back the edits that the proof does not need.
import { type ValuesEdit, destinationOf } from '../../model/values-edit';
import { groupBy, isDefined } from '../../util/collections';
import { formatPath } from '../../util/path';
import { type Plan, type Step, editFor, overlaps, takenBy, withoutEdits } from '../../values/carry/plan';
import { disturbs } from '../../values/carry/proof';
import { type Search, type State, dormantEffects, openEffects, statesOf } from './state';

type Change = (plan: Plan) => Plan;

/** `refusals` are the steps that commented out the refused keys, and `standIns` what stays for now. */
export async function tidied(search: Search, start: State, refusals: Plan, standIns: Step): Promise<State> {
  const isInList = (path: readonly unknown[]): boolean => path.some((step) => typeof step === 'number');
  const without =
    (edits: readonly ValuesEdit[]): Change =>
    (plan) =>
      withoutEdits(plan, (edit) => edits.includes(edit));
  // A value that went along with its neighbours, and works no better for it, stays where the user wrote it.
  const putBack = [...openEffects(search, start), ...dormantEffects(search, start)].flatMap(({ path }): Change[] => {
    const [edit, refusal] = [editFor(start.plan, path), editFor(refusals, path)];
    if (edit?.op !== 'move' || isInList(path) || !(refusal ?? canStay(start.plan, edit))) return [];
    return [(plan) => [...without([edit])(plan), ...(refusal ? [[refusal]] : [])]];
  });
  const isFill = (step: Step): boolean => step.every(({ op }) => op === 'set');
  const sets = start.plan
    .filter((step) => !isFill(step))
    .flat()
    .filter((edit) => edit.op === 'set' && !standIns.includes(edit));
  // The same field of each item of a list goes or stays together.
  const alike = groupBy(sets, (edit) => (edit.op === 'set' ? formatPath(edit.path).replace(/\[\d+\]/g, '[]') : ''));
  const state = await withHarmless(search, start, [...putBack, ...[...alike.values()].map(without)]);

  // A key may have been refused only for the want of one that has since moved.
  const isStillRefused = (step: Step): boolean =>
    step.every((edit) => state.plan.flat().includes(edit) && canStay(state.plan, edit));
  const stillRefused = state.carried.size === 0 ? [] : refusals.filter(isStillRefused);
  return withHarmless(search, state, stillRefused.map(without));
}

/** No other edit writes over the place that this one empties. */
function canStay(plan: Plan, edit: ValuesEdit): boolean {
  const written = plan
    .flat()
    .filter((other) => other !== edit)
    .map(destinationOf)
    .filter(isDefined);
  return !takenBy(edit).some((path) => written.some((to) => overlaps(to, path)));
}

async function withHarmless(search: Search, state: State, changes: readonly Change[]): Promise<State> {
  const isHarmless = (before: State, after: State | undefined): after is State =>
    after !== undefined && !disturbs(search.effects, before.comparison, after.comparison);
  const alone = await statesOf(
    search,
    changes.map((change) => change(state.plan)),
    state.carried,
  );
  const harmless = changes.filter((_, index) => isHarmless(state, alone[index]));
  const first = alone.find((after) => isHarmless(state, after));
  if (!first || harmless.length === 1) return first ?? state;
  const [together] = await statesOf(
    search,
    [harmless.reduce((plan, change) => change(plan), state.plan)],
    state.carried,
  );
  return isHarmless(state, together) ? together : withHarmless(search, first, harmless.slice(1));
}
