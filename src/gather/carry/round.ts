// One round of the search: render each proposal, and take the best of those that are proven.
import { destinationOf } from '../../model/values-edit';
import { isDefined } from '../../util/collections';
import type { JsonObject } from '../../util/json';
import { type FieldPath, valueAt, withValueAt } from '../../util/path';
import { type Comparison, compare } from '../../values/carry/comparison';
import { applyEdits } from '../../values/carry/edits';
import { type Effect, unmetShare, variedValue } from '../../values/carry/effects';
import { type Plan, type Step, isSamePath, overlaps, takenBy, withStep } from '../../values/carry/plan';
import { type Proof, disturbs, effectsIn, isMended, judgeStep } from '../../values/carry/proof';
import type { Proposal } from '../../values/carry/proposals';
import { allDefaultsOf } from '../../values/settings';
import { subchartSwitchesOf } from '../../values/templates/files';
import { type Search, type State, statesOf } from './state';

type Proven = Proposal & Proof;

export interface Round {
  readonly state: State;
  /** Proven, but another was taken for the same values. */
  readonly passedOver: readonly Step[];
}

/** `dormant` effects hold already, by the new chart's defaults. Only a render with another value can prove their keys. */
export async function playRound(
  search: Search,
  state: State,
  proposals: readonly Proposal[],
  dormant: readonly Effect[],
): Promise<Round> {
  const trials = proposals.flatMap((proposal) => {
    const plan = isAllowed(search, proposal.step) ? withStep(search.values, state.plan, proposal.step) : undefined;
    return plan ? [{ ...proposal, plan, witness: effectsIn(proposal.step.filter(destinationOf), dormant)[0] }] : [];
  });
  const render = async (variants: readonly JsonObject[]): Promise<(Comparison | undefined)[]> =>
    (await search.trials.near(state, variants)).map((output) => output && compare(search.wanted, output));
  const outputs = await render(trials.map(({ plan }) => applyEdits(search.values, plan.flat())));
  const harmless = trials.flatMap((trial, index) => {
    const after = outputs[index];
    const proof = after && judgeStep(trial.step, search.effects, state.comparison, after);
    return proof ? [{ ...trial, ...proof }] : [];
  });
  const isFill = ({ step, gained }: Proven): boolean => step.every(({ op }) => op === 'set') && gained.length > 0;
  const proven: Proven[] = harmless.filter((trial) => trial.carried.length > 0 || isFill(trial));

  const unproven = harmless.flatMap(({ witness, ...trial }) =>
    witness && trial.carried.length === 0 ? [{ ...trial, witness }] : [],
  );
  const varied = await render(
    unproven.map(({ plan, witness }) =>
      applyEdits(withValueAt(search.values, witness.path, variedValue(witness)), plan.flat()),
    ),
  );
  for (const [index, { witness, ...trial }] of unproven.entries()) {
    const other = varied[index];
    if (other && unmetShare(witness, other) - unmetShare(witness, state.comparison) >= 0.4)
      proven.push({ ...trial, carried: [witness] });
  }

  const picked = bestOf(search, state.plan, proven);
  const passedOver = proven.filter((trial) => !picked.includes(trial)).map(({ step }) => step);
  return { state: await withSteps(search, state, picked), passedOver };
}

/**
 * A value that still works where it stands may change its form there, but not leave. A subchart that the user could
 * have switched before is not the successor of another.
 */
function isAllowed({ settings, charts, values }: Search, step: Step): boolean {
  const [taken, written] = [step.flatMap(takenBy), step.map(destinationOf).filter(isDefined)];
  const isSwitched = (key: FieldPath): boolean =>
    written.some((to) => isSamePath(to, key)) && !taken.some((from) => isSamePath(from, key));
  const wasOff = (key: FieldPath): boolean =>
    (valueAt(values, key) ?? valueAt(allDefaultsOf(charts.old), key)) === false;
  const isKept = (key: FieldPath): boolean =>
    step.some((edit) => edit.op === 'set' && isSamePath(edit.path, key)) && !wasOff(key);
  if (subchartSwitchesOf(charts.old).some((key) => isSwitched(key) && !isKept(key))) return false;
  return settings.every(
    ({ path, isStranded }) =>
      isStranded || !taken.some((source) => overlaps(source, path)) || written.some((to) => overlaps(to, path)),
  );
}

/** The best steps that neither take the same values nor bring back the same facts. */
function bestOf({ values }: Search, start: Plan, proven: readonly Proven[]): Proven[] {
  const picked: Proven[] = [];
  let plan = start;
  for (const trial of proven.toSorted((a, b) => b.merit + b.prior - (a.merit + a.prior))) {
    const taken = picked.flatMap(({ step }) => step.flatMap(takenBy));
    const gained = new Set(picked.flatMap((other) => other.gained));
    const isRival =
      trial.step.flatMap(takenBy).some((source) => taken.some((path) => overlaps(path, source))) ||
      (trial.gained.length > 0 && trial.gained.filter((fact) => gained.has(fact)).length * 2 >= trial.gained.length);
    const longer = isRival ? undefined : withStep(values, plan, trial.step);
    if (longer) picked.push(trial);
    plan = longer ?? plan;
  }
  return picked;
}

/** The proof proper: a whole render with the steps together. If it fails, each half is tried in turn. */
async function withSteps(search: Search, state: State, steps: readonly Proven[]): Promise<State> {
  if (steps.length === 0) return state;
  const plan = steps.reduce<Plan | undefined>(
    (sofar, { step }) => sofar && withStep(search.values, sofar, step),
    state.plan,
  );
  const carried = new Set([...state.carried, ...steps.flatMap((step) => step.carried)]);
  const [next] = plan ? await statesOf(search, [plan], carried) : [];
  const keepsItsWord = ({ gained, carried: own }: Proven, after: Comparison): boolean =>
    gained.length === 0 ||
    gained.some((fact) => after.holds(fact)) ||
    own.some((effect) => isMended(effect, state.comparison, after));
  if (
    next &&
    !disturbs(search.effects, state.comparison, next.comparison) &&
    steps.every((step) => keepsItsWord(step, next.comparison))
  )
    return next;
  if (steps.length === 1) return state;
  const half = steps.length >> 1;
  return withSteps(search, await withSteps(search, state, steps.slice(0, half)), steps.slice(half));
}
