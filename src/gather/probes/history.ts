import type { Engine } from '../../model/engine';
import type { Side } from '../../model/request';
import type { InertKey, Setting } from '../../model/values-evidence';
import type { Renderer } from '../../sources/helm/renderer';
import { valueAt } from '../../util/path';
import { type ProbeResult, type ProbeResults, confirmAlive, confirmSilent, examine, isOnlyTested } from './examine';
import { mayFeedLostSubchart, createOldProber } from './old-chart';
import type { Prober } from './prober';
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
  readonly withOldValues: () => Promise<Prober | undefined>;
}

/** An inert key's past. */
type History = Loss & Pick<InertKey, 'before' | 'stillTested'>;

/** What the old chart said to a key. */
type Past = Pick<ProbeResult, 'lines' | 'probe'> & Pick<InertKey, 'before'>;

/** Asks the old chart about the keys that the new one did not answer to. `prober` and `results` are the new one's. */
export async function historiesOf(
  sides: Sides,
  prober: Prober,
  results: ProbeResults,
): Promise<{ inert: History[]; undecided: Setting[] }> {
  const silent = [...results].filter(([key, result]) => isSilent(prober, key, result));
  if (silent.length === 0) return { inert: [], undecided: [] };
  const pastOf = await askOldChart(
    sides,
    silent.map(([key]) => key),
  );

  const undecided = new Set<Setting>();
  const histories = await Promise.all(
    silent.map(async ([key, result]): Promise<History[]> => {
      const { before, lines, probe } = await pastOf(key);
      if (result.ignored) {
        const wasPrinted = before === 'alive' && probe?.marker !== undefined;
        const isLost = wasPrinted && (await alone(prober, result.ignored)).state === 'inert';
        return isLost ? [{ key, before, lines, stillTested: true }] : [];
      }
      const matters = before !== 'inert' && !sides.isCopied(key);
      const state = matters ? await confirmSilent(prober, key, result, probe) : result.state;
      if (state === 'failed' && matters) undecided.add(key);
      return state === 'inert' ? [{ key, before, lines }] : [];
    }),
  );
  const inert = await withoutUsersOwnDoing(sides, histories.flat());
  return { inert, undecided: [...results.keys()].filter((key) => undecided.has(key)) };
}

function isSilent(prober: Prober, key: Setting, result: ProbeResult): boolean {
  return result.state !== 'alive' || isOnlyTested(prober, key, result);
}

async function askOldChart(sides: Sides, keys: readonly Setting[]): Promise<(key: Setting) => Promise<Past>> {
  const prober = await createOldProber(sides.old, sides.next, sides.engine);
  if (!prober) return () => Promise.resolve({ before: 'unproven', lines: [] });
  const results = await examine(
    prober,
    keys.filter(({ path }) => valueAt(prober.values, path) !== undefined),
  );
  const isUnseen = mayFeedLostSubchart(sides.oldSide);

  return async (key) => {
    const found = results.get(key);
    if (!found) return { before: 'inert', lines: [] };
    const result = found.state === 'alive' && !sides.isCopied(key) ? await confirmAlive(prober, found) : found;
    if (result.state === 'alive') return { ...result, before: 'alive' };
    return { before: result.state === 'inert' && !isUnseen(key) ? 'inert' : 'unproven', lines: [] };
  };
}

/** A key is not lost when it went quiet only because the user took away another. */
async function withoutUsersOwnDoing(sides: Sides, histories: History[]): Promise<History[]> {
  const lost = histories.filter(({ before }) => before !== 'inert').map(({ key }) => key);
  const prober = lost.length > 0 && (await sides.withOldValues());
  if (!prober) return histories;
  const results = await examine(prober, lost);
  return histories.filter(({ key }) => {
    const result = results.get(key);
    return !result || isSilent(prober, key, result);
  });
}
