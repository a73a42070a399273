import { destinationOf } from '../../model/values-edit';
import { isDefined, uniqueBy } from '../../util/collections';
import { type FieldPath, differences, startsWithPath, valueAt } from '../../util/path';
import { type Effect, leavesOf } from '../../values/carry/effects';
import type { Measured } from '../../values/carry/measured';
import { type Step, editFor, placeOf } from '../../values/carry/plan';
import { type Proposal, proposalsAt, proposer, sourcesFor, withWhatItNeeds } from '../../values/carry/proposals';
import { playRound } from './round';
import { type Search, type State, dormantEffects, openEffects } from './state';
import { survey } from './survey';

/** The search stops once it has rendered the new chart with this many sets of values. */
export const MOST_TRIALS = 1000;
const ROUND_SIZE = 40;
const MOST_SURVEYS = 3;

/** Takes proven steps until no proposal is left: first by names and shapes, from the top down, then by markers. */
export async function searchFrom(search: Search, start: State): Promise<{ state: State; stopped: boolean }> {
  const propose = proposer(search.charts);
  const [tried, triedDormant] = [new Map<string, Step>(), new Map<string, Step>()];
  const keyOf = (step: Step): string => JSON.stringify(step);
  let state = start;
  let surveyed: { state?: State; proposals: Proposal[]; count: number } = { proposals: [], count: 0 };

  function byNames(wanted: readonly Effect[]): Proposal[] {
    const isWanted = ({ effects }: Measured): boolean => effects.some((effect) => wanted.includes(effect));
    const isPlaced = ({ effects }: Measured): boolean =>
      effects.some(({ path }) => (editFor(state.plan, path)?.op ?? 'comment-out') !== 'comment-out');
    const movable = search.settings.filter(
      (setting) => setting.isStranded && (isWanted(setting) || !isPlaced(setting)),
    );
    const inPlace = search.settings.filter((setting) => !setting.isStranded && isWanted(setting));
    const sources = sourcesFor(movable.filter(isWanted), movable, (path) => placeOf(state.plan, path));
    return [
      ...sources
        .flatMap((source) => {
          // One step for a whole subtree saves the trials of its keys.
          const size = wanted.filter(({ path }) => startsWithPath(path, source.path)).length;
          const lead = Math.min(Math.log2(size), 3) / 2 - source.path.length / 20;
          return propose(source).map(({ step, prior }) => ({ step, prior, order: prior + lead }));
        })
        .toSorted((a, b) => b.order - a.order),
      ...inPlace.flatMap((setting) => proposalsAt(setting, setting.path, search.charts.next, 1)),
    ];
  }

  function untried(proposals: readonly Proposal[], known = tried): Proposal[] {
    const all = proposals.flatMap((proposal) => withWhatItNeeds(proposal, state.values, search.charts.next));
    return uniqueBy(all, ({ step }) => keyOf(step)).filter(({ step }) => !known.has(keyOf(step)));
  }

  while (search.trials.count() < MOST_TRIALS) {
    const open = openEffects(search, state);
    let [proposals, dormant]: [Proposal[], Effect[]] = [untried(byNames(open)), []];
    if (proposals.length === 0) proposals = untried(surveyed.proposals);
    if (proposals.length === 0 && surveyed.state !== state && surveyed.count < MOST_SURVEYS) {
      surveyed = { state, proposals: await survey(search, state), count: surveyed.count + 1 };
      continue;
    }
    if (proposals.length === 0) proposals = untried(byNames((dormant = dormantEffects(search, state))), triedDormant);
    if (proposals.length === 0) return { state, stopped: false };

    const batch = proposals.slice(0, ROUND_SIZE);
    const round = await playRound(search, state, batch, dormant);
    const known = dormant.length > 0 ? triedDormant : tried;
    for (const { step } of batch) known.set(keyOf(step), step);
    if (round.state === state) continue;
    for (const step of round.passedOver) known.delete(keyOf(step));
    for (const [key, step] of tried) if (mayWorkNow(step, state, round.state)) tried.delete(key);
    if (dormant.length > 0) surveyed.state = round.state;
    state = round.state;
  }
  return { state, stopped: true };
}

/** A step that failed may only have lain behind a switch that is now on: one beside its keys, or one that adds an object. */
function mayWorkNow(step: Step, before: State, after: State): boolean {
  const switches = [...differences(before.values, after.values)].flatMap((path) =>
    leavesOf(valueAt(after.values, path) ?? null, path).filter(({ value }) => value === true),
  );
  const addsObject = after.comparison.pairs.size > before.comparison.pairs.size;
  const isBehind = (to: FieldPath): boolean =>
    switches.some(({ path }) => (path.length > 1 ? path[0] === to[0] : addsObject));
  return step.map(destinationOf).filter(isDefined).some(isBehind);
}
