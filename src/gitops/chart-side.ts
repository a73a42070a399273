// A chart folder as one side of a comparison.
import type { Chart } from '../model/chart';
import type { ChartSide } from '../model/request';
import { type ValuesLayer, mergeValues } from '../model/values';
import type { Sources } from '../sources/cache';
import { exists } from '../sources/files';
import { writeChart } from '../sources/helm/chart-files';
import { remoteDependencies, withDependencies } from '../sources/helm/dependencies';
import { pathIn } from '../sources/tree';
import { type JsonObject, objectsIn } from '../util/json';
import { chartFileText, withFiles } from '../yaml/chart-values';
import { parseMap } from '../yaml/documents';
import { formatJsonAsYaml } from '../yaml/format';
import type { Folder } from './artifact';
import { asInputs, readValuesFile } from './values-files';

/** One dependency at another version. */
export interface Bump {
  readonly dependency: string;
  readonly version: string;
}

export interface ChartOptions {
  readonly sources: Sources;
  readonly bump?: Bump;
  /** Leaves values.yaml whole, for a render that is applied. Helm treats a null in defaults and one in values differently. */
  readonly asWritten?: boolean;
  /** The values that take the place of the chart's values.yaml. */
  readonly defaults?: readonly ValuesLayer[];
}

/** A chart that is ready to render: with the dependencies that `helm dependency build` would bring. */
export async function chartSide(folder: Folder, options: ChartOptions): Promise<ChartSide> {
  return { ...(await completeSide(folder, options)), offline: options.sources.options.offline };
}

async function completeSide(folder: Folder, options: ChartOptions): Promise<ChartSide> {
  if (folder.packaged)
    return { kind: 'chart', path: folder.path, defaults: options.defaults && merged(options.defaults) };
  const { sources, bump } = options;
  const complete = await withDependencies(folder, {
    fetch: async (dependency) => (await sources.chart(dependency)).root,
    versionOf: ({ key, chart }) => (bump?.dependency === key ? bump.version : chart.version),
  });
  const chart = withDependencyVersion(complete, bump);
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

/** The chart with the bump written into its list of dependencies, since Helm matches a subchart to its entry by version. */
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
