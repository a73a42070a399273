import { setImmediate } from 'node:timers/promises';
import { type SortedObjects, sortObjects } from '../kubernetes/engine/tracking';
import type { Chart } from '../model/chart';
import { traitsOf } from '../model/chart-traits';
import type { Engine } from '../model/engine';
import type { NotChecked } from '../model/finding';
import type { ChartSide, Side, StoredSide } from '../model/request';
import { type Resource, sameText } from '../model/resource';
import { loadChart } from '../sources/helm/chart-files';
import type { Renderer, RendererInput } from '../sources/helm/renderer';
import { resolveValues } from '../sources/helm/user-values';
import { CheckError, expectedOnly } from '../util/errors';
import { asArray } from '../util/json';
import { memoize } from '../util/memoize';
import { parseVersion } from '../util/version-range';
import { confineSchemas } from '../values/schema-references';
import { withFiles } from '../yaml/chart-values';
import { crdsFolderOf } from '../yaml/crds-folder';
import { formatJsonAsYaml } from '../yaml/format';
import { parseRendered } from '../yaml/rendered';

/** A side's chart and values, read but not rendered. */
export interface SideChart extends Omit<RendererInput, 'settings' | 'revision'> {
  /** The parts of its schemas that Helm is not allowed to load. */
  readonly notChecked?: readonly NotChecked[];
}

export interface SideObjects extends SortedObjects {
  /** Helm's output, when a chart was rendered now or for the stored release. */
  readonly output?: string;
  /** Why the chart does not render; there are no objects then. */
  readonly failure?: string;
}

const NO_OBJECTS: SideObjects = { resources: [], hooks: [], crds: [] };

const chartOf = memoize(({ path, boundary }: ChartSide) => loadChart(path, boundary));

/** Does the reading that comes before a side's render, for a caller that is waiting on a program anyway. */
export async function readAhead(side: Side): Promise<Side> {
  await setImmediate();
  if (side.kind === 'chart') traitsOf(chartOf(side));
  return side;
}

export async function readSideChart(side: Side | undefined): Promise<SideChart | undefined> {
  if (!side || side.kind === 'manifests') return undefined;
  const read = side.kind === 'stored' ? await readStoredChart(side) : await readGivenChart(side);
  if (read.flags?.some((flag) => /^--skip-schema-validation(?:=true)?$/.test(flag))) return read;
  const { chart, notChecked } = confineSchemas(read.chart, side.kind === 'chart' && side.offline === true);
  return chart === read.chart ? read : { ...read, chart, path: undefined, notChecked };
}

async function readGivenChart(side: ChartSide): Promise<SideChart> {
  const chart = chartOf(side);
  const common = { values: await resolveValues(side.values), flags: side.helmFlags };
  const { defaults, buildMetadata } = side;
  if (!defaults && !buildMetadata) return { ...common, chart, path: side.path };
  const versioned = buildMetadata ? withBuildMetadata(chart, buildMetadata) : chart;
  return { ...common, chart: withFiles(versioned, defaults ? { 'values.yaml': formatJsonAsYaml(defaults) } : {}) };
}

/** Only the templates see the longer version. The report and the registry go by the published one. */
function withBuildMetadata(chart: Chart, buildMetadata: string): Chart {
  const version = `${parseVersion(chart.version)?.version ?? chart.version}+${buildMetadata}`;
  const metadata = { ...chart.metadata, version, appVersion: chart.appVersion };
  return { ...withFiles(chart, { 'Chart.yaml': formatJsonAsYaml(metadata) }), metadata };
}

async function readStoredChart({ release, chartPath }: StoredSide): Promise<SideChart> {
  const values = await resolveValues([{ kind: 'inline', values: release.config }]);
  const stored = release.chart;
  if (!chartPath) return { chart: stored, values, lacksSubcharts: asArray(stored.metadata.dependencies).length > 0 };
  const chart = loadChart(chartPath);
  if (chart.name !== stored.name || chart.version !== stored.version) {
    throw new CheckError(
      `--old-chart is ${chart.name} ${chart.version}, but ${stored.name} ${stored.version} is deployed`,
    );
  }
  return { chart, values, path: chartPath };
}

export const crdsInFolder = memoize(({ chart, values }: Renderer): Resource[] => crdsFolderOf(chart, values.merged));

/** The rules will read each CRD that changed. Parsing those can take as long as a render, so it is done during one. */
export async function parseChangedCrds(old: Renderer, next: Renderer): Promise<void> {
  await setImmediate();
  try {
    const [before, after] = [crdsInFolder(old), crdsInFolder(next)];
    for (const crd of after) {
      const former = before.find(({ name }) => name === crd.name);
      if (!former || !sameText(former, crd)) void [former?.body, crd.body];
    }
  } catch {
    // Whoever needs the broken file meets the error again.
  }
}

export async function objectsOfSide(
  side: Side | undefined,
  renderer: Renderer | undefined,
  engine: Engine,
): Promise<SideObjects> {
  if (side?.kind === 'manifests') return sortObjects(side.resources, engine);
  if (!side || !renderer) return NO_OBJECTS;
  if (side.kind === 'chart') return renderedObjects(side, renderer, engine);
  const { manifest, hooks } = side.release;
  const hookTexts = hooks.map((hook) => `# Source: ${hook.path}\n${hook.manifest}`);
  return {
    output: [manifest, ...hookTexts].join('\n---\n'),
    resources: parseRendered(manifest),
    hooks: hookTexts.flatMap(parseRendered),
    crds: crdsInFolder(renderer),
  };
}

async function renderedObjects(side: ChartSide, renderer: Renderer, engine: Engine): Promise<SideObjects> {
  // Argo CD renders crds/ with the rest and tracks it alike. Helm keeps it apart.
  const rendering = renderer.render({ flags: side.skipCrds || engine.helmRelease ? [] : ['--include-crds'] });
  const readCrds = (): Resource[] => (side.skipCrds || !engine.helmRelease ? [] : crdsInFolder(renderer));
  const [{ output, failure }, crds] = await Promise.all([rendering, setImmediate().then(readCrds)]);
  if (output === undefined) return { ...NO_OBJECTS, failure };

  const parsed = await Promise.resolve(output).then(parseRendered).catch(expectedOnly);
  if (parsed instanceof CheckError) return { ...NO_OBJECTS, failure: parsed.message };
  const own = await postRendered(sortObjects(parsed, engine), side, engine);
  const parts = [sortObjects(side.ahead ?? [], engine), own, sortObjects(side.alongside ?? [], engine)];
  return {
    output,
    resources: parts.flatMap(({ resources }) => resources),
    hooks: parts.flatMap(({ hooks }) => hooks),
    crds,
  };
}

async function postRendered(objects: SortedObjects, side: ChartSide, engine: Engine): Promise<SortedObjects> {
  const { postRender, postRenderStrategy = 'nohooks' } = side;
  const { resources, hooks } = objects;
  if (!postRender) return objects;
  if (postRenderStrategy === 'combined') return sortObjects(await postRender([...resources, ...hooks]), engine);
  return {
    ...objects,
    resources: await postRender(resources),
    hooks: postRenderStrategy === 'separate' ? await postRender(hooks) : hooks,
  };
}
