import type { Engine } from '../../model/engine';
import type { Side } from '../../model/request';
import type { InertKey, Setting } from '../../model/values-evidence';
import type { Renderer } from '../../sources/helm/renderer';
import { valueAt } from '../../util/path';
import { changesOnlyDigests } from '../../values/digests';
import type { ChangedLine } from '../../values/output';
import { wordMarker } from '../../values/probes';
import {
  type ProbeResult,
  type ProbeResults,
  confirmAlive,
  confirmSilent,
  examine,
  examineForInert,
  isOnlyTested,
  withoutSlicing,
} from './examine';
import { mayFeedLostSubchart, oldProbersOf } from './old-chart';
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

export interface Histories {
  readonly inert: History[];
  readonly undecided: Setting[];
  /** The old chart's, if it had to be asked and renders. */
  readonly oldProber?: Prober;
}

/** Asks the old chart about the keys that the new one did not answer to. `prober` and `results` are the new one's. */
export async function historiesOf(sides: Sides, prober: Prober, results: ProbeResults): Promise<Histories> {
  const silent = [...results].filter(([key, result]) => isSilent(prober, key, result));
  const { pasts, oldProber } = await askOldChart(sides, new Map(silent));
  const matters = (key: Setting): boolean => pasts.get(key)?.before !== 'inert' && !sides.isCopied(key);
  const accused = silent.filter(([key, { state }]) => state === 'inert' && matters(key));
  const verdicts = new Map([...silent, ...(await withoutSlicing(prober, new Map(accused)))]);

  const undecided = new Set<Setting>();
  const histories = await Promise.all(
    [...verdicts].map(async ([key, result]): Promise<History[]> => {
      const past = pasts.get(key) ?? { before: 'inert', lines: [] };
      if (result.state === 'alive') return lossOfContents(prober, key, result, past);
      const state = matters(key) ? await confirmSilent(prober, key, result, past.probe) : result.state;
      if (state === 'failed' && matters(key)) undecided.add(key);
      if (state !== 'inert') return [];
      const didNothing = oldProber && (await feedsOnlyChecksum(oldProber, key, past.lines));
      return [{ key, ...past, before: didNothing ? 'inert' : past.before }];
    }),
  );
  const inert = await withoutUsersOwnDoing(sides, histories.flat());
  return { inert, undecided: [...results.keys()].filter((key) => undecided.has(key)), oldProber };
}

function isSilent(prober: Prober, key: Setting, result: ProbeResult): boolean {
  return result.state !== 'alive' || isOnlyTested(prober, key, result) || changesOnlyDigests(result.lines);
}

/** A key that the new chart still answers to, but only by testing it or in a checksum, is lost if its value was printed. */
async function lossOfContents(prober: Prober, key: Setting, result: ProbeResult, past: Past): Promise<History[]> {
  if (past.before !== 'alive' || changesOnlyDigests(past.lines) || !isSilent(prober, key, result)) return [];
  if (!result.ignored) return (await feedsOnlyChecksum(prober, key, result.lines)) ? [{ key, ...past }] : [];
  const isLost = past.probe?.marker && (await alone(prober.unsliced(), result.ignored)).state === 'inert';
  return isLost ? [{ key, ...past, stillTested: true }] : [];
}

/** A hash of the key itself, such as a password's, uses it. One that any key beside it would change too does not. */
async function feedsOnlyChecksum(prober: Prober, { path }: Setting, lines: readonly ChangedLine[]): Promise<boolean> {
  const stranger = { path: [...path.slice(0, -1), wordMarker(0)], value: wordMarker(0) };
  return changesOnlyDigests(lines) && changesOnlyDigests((await alone(prober, stranger)).lines);
}

/** `silent` holds the new chart's answers. */
async function askOldChart(
  sides: Sides,
  silent: ProbeResults,
): Promise<{ pasts: Map<Setting, Past>; oldProber?: Prober }> {
  const keys = [...silent.keys()];
  const isUnseen = mayFeedLostSubchart(sides.oldSide);
  for (const prober of keys.length > 0 ? oldProbersOf(sides.old, sides.next, sides.engine) : []) {
    const given = keys.filter(({ path }) => valueAt(prober.values, path) !== undefined);
    // A key whose probes the new chart refused is never called lost.
    const refused = given.filter((key) => silent.get(key)?.state === 'failed');
    const suspects = given.filter((key) => silent.get(key)?.state !== 'failed');
    // A named template that was lost with a subchart may have read any key, and only a render shows that it is missing.
    const [results, ofRefused] = await Promise.all([
      examine(prober, suspects, 'silence'),
      examineForInert(prober, refused),
      sides.old.lacksSubcharts && prober.baseRender(),
    ]);
    if (prober.isRefused()) continue;

    const pastOf = async (key: Setting): Promise<Past> => {
      const found = results.get(key) ?? ofRefused.get(key);
      if (!found) return { before: 'inert', lines: [] };
      const { state, lines, probe } =
        found.state === 'alive' && !sides.isCopied(key) ? await confirmAlive(prober, found) : found;
      if (state === 'alive') return { before: 'alive', lines, probe };
      return { before: state === 'inert' && !isUnseen(key) ? 'inert' : 'unproven', lines: [] };
    };
    return {
      pasts: new Map(await Promise.all(keys.map(async (key) => [key, await pastOf(key)] as const))),
      oldProber: prober,
    };
  }
  return { pasts: new Map(keys.map((key) => [key, { before: 'unproven', lines: [] }])) };
}

/** A key is not lost when it went quiet only because the user took away another. */
async function withoutUsersOwnDoing(sides: Sides, histories: History[]): Promise<History[]> {
  const lost = histories.filter(({ before }) => before !== 'inert').map(({ key }) => key);
  const prober = lost.length > 0 && (await sides.withOldValues());
  if (!prober) return histories;
  const results = await examine(prober, lost, 'silence');
  return histories.filter(({ key }) => {
    const result = results.get(key);
    return !result || isSilent(prober, key, result);
  });
}
