import { createHash } from 'node:crypto';
import { join } from 'node:path';
import semver from 'semver';
import { locationIn, textOf } from '../declarations/fields';
import { type Chart, chartTree } from '../model/chart';
import type { RemoteChart } from '../model/remote-chart';
import type { ChartSide } from '../model/request';
import { type ValuesLayer, mergeValues } from '../model/values';
import type { Sources } from '../sources/cache';
import { exists, readText } from '../sources/files';
import { loadChart, writeChart } from '../sources/helm/chart-files';
import { type Place, existingPathIn, nameIn, pathIn } from '../sources/tree';
import { CheckError } from '../util/errors';
import { type JsonObject, asString, objectsIn } from '../util/json';
import type { Location, Origin } from '../util/location';
import { chartFileText, withFiles } from '../yaml/chart-values';
import { parseMap } from '../yaml/documents';
import { formatJsonAsYaml } from '../yaml/format';
import type { Folder } from './artifact';
import { asInputs, readValuesFile } from './values-files';

export interface Dependency {
  /** Its alias or its name: the key of its values. */
  readonly key: string;
  readonly chart: RemoteChart;
  readonly location: () => Location;
}

/** One dependency at another version. */
export interface Bump {
  readonly dependency: string;
  readonly version: string;
}

export interface ChartOptions {
  readonly sources: Sources;
  readonly bump?: Bump;
  /** Only brings the dependencies. For a render that is applied: Helm treats a null in defaults and in values apart. */
  readonly asWritten?: boolean;
  /** In place of the chart's values.yaml. */
  readonly defaults?: readonly ValuesLayer[];
}

const MAX_DEPTH = 10;

/** A chart that is ready to render: with the dependencies that `helm dependency build` would bring. */
export async function chartSide(folder: Folder, options: ChartOptions): Promise<ChartSide> {
  return { ...(await completeSide(folder, options)), offline: options.sources.options.offline };
}

async function completeSide(folder: Folder, options: ChartOptions): Promise<ChartSide> {
  if (folder.packaged)
    return { kind: 'chart', path: folder.path, defaults: options.defaults && merged(options.defaults) };
  const chart = withDependencyVersion(await completeChart(folder, options), options.bump);
  if (options.asWritten) return { kind: 'chart', path: writeChart(chart) };
  const valuesFile = pathIn(folder.tree, folder.path, 'values.yaml');
  const layers = options.defaults ?? (exists(valuesFile) ? readValuesFile({ ...folder, path: valuesFile }) : []);

  // What an umbrella chart sets for its dependencies is the user's values, though Helm takes it for defaults.
  const keys = new Set(remoteDependencies(folder).map(({ key }) => key));
  if (keys.size === 0 && !options.defaults) return { kind: 'chart', path: writeChart(chart) };
  const part = (values: JsonObject, forDependencies: boolean): JsonObject =>
    Object.fromEntries(Object.entries(values).filter(([key]) => keys.has(key) === forDependencies));
  return {
    kind: 'chart',
    path: writeChart(withFiles(chart, { 'values.yaml': formatJsonAsYaml(part(merged(layers), false)) })),
    values: asInputs(layers.map(({ values, origin }) => ({ values: part(values, true), origin }))),
  };
}

function merged(layers: readonly ValuesLayer[]): JsonObject {
  return layers.map(({ values }) => values).reduce(mergeValues, {});
}

async function completeChart(folder: Place, { sources, bump }: ChartOptions, depth = 0): Promise<Chart> {
  const chart = loadChart(folder.path, folder.tree.root);
  let subcharts = chart.subcharts;
  for (const dependency of dependenciesOf(folder)) {
    const wanted = { ...dependency.chart, ...(bump?.dependency === dependency.key && { version: bump.version }) };
    const fits = ({ name, version }: Chart): boolean =>
      name === wanted.name && semver.satisfies(version, wanted.version);
    if (!wanted.repository || subcharts.some(fits)) continue;
    const place = localDependency(folder, dependency, depth);
    const fetched = place
      ? await completeChart(place, { sources }, depth + 1)
      : loadChart((await sources.chart(wanted)).root);
    // A vendored copy of another version gives way.
    subcharts = [...subcharts.filter((each) => each.name !== wanted.name || !chart.subcharts.includes(each)), fetched];
  }
  return { ...chart, subcharts };
}

/** Helm matches a subchart to its entry by version. */
function withDependencyVersion(chart: Chart, bump: Bump | undefined): Chart {
  if (!bump) return chart;
  const file = chart.files.has('requirements.yaml') ? 'requirements.yaml' : 'Chart.yaml';
  const { value } = parseMap(chartFileText(chart, file) ?? '', file);
  const dependencies = objectsIn(value.dependencies).map((entry) =>
    (entry.alias ?? entry.name) === bump.dependency ? { ...entry, version: bump.version } : entry,
  );
  const versions = { version: chart.version, appVersion: chart.appVersion };
  return withFiles(chart, { [file]: formatJsonAsYaml({ ...value, ...versions, dependencies }) });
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
    const version = lockedVersions.find((each) => semver.satisfies(each, range)) ?? range;
    return {
      key: asString(entry.alias) ?? name,
      chart: { name, version, repository: asString(entry.repository) ?? '' },
      location: () => locationIn(origin, ['dependencies', index, 'version']),
    };
  });
}

export function remoteDependencies(folder: Place): Dependency[] {
  return dependenciesOf(folder).filter(({ chart }) => chart.repository && !chart.repository.startsWith('file://'));
}

/** Covers every file that Helm reads from the repo. */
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
