import type { Engine } from '../../model/engine';
import type { Side } from '../../model/request';
import type { InertKey, Setting } from '../../model/values-evidence';
import type { Renderer } from '../../sources/helm/renderer';
import { valueAt } from '../../util/path';
import { type Verdict, type Verdicts, confirmAlive, confirmSilent, examine, isOnlyTested } from './examine';
import { mayFeedLostSubchart, openOldBench } from './old-chart';
import type { Bench } from './prober';
import type { Loss } from './remedies';
import { alone } from './search';

/** The two charts, and what is known about the user's keys before any probe. */
export interface Sides {
  readonly old: Renderer;
  readonly next: Renderer;
  readonly oldSide: Side;
  readonly engine: Engine;
  readonly isCopied: (key: Setting) => boolean;
  /** The new chart with the old values under the new ones, when that is not just the new values. */
  readonly withOldValues: () => Promise<Bench | undefined>;
}

/** An inert key's past. */
type History = Loss & Pick<InertKey, 'before' | 'stillTested'>;

/** What the old chart said to a key. */
type Past = Pick<Verdict, 'lines' | 'probe'> & Pick<InertKey, 'before'>;

/** Asks the old chart about the keys that the new one did not answer to. `bench` and `verdicts` are the new one's. */
export async function historiesOf(
  sides: Sides,
  bench: Bench,
  verdicts: Verdicts,
): Promise<{ inert: History[]; undecided: Setting[] }> {
  const silent = [...verdicts].filter(([key, verdict]) => isSilent(bench, key, verdict));
  if (silent.length === 0) return { inert: [], undecided: [] };
  const pastOf = await askOldChart(
    sides,
    silent.map(([key]) => key),
  );

  const undecided = new Set<Setting>();
  const histories = await Promise.all(
    silent.map(async ([key, verdict]): Promise<History[]> => {
      const { before, lines, probe } = await pastOf(key);
      if (verdict.ignored) {
        const wasPrinted = before === 'alive' && probe?.marker !== undefined;
        const isLost = wasPrinted && (await alone(bench, verdict.ignored)).state === 'inert';
        return isLost ? [{ key, before, lines, stillTested: true }] : [];
      }
      const matters = before !== 'inert' && !sides.isCopied(key);
      const state = matters ? await confirmSilent(bench, key, verdict, probe) : verdict.state;
      if (state === 'failed' && matters) undecided.add(key);
      return state === 'inert' ? [{ key, before, lines }] : [];
    }),
  );
  const inert = await withoutUsersOwnDoing(sides, histories.flat());
  return { inert, undecided: [...verdicts.keys()].filter((key) => undecided.has(key)) };
}

function isSilent(bench: Bench, key: Setting, verdict: Verdict): boolean {
  return verdict.state !== 'alive' || isOnlyTested(bench, key, verdict);
}

async function askOldChart(sides: Sides, keys: readonly Setting[]): Promise<(key: Setting) => Promise<Past>> {
  const bench = await openOldBench(sides.old, sides.next, sides.engine);
  if (!bench) return () => Promise.resolve({ before: 'unproven', lines: [] });
  const verdicts = await examine(
    bench,
    keys.filter(({ path }) => valueAt(bench.values, path) !== undefined),
  );
  const isUnseen = mayFeedLostSubchart(sides.oldSide);

  return async (key) => {
    const found = verdicts.get(key);
    if (!found) return { before: 'inert', lines: [] };
    const verdict = found.state === 'alive' && !sides.isCopied(key) ? await confirmAlive(bench, found) : found;
    if (verdict.state === 'alive') return { ...verdict, before: 'alive' };
    return { before: verdict.state === 'inert' && !isUnseen(key) ? 'inert' : 'unproven', lines: [] };
  };
}

/** A key is not lost when it went quiet only because the user took away another. */
async function withoutUsersOwnDoing(sides: Sides, histories: History[]): Promise<History[]> {
  const lost = histories.filter(({ before }) => before !== 'inert').map(({ key }) => key);
  const bench = lost.length > 0 && (await sides.withOldValues());
  if (!bench) return histories;
  const verdicts = await examine(bench, lost);
  return histories.filter(({ key }) => {
    const verdict = verdicts.get(key);
    return !verdict || isSilent(bench, key, verdict);
  });
}
