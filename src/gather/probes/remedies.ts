import type { DeprecationCatalog } from '../../model/catalog';
import type { Chart } from '../../model/chart';
import type { InertKey, Setting, Successor } from '../../model/values-evidence';
import type { Renderer } from '../../sources/helm/renderer';
import { uniqueBy } from '../../util/collections';
import { type Json, isObject } from '../../util/json';
import { type FieldPath, formatPath, valueAt } from '../../util/path';
import type { ChangedLine } from '../../values/output';
import { type Probe, changedProbe, linesByMarker } from '../../values/probes';
import { allDefaultsOf, parentsOf, settingsOf, withSettings } from '../../values/settings';
import { type Candidate, areOpposed, candidateFinder, likenessOf, matchOf, spotOf } from '../../values/successors';
import { examine } from './examine';
import { type Prober, createProber } from './prober';
import { search } from './search';

/** A lost key, and the lines that it changed in the old chart's output. */
export interface Loss {
  readonly key: Setting;
  readonly lines: readonly ChangedLine[];
}

export type Remedy = Pick<InertKey, 'successor' | 'needsSwitch'>;

interface Charts {
  readonly renderer: Renderer;
  readonly prober: Prober;
  readonly old: Chart;
  readonly catalog: DeprecationCatalog;
}

const CANDIDATES_TRIED = 3;

/** How to get each lost key's effect back, where a render confirms a way. */
export async function findRemedies(charts: Charts, losses: readonly Loss[]): Promise<Map<Setting, Remedy>> {
  const remedies = await findSwitches(charts, losses);
  const open = (): Loss[] => losses.filter(({ key }) => !remedies.has(key));
  if (open().length === 0) return remedies;

  const tryAll = async (candidateFor: (loss: Loss) => Candidate | undefined): Promise<void> => {
    for (const [key, successor] of await tryCandidates(charts.prober, open(), candidateFor))
      remedies.set(key, { successor });
  };
  const candidatesOf = candidateFinder(charts.old, charts.prober.chart, charts.catalog);
  const candidates = new Map(open().map((loss) => [loss, candidatesOf(loss.key.path)]));
  for (let rank = 0; rank < CANDIDATES_TRIED; rank++) await tryAll((loss) => candidates.get(loss)?.[rank]);

  if (open().some(({ key }) => typeof key.value !== 'boolean')) await tryAll(await surveyNewKeys(charts));
  return remedies;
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
  const switchedOn =
    gated.length > 0 && (await createProber(renderer, prober.chart, withSettings(prober.values, gated)));
  if (!switchedOn) return new Map();
  const results = await examine(
    switchedOn,
    gated.map(({ key }) => key),
  );
  const revived = gated.filter(({ key }) => results.get(key)?.state === 'alive');
  return new Map(revived.map(({ key, path }) => [key, { needsSwitch: path }]));
}

async function tryCandidates(
  prober: Prober,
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

  return trials.flatMap(({ key, lines, candidate, id }): [Setting, Successor][] => {
    const probe = probes.get(id);
    const outcome = probe && outcomes.get(probe);
    const match = outcome?.state === 'alive' && matchOf(candidate, lines, outcome.lines);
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
    [...reached].flatMap(([{ path }, lines]) => lines.map((line) => [spotIn(line), path] as const)),
  );
  return ({ key, lines }) => {
    const path = lines.map((line) => feeders.get(spotIn(line))).find(Boolean);
    return path && { path, named: false, isNew: true, isKnown: true, likeness: likenessOf(key.path, path) };
  };
}
