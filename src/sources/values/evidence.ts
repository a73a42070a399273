import { unique } from '../../model/collections';
import type { Engine } from '../../model/engine';
import type { NotChecked } from '../../model/finding';
import { type JsonObject, sameJson } from '../../model/json';
import { lazy } from '../../model/memoize';
import { type FieldPath, formatPath, valueAt } from '../../model/path';
import type { CheckRequest, Side } from '../../model/request';
import { mergeValues } from '../../model/values';
import type { InertKey, Setting, ValuesEvidence } from '../../model/values-evidence';
import { listOf } from '../../model/words';
import { mentionsOf } from '../../values/mentions';
import { isSameChart } from '../../values/probe-chart';
import { allDefaultsOf, isDefault, settingsOf } from '../../values/settings';
import type { Renderer } from '../helm/renderer';
import { type Bench, openBench } from './bench';
import { type Verdict, type Verdicts, confirmAlive, confirmInert, examine } from './examine';
import { mayFeedLostSubchart, openOldBench } from './old-chart';
import { type Loss, findRemedies } from './remedies';
import { findRoots } from './roots';

/** The two charts, and what is known about the user's keys before any probe. */
interface Sides {
  readonly old: Renderer;
  readonly next: Renderer;
  readonly oldSide: Side;
  readonly engine: Engine;
  readonly isCopied: (key: Setting) => boolean;
  /** The new chart with the old values under the new ones, when that is not just the new values. */
  readonly withOldValues: () => Promise<Bench | undefined>;
}

/** An inert key's past; `undecided` when a probe that mattered did not render. */
interface History extends Loss {
  readonly before: InertKey['before'] | 'undecided';
}

const NOTHING: ValuesEvidence = { inert: [], droppedInert: [], notChecked: [] };

/** Finds by rendering which of the user's keys the new chart ignores, and which of those the old chart used. */
export async function gatherValuesEvidence(
  request: Pick<CheckRequest, 'old' | 'engine' | 'knowledge' | 'evidence'>,
  old: Renderer | undefined,
  next: Renderer,
): Promise<ValuesEvidence> {
  const keys = settingsOf(next.values.merged);
  if (!request.old || keys.length === 0) return NOTHING;
  if (!old) return { ...NOTHING, notChecked: [{ what: WHETHER_KEYS_WORK, why: 'the old side is not a chart' }] };

  const both = mergeValues(old.values.merged, next.values.merged);
  const sides: Sides = {
    old,
    next,
    oldSide: request.old,
    engine: request.engine,
    isCopied: (key) => isDefault(key, allDefaultsOf(old.chart)),
    withOldValues: lazy(async () =>
      sameJson(both, next.values.merged) ? undefined : openBench(next, next.chart, both),
    ),
  };
  const [found, droppedInert] = await Promise.all([
    findInertKeys(sides, keys, request.knowledge),
    inertAmongDropped(sides, request.evidence?.droppedValues),
  ]);
  return { ...found, droppedInert };
}

const WHETHER_KEYS_WORK = 'whether your values still work';

async function findInertKeys(
  sides: Sides,
  keys: readonly Setting[],
  knowledge: CheckRequest['knowledge'],
): Promise<Omit<ValuesEvidence, 'droppedInert'>> {
  const { old, next, isCopied } = sides;
  const suspects = keys.filter(isWorthProbing(sides));
  if (suspects.length === 0) return NOTHING;
  const bench = await openBench(next, next.chart, next.values.merged);
  if (!bench) {
    const why = 'the copy of the new chart that is probed does not render';
    return { inert: [], notChecked: [{ what: WHETHER_KEYS_WORK, why, blocking: true }] };
  }

  const verdicts = await examine(bench, suspects);
  const histories = await historiesOf(sides, bench, verdicts);
  const inert = histories.filter((history) => history.before !== 'undecided');
  const inertKeys = new Set(inert.map(({ key }) => key));
  const working = keys.filter((key) => !inertKeys.has(key) && verdicts.has(key));
  const losses = inert.filter(({ key, before }) => before !== 'inert' && !isCopied(key));
  const [roots, remedies] = await Promise.all([
    findRoots(bench, [...inertKeys], working),
    findRemedies({ renderer: next, bench, old: old.chart, knowledge }, losses),
  ]);
  return {
    inert: inert.map(({ key, before, lines }) => ({
      ...key,
      before: before as InertKey['before'],
      copied: isCopied(key),
      root: roots.get(key) ?? key.path,
      shaped: unique(lines.filter(({ kind }) => kind !== '').map(({ kind, objectName }) => `${kind} ${objectName}`)),
      ...remedies.get(key),
    })),
    notChecked: undecided(histories.filter(({ key, before }) => before === 'undecided' && !isCopied(key))),
  };
}

/** A copied default can only earn a note, so it is probed only when the chart's text has changed about it. */
function isWorthProbing({ old, next, isCopied }: Sides): (key: Setting) => boolean {
  if (isSameChart(old.chart, next.chart))
    return ({ path, value }) => !sameJson(value, valueAt(old.values.merged, path));
  return (key) => {
    if (!isCopied(key)) return true;
    const wasListed = valueAt(allDefaultsOf(old.chart), key.path) !== undefined;
    const isListed = valueAt(allDefaultsOf(next.chart), key.path) !== undefined;
    return (
      (wasListed && !isListed) || (mentionsOf(old.chart).names(key.path) && !mentionsOf(next.chart).names(key.path))
    );
  };
}

/** Asks the old chart about the keys that the new one did not answer to. */
async function historiesOf(sides: Sides, bench: Bench, verdicts: Verdicts): Promise<History[]> {
  const silent = [...verdicts].filter(([, { state }]) => state !== 'alive');
  if (silent.length === 0) return [];
  const oldBench = await openOldBench(sides.old, sides.next, sides.engine);
  const askable = silent.map(([key]) => key).filter(({ path }) => valueAt(oldBench?.values, path) !== undefined);
  const past = oldBench ? await examine(oldBench, askable) : new Map<Setting, Verdict>();
  const isUnseen = mayFeedLostSubchart(sides.oldSide);

  const histories = await Promise.all(
    silent.map(async ([key, verdict]): Promise<History[]> => {
      const copied = sides.isCopied(key);
      const earlier = past.get(key);
      const then = oldBench && earlier?.state === 'alive' && !copied ? await confirmAlive(oldBench, earlier) : earlier;
      const isDead = then ? then.state === 'inert' && !isUnseen(key) : oldBench !== undefined;
      if (isDead) return verdict.state === 'inert' ? [{ key, before: 'inert', lines: [] }] : [];

      const now = verdict.state === 'inert' && !copied ? await confirmInert(bench, key, verdict) : verdict;
      if (now.state === 'alive') return [];
      if (now.state === 'failed') return [{ key, before: 'undecided', lines: [] }];
      return [{ key, before: then?.state === 'alive' ? 'alive' : 'unproven', lines: then?.lines ?? [] }];
    }),
  );
  return withoutUsersOwnDoing(sides, histories.flat());
}

/** A key is not lost when it went quiet only because the user took away another. */
async function withoutUsersOwnDoing(sides: Sides, histories: readonly History[]): Promise<History[]> {
  const lost = histories.filter(({ before }) => before === 'alive' || before === 'unproven').map(({ key }) => key);
  const bench = lost.length > 0 && (await sides.withOldValues());
  const verdicts = bench ? await examine(bench, lost) : undefined;
  return histories.filter(({ key }) => verdicts?.get(key)?.state !== 'alive');
}

async function inertAmongDropped(sides: Sides, dropped: JsonObject | undefined): Promise<FieldPath[]> {
  const bench = dropped && (await sides.withOldValues());
  const verdicts = bench ? [...(await examine(bench, settingsOf(dropped)))] : [];
  return verdicts.filter(([, { state }]) => state === 'inert').map(([{ path }]) => path);
}

function undecided(histories: readonly History[]): NotChecked[] {
  if (histories.length === 0) return [];
  const keys = listOf(
    histories.map(({ key }) => formatPath(key.path)),
    8,
  );
  const why = 'the new chart refuses other values there, or uses them where no render shows it';
  return [{ what: `whether these values still work: ${keys}`, why }];
}
