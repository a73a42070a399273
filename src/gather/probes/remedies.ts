import type { DeprecationCatalog } from '../../model/catalog';
import type { Chart } from '../../model/chart';
import type { InertKey, Setting, Successor } from '../../model/values-evidence';
import type { Renderer } from '../../sources/helm/renderer';
import { uniqueBy } from '../../util/collections';
import { type Json, isObject } from '../../util/json';
import { type FieldPath, formatPath, valueAt } from '../../util/path';
import type { ChangedLine } from '../../values/output';
import { type Probe, changedProbe, linesByMarker } from '../../values/probes';
import { allDefaultsOf, isItemField, parentsOf, settingsOf, withSettings } from '../../values/settings';
import { type Effect, areOpposed, matchOf, spotOf } from '../../values/same-effect';
import { type Candidate, candidateFinder, likenessOf } from '../../values/successors';
import { examine } from './examine';
import { type Prober, createProber } from './prober';
import { search } from './search';

/** A lost key, and what it did to the old chart's output. */
export interface Loss extends Effect {
  readonly key: Setting;
}

export type Remedy = Pick<InertKey, 'successor' | 'needsSwitch'>;

interface Charts {
  readonly renderer: Renderer;
  readonly prober: Prober;
  readonly old: Chart;
  readonly oldProber?: Prober;
  readonly catalog: DeprecationCatalog;
}

const CANDIDATES_TRIED = 8;

/** How to get each lost key's effect back, where a render confirms a way. */
export async function findRemedies(charts: Charts, losses: readonly Loss[]): Promise<Map<Setting, Remedy>> {
  if (losses.length === 0) return new Map();
  const candidatesOf = candidateFinder(charts.old, charts.prober.chart, charts.catalog);
  // The field of a list's item can only have become another field, and the chart lists none of those.
  const keys = losses.filter(({ key }) => !isItemField(key));
  const candidates = new Map(keys.map((loss) => [loss, candidatesOf(loss.key.path)]));
  const [switches, ...byRank] = await Promise.all([
    findSwitches(charts, keys),
    ...Array.from({ length: CANDIDATES_TRIED }, (_, rank) =>
      tryCandidates(charts, keys, (loss) => candidates.get(loss)?.[rank]),
    ),
  ]);
  const found = byRank.flat();
  const settled = new Set([...switches.keys(), ...found.filter(([, { samePlace }]) => samePlace).map(([key]) => key)]);
  const open = keys.filter(({ key }) => !settled.has(key) && typeof key.value !== 'boolean');
  if (open.length > 0) found.push(...(await tryCandidates(charts, open, await surveyNewKeys(charts))));

  // One that gives the same output beats one that only has a likelier name.
  const best = uniqueBy(
    found.toSorted(([, a], [, b]) => Number(b.samePlace) - Number(a.samePlace)),
    ([key]) => key,
  );
  return new Map<Setting, Remedy>([...best.map(([key, successor]) => [key, { successor }] as const), ...switches]);
}

/** A key that is as it was, below a switch that is now off. */
async function findSwitches({ renderer, prober }: Charts, losses: readonly Loss[]): Promise<Map<Setting, Remedy>> {
  const isOff = (path: FieldPath): boolean =>
    valueAt(prober.values, path) === undefined && valueAt(allDefaultsOf(prober.chart), path) === false;
  const gated = losses.flatMap(({ key }) => {
    const path = parentsOf(key.path)
      .map((parent) => [...parent, 'enabled'])
      .find(isOff);
    return path ? [{ key, path, value: true }] : [];
  });
  if (gated.length === 0) return new Map();
  const switchedOn = createProber(renderer, prober.chart, withSettings(prober.values, gated));
  const results = await examine(
    switchedOn,
    gated.map(({ key }) => key),
  );
  const revived = gated.filter(({ key }) => results.get(key)?.state === 'alive');
  return new Map(revived.map(({ key, path }) => [key, { needsSwitch: path }]));
}

async function tryCandidates(
  { prober, oldProber }: Charts,
  losses: readonly Loss[],
  candidateFor: (loss: Loss) => Candidate | undefined,
): Promise<[Setting, Successor][]> {
  const trials = losses.flatMap((loss) => {
    const candidate = candidateFor(loss);
    return candidate ? [{ ...loss, candidate, id: formatPath(candidate.path) }] : [];
  });
  const probes = new Map(
    uniqueBy(trials, ({ id }) => id).map(({ key, candidate, id }, index) => [
      id,
      probeFor(prober, key, candidate.path, index),
    ]),
  );
  const outcomes = await search(prober, [...probes.values()]);

  const oldObjects = (trials.length > 0 && (await oldProber?.baseRender())?.objects()) || new Set();

  return trials.flatMap(({ key, lines, probe: oldProbe, candidate, id }): [Setting, Successor][] => {
    const probe = probes.get(id);
    const outcome = probe && outcomes.get(probe);
    const match =
      outcome?.state === 'alive' &&
      matchOf(candidate, { lines, probe: oldProbe }, { lines: outcome.lines, probe }, oldObjects);
    if (!match) return [];
    const { path, isNew } = candidate;
    // The old probe moved away from what the user wants, so the probe that moves the other way gives it.
    const isSwitch = typeof probe?.value === 'boolean' && typeof key.value === 'boolean' && match.samePlace;
    const value = isSwitch ? probe.value === areOpposed(lines, outcome.lines) : key.value;
    return [[key, { path, value, ...match, adopted: isNew && valueAt(prober.values, path) !== undefined }]];
  });
}

function probeFor(prober: Prober, key: Setting, path: FieldPath, id: number): Probe {
  const present = valueAt(prober.values, path) ?? valueAt(allDefaultsOf(prober.chart), path);
  if (typeof key.value === 'boolean') return { path, value: typeof present === 'boolean' ? !present : true };
  if (key.value === 'true' || key.value === 'false')
    return { path, value: String(present !== true && present !== 'true') };
  if (key.value === null) return { path, value: null };
  const { value, marker } = changedProbe({ path, value: key.value }, id);
  return { path, value, marker: marker && { text: marker.text, replaces: numberText(present) } };
}

function numberText(value: Json | undefined): string | undefined {
  return typeof value === 'number' ? String(value) : undefined;
}

/** One render with a marker in every key that the chart gained finds a successor whatever its name. */
async function surveyNewKeys({ prober, old }: Charts): Promise<(loss: Loss) => Candidate | undefined> {
  const gained = settingsOf(allDefaultsOf(prober.chart)).filter(
    ({ path, value }) => valueAt(allDefaultsOf(old), path) === undefined && value !== null && !isObject(value),
  );
  const probes = gained
    .filter(({ value }) => typeof value !== 'boolean' && !Array.isArray(value))
    .map(({ path, value }, id) => changedProbe({ path, value: valueAt(prober.values, path) ?? value }, id));
  const reached = linesByMarker(probes, (probes.length > 0 && (await prober.run(probes))) || []);
  const spotIn = (line: ChangedLine): string => `${line.file} ${spotOf(line)}`;
  const feeders = new Map(
    [...reached].flatMap(([{ path }, lines]) =>
      lines.filter(({ isTest }) => !isTest).map((line) => [spotIn(line), path] as const),
    ),
  );
  return ({ key, lines }) => {
    const path = lines.map((line) => feeders.get(spotIn(line))).find(Boolean);
    return path && { path, named: false, isNew: true, isKnown: true, likeness: likenessOf(key.path, path) };
  };
}
