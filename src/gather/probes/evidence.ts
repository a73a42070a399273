import type { NotChecked } from '../../model/finding';
import type { CheckRequest } from '../../model/request';
import type { Setting, ValuesEvidence } from '../../model/values-evidence';
import type { Renderer } from '../../sources/helm/renderer';
import { unique } from '../../util/collections';
import { lazy } from '../../util/memoize';
import { formatPath, valueAt } from '../../util/path';
import { type ChangedLine, objectOf } from '../../values/output';
import { withoutMarkers } from '../../values/probes';
import { allDefaultsOf, isDefault, isItemField, listKeys, settingsOf } from '../../values/settings';
import { examineDropped, refusedAmong, settingsGoneFrom, withKeysBack } from './dropped';
import { type Sides, historiesOf } from './history';
import { examineWithItemFields } from './item-fields';
import { createProber } from './prober';
import { findRemedies } from './remedies';
import { findRoots } from './roots';
import { isWorthProbing } from './suspects';

/** A side, when it is a chart: how to render it, and what it rendered to. */
interface RenderedSide {
  readonly renderer?: Renderer;
  readonly output?: string;
}

type Inert = Pick<ValuesEvidence, 'inert' | 'notChecked'>;

const WHETHER_KEYS_WORK = 'whether your values still work';
const NOTHING: ValuesEvidence = { inert: [], droppedInert: [], droppedRefused: [], notChecked: [] };

/** Finds by rendering which of the user's keys the new chart ignores, and which of those the old chart used. */
export async function gatherValuesEvidence(
  request: Pick<CheckRequest, 'old' | 'engine' | 'knowledge' | 'evidence'>,
  { renderer: old, output: oldOutput }: RenderedSide,
  { renderer: next, output: newOutput }: Required<RenderedSide>,
): Promise<ValuesEvidence> {
  const keys = settingsOf(next.values.merged);
  if (!request.old || keys.length === 0) return NOTHING;
  if (!old)
    return {
      ...NOTHING,
      notChecked: [{ what: WHETHER_KEYS_WORK, why: 'the old side is not a chart', limit: 'not-given' }],
    };

  const gone = settingsGoneFrom(old.values.merged, next.values.merged);
  const refused = lazy(async (): Promise<Setting[]> => (gone.length > 0 ? refusedAmong(next, gone) : []));
  const sides: Sides = {
    old,
    next,
    oldSide: request.old,
    engine: request.engine,
    isCopied: (key) => isDefault(key, allDefaultsOf(old.chart)),
    withOldValues: lazy(async () => {
      const bad = await refused();
      const back = gone.filter((key) => !bad.includes(key));
      return back.length > 0 ? createProber(next, next.chart, withKeysBack(next.values.merged, back)) : undefined;
    }),
  };
  const suspects = keys.filter(isWorthProbing(sides, oldOutput, newOutput));
  const dropped = settingsOf(request.evidence?.droppedValues ?? {});
  const [found, ofDropped] = await Promise.all([
    findInertKeys(sides, suspects, request.knowledge),
    dropped.length > 0 ? refused().then((bad) => examineDropped(sides, dropped, bad)) : undefined,
  ]);
  return { ...NOTHING, ...found, ...ofDropped };
}

async function findInertKeys(
  sides: Sides,
  suspects: readonly Setting[],
  catalog: CheckRequest['knowledge'],
): Promise<Inert> {
  const { old, next, isCopied } = sides;
  if (suspects.length === 0) return NOTHING;
  const prober = createProber(next, next.chart, next.values.merged);
  const results = await examineWithItemFields(prober, suspects, isCopied);
  const { undecided, oldProber, ...histories } = await historiesOf(sides, prober, results);
  if (prober.isRefused()) {
    const why = 'the copy of the new chart that is probed does not render';
    return { inert: [], notChecked: [{ what: WHETHER_KEYS_WORK, why }] };
  }

  const inert = histories.inert.filter(({ key, before }) => before === 'alive' || !isItemField(key));
  const inertKeys = new Set(inert.map(({ key }) => formatPath(key.path)));
  const probed = new Set(suspects.map(({ path }) => formatPath(path)));
  const working = settingsOf(next.values.merged).filter(
    (key) => !inertKeys.has(formatPath(key.path)) && (probed.has(formatPath(key.path)) || !isCopied(key)),
  );
  const losses = inert.filter(({ key, before }) => before !== 'inert' && !isCopied(key));
  // A key that the chart still lists, and that never worked, lies in a branch that is switched off.
  const stale = inert
    .filter(({ key, before }) => before !== 'inert' || valueAt(allDefaultsOf(next.chart), key.path) === undefined)
    .map(({ key }) => key);
  const [roots, remedies] = await Promise.all([
    findRoots(
      prober,
      stale.filter((key) => !isItemField(key)),
      working,
    ),
    findRemedies({ renderer: next, prober, old: old.chart, oldProber, catalog }, losses),
  ]);
  return {
    inert: inert.map(({ key, lines, before, stillTested }) => ({
      ...key,
      before,
      stillTested,
      copied: isCopied(key),
      root: roots.get(key) ?? key.path,
      shaped: objectsShapedIn(lines),
      ...remedies.get(key),
    })),
    notChecked: notDecided(undecided),
  };
}

function objectsShapedIn(lines: readonly ChangedLine[]): string[] {
  return unique(lines.filter(({ kind }) => kind !== '').map((line) => withoutMarkers(objectOf(line))));
}

function notDecided(keys: readonly Setting[]): NotChecked[] {
  if (keys.length === 0) return [];
  const why = 'the new chart refuses other values there, or uses them where no render shows it';
  return [{ what: `whether these values still work: ${listKeys(keys)}`, why, limit: 'undecidable' }];
}
