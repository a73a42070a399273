import { uniqueBy } from '../../util/collections';
import { startsWithPath } from '../../util/path';
import type { Effect } from '../../values/carry/effects';
import type { Measured } from '../../values/carry/measured';
import { type Step, editFor, placeOf } from '../../values/carry/plan';
import { type Proposal, proposalsAt, proposer, sourcesFor, withAndWithoutSwitches } from '../../values/carry/proposals';
import { playRound } from './round';
import { type Search, type State, openEffects } from './state';
import { survey } from './survey';

/** The search stops once it has rendered the new chart with this many sets of values. */
export const MOST_TRIALS = 1000;
const ROUND_SIZE = 40;
const MOST_SURVEYS = 3;

/** Takes proven steps until no proposal is left: first by names and shapes, from the top down, then by markers. */
export async function searchFrom(search: Search, start: State): Promise<{ state: State; stopped: boolean }> {
  const propose = proposer(search.charts);
  const tried = new Set<string>();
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

  function untried(proposals: readonly Proposal[]): Proposal[] {
    const all = proposals.flatMap((proposal) => withAndWithoutSwitches(proposal, state.values, search.charts.next));
    return uniqueBy(all, ({ step }) => keyOf(step)).filter(({ step }) => !tried.has(keyOf(step)));
  }

  /** Stranded values that the new chart happens to agree with. */
  function dormantEffects(open: readonly Effect[]): Effect[] {
    const unmoved = ({ path }: Effect): boolean => (editFor(state.plan, path)?.op ?? 'comment-out') === 'comment-out';
    const stranded = search.settings.filter(({ isStranded }) => isStranded).flatMap(({ effects }) => effects);
    return stranded.filter((effect) => effect.facts.length > 0 && !open.includes(effect) && unmoved(effect));
  }

  while (search.trials.count() < MOST_TRIALS) {
    const open = openEffects(search, state);
    let [proposals, dormant]: [Proposal[], Effect[]] = [untried(byNames(open)), []];
    if (proposals.length === 0) proposals = untried(surveyed.proposals);
    if (proposals.length === 0 && surveyed.state !== state && surveyed.count < MOST_SURVEYS) {
      surveyed = { state, proposals: await survey(search, state), count: surveyed.count + 1 };
      continue;
    }
    if (proposals.length === 0) proposals = untried(byNames((dormant = dormantEffects(open))));
    if (proposals.length === 0) return { state, stopped: false };

    const batch = proposals.slice(0, ROUND_SIZE);
    const round = await playRound(search, state, batch, dormant);
    for (const { step } of batch) tried.add(keyOf(step));
    if (round.state === state) continue;
    for (const step of round.passedOver) tried.delete(keyOf(step));
    // What failed may only have lain behind a switch that is now on.
    if (
      [...round.state.carried].some(
        (effect) => effect.kind === 'adds' && !state.carried.has(effect) && open.includes(effect),
      )
    )
      tried.clear();
    if (dormant.length > 0) surveyed.state = round.state;
    state = round.state;
  }
  return { state, stopped: true };
}
