import type { NotChecked } from '../../model/finding';
import type { CheckRequest } from '../../model/request';
import { mergeValues } from '../../model/values';
import type { Setting, ValuesEvidence } from '../../model/values-evidence';
import type { Renderer } from '../../sources/helm/renderer';
import { unique } from '../../util/collections';
import { type JsonObject, sameJson } from '../../util/json';
import { lazy } from '../../util/memoize';
import { type FieldPath, valueAt } from '../../util/path';
import { mentionsOf } from '../../values/mentions';
import { isSameChart } from '../../values/probe-chart';
import { allDefaultsOf, isDefault, listKeys, settingsOf } from '../../values/settings';
import { examine } from './examine';
import { type Sides, historiesOf } from './history';
import { createProber } from './prober';
import { findRemedies } from './remedies';
import { findRoots } from './roots';

const WHETHER_KEYS_WORK = 'whether your values still work';
const NOTHING: ValuesEvidence = { inert: [], droppedInert: [], notChecked: [] };

/** Finds by rendering which of the user's keys the new chart ignores, and which of those the old chart used. */
export async function gatherValuesEvidence(
  request: Pick<CheckRequest, 'old' | 'engine' | 'knowledge' | 'evidence'>,
  old: Renderer | undefined,
  next: Renderer,
): Promise<ValuesEvidence> {
  const keys = settingsOf(next.values.merged);
  if (!request.old || keys.length === 0) return NOTHING;
  if (!old)
    return {
      ...NOTHING,
      notChecked: [{ what: WHETHER_KEYS_WORK, why: 'the old side is not a chart', limit: 'not-given' }],
    };

  const both = mergeValues(old.values.merged, next.values.merged);
  const sides: Sides = {
    old,
    next,
    oldSide: request.old,
    engine: request.engine,
    isCopied: (key) => isDefault(key, allDefaultsOf(old.chart)),
    withOldValues: lazy(async () =>
      sameJson(both, next.values.merged) ? undefined : createProber(next, next.chart, both),
    ),
  };
  const [found, droppedInert] = await Promise.all([
    findInertKeys(sides, keys, request.knowledge),
    inertAmongDropped(sides, request.evidence?.droppedValues),
  ]);
  return { ...found, droppedInert };
}

async function findInertKeys(
  sides: Sides,
  keys: readonly Setting[],
  catalog: CheckRequest['knowledge'],
): Promise<Omit<ValuesEvidence, 'droppedInert'>> {
  const { old, next, isCopied } = sides;
  const suspects = keys.filter(isWorthProbing(sides));
  if (suspects.length === 0) return NOTHING;
  const prober = await createProber(next, next.chart, next.values.merged);
  if (!prober) {
    const why = 'the copy of the new chart that is probed does not render';
    return { inert: [], notChecked: [{ what: WHETHER_KEYS_WORK, why }] };
  }

  const results = await examine(prober, suspects);
  const { inert, undecided } = await historiesOf(sides, prober, results);
  const inertKeys = new Set(inert.map(({ key }) => key));
  const working = keys.filter((key) => !inertKeys.has(key) && results.has(key));
  const losses = inert.filter(({ key, before }) => before !== 'inert' && !isCopied(key));
  // A key that the chart still lists, and that never worked, lies in a branch that is switched off.
  const stale = inert.filter(
    ({ key, before }) => before !== 'inert' || valueAt(allDefaultsOf(next.chart), key.path) === undefined,
  );
  const [roots, remedies] = await Promise.all([
    findRoots(
      prober,
      stale.map(({ key }) => key),
      working,
    ),
    findRemedies({ renderer: next, prober, old: old.chart, catalog }, losses),
  ]);
  return {
    inert: inert.map(({ key, lines, ...history }) => ({
      ...key,
      ...history,
      copied: isCopied(key),
      root: roots.get(key) ?? key.path,
      shaped: unique(lines.filter(({ kind }) => kind !== '').map(({ kind, objectName }) => `${kind} ${objectName}`)),
      ...remedies.get(key),
    })),
    notChecked: notDecided(undecided),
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

async function inertAmongDropped(sides: Sides, dropped: JsonObject | undefined): Promise<FieldPath[]> {
  const prober = dropped && (await sides.withOldValues());
  const results = prober ? [...(await examine(prober, settingsOf(dropped)))] : [];
  return results.filter(([, { state }]) => state === 'inert').map(([{ path }]) => path);
}

function notDecided(keys: readonly Setting[]): NotChecked[] {
  if (keys.length === 0) return [];
  const why = 'the new chart refuses other values there, or uses them where no render shows it';
  return [{ what: `whether these values still work: ${listKeys(keys, 8)}`, why, limit: 'undecidable' }];
}
