// A chart folder's dependencies, brought in as `helm dependency` would, but without writing to the folder.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { locationIn, textOf } from '../../declarations/fields';
import { type Chart, chartTree } from '../../model/chart';
import type { RemoteChart } from '../../model/remote-chart';
import { CheckError } from '../../util/errors';
import { type JsonObject, asString, objectsIn } from '../../util/json';
import type { Location, Origin } from '../../util/location';
import { isInRange } from '../../util/version-range';
import { parseMap } from '../../yaml/documents';
import { exists, readText } from '../files';
import { type Place, existingPathIn, nameIn, pathIn } from '../tree';
import { loadChart } from './chart-files';

export interface Dependency {
  /** Its alias or its name: the key of its values. */
  readonly key: string;
  /** At its locked version, if it has one. */
  readonly chart: RemoteChart;
  readonly range: string;
  readonly location: () => Location;
}

const MAX_DEPTH = 10;

export interface DependencyOptions {
  /** Brings a chart to this machine, and gives its path. */
  readonly fetch: (chart: RemoteChart) => Promise<string>;
  /** The version or range to take for a dependency of the top chart. Default: the locked one. */
  readonly versionOf?: (dependency: Dependency) => string;
  /** Copies in `charts/` are fetched anew, even those that fit. */
  readonly refresh?: boolean;
}

export async function withDependencies(folder: Place, options: DependencyOptions, depth = 0): Promise<Chart> {
  const { fetch, versionOf = ({ chart }) => chart.version, refresh } = options;
  const chart = loadChart(folder.path, folder.tree.root);
  const isVendored = (subchart: Chart): boolean => chart.subcharts.includes(subchart);
  const declared = dependenciesOf(folder).map((dependency) => ({ dependency, version: versionOf(dependency) }));
  const fits = (subchart: Chart, { dependency, version }: (typeof declared)[number]): boolean =>
    subchart.name === dependency.chart.name &&
    isInRange(subchart.version, version) &&
    !(refresh && isVendored(subchart));
  let subcharts = chart.subcharts;
  for (const wanted of declared) {
    const { dependency, version } = wanted;
    if (!dependency.chart.repository || subcharts.some((subchart) => fits(subchart, wanted))) continue;
    const place = localDependency(folder, dependency, depth);
    const fetched = place
      ? await withDependencies(place, { fetch }, depth + 1)
      : loadChart(await fetch({ ...dependency.chart, version }));
    // A vendored copy gives way, unless another alias asks for its version.
    const stays = (subchart: Chart): boolean =>
      subchart.name !== fetched.name || declared.some((other) => fits(subchart, other));
    subcharts = [...subcharts.filter(stays), fetched];
  }
  return { ...chart, subcharts };
}

function localDependency({ tree, path }: Place, { chart, location }: Dependency, depth: number): Place | undefined {
  if (!chart.repository.startsWith('file://')) return undefined;
  if (depth >= MAX_DEPTH) throw new CheckError(`dependencies nest deeper than ${MAX_DEPTH} levels`, location());
  return { tree, path: existingPathIn(tree, path, chart.repository.slice('file://'.length), location()) };
}

function readChartFile({ tree, path }: Place, ...names: string[]): { value: JsonObject; origin: Origin } {
  const name = names.find((each) => exists(join(path, each)));
  if (!name) return { value: {}, origin: { file: nameIn(tree, path) } };
  return parseMap(readText(pathIn(tree, path, name)), nameIn(tree, join(path, name)));
}

export function chartNameOf(folder: Place): { chart?: string; version?: string } {
  const { name, version } = readChartFile(folder, 'Chart.yaml').value;
  return { chart: asString(name), version: textOf(version) };
}

/** A chart's dependencies, at the versions that its lock file holds where it has one. */
function dependenciesOf(folder: Place): Dependency[] {
  const { value, origin } = readChartFile(folder, 'requirements.yaml', 'Chart.yaml');
  const locked = objectsIn(readChartFile(folder, 'requirements.lock', 'Chart.lock').value.dependencies);
  return objectsIn(value.dependencies).map((entry, index) => {
    const name = asString(entry.name) ?? '';
    const range = textOf(entry.version) || '*';
    const lockedVersions = locked.flatMap((each) => (each.name === name && asString(each.version)) || []);
    const version = lockedVersions.find((each) => isInRange(each, range)) ?? range;
    return {
      key: asString(entry.alias) ?? name,
      range,
      chart: { name, version, repository: asString(entry.repository) ?? '' },
      location: () => locationIn(origin, ['dependencies', index, 'version']),
    };
  });
}

export function remoteDependencies(folder: Place): Dependency[] {
  return dependenciesOf(folder).filter(({ chart }) => chart.repository && !chart.repository.startsWith('file://'));
}

/** A digest of a chart folder. It covers every file that Helm reads from the repo. */
export function chartDigest(folder: Place, depth = 0): string {
  const hash = createHash('sha256');
  for (const { files } of chartTree(loadChart(folder.path, folder.tree.root))) {
    for (const path of [...files.keys()].sort()) hash.update(`\0${path}\0`).update(files.get(path) ?? '');
  }
  for (const dependency of dependenciesOf(folder)) {
    const place = localDependency(folder, dependency, depth);
    if (place) hash.update(chartDigest(place, depth + 1));
  }
  return hash.digest('hex');
}
