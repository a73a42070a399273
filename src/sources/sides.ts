import { type SortedObjects, sortObjects } from '../kubernetes/engine/tracking';
import { type Chart, chartTree } from '../model/chart';
import type { Engine } from '../model/engine';
import { CheckError, expectedOnly } from '../model/errors';
import { asArray } from '../model/json';
import type { ChartSide, Side, StoredSide } from '../model/request';
import type { Resource } from '../model/resource';
import { withFiles } from '../yaml/chart-values';
import { formatJsonAsYaml } from '../yaml/format';
import { parseRendered } from '../yaml/rendered';
import { decodeText } from '../yaml/text';
import { loadChart } from './helm/chart-files';
import type { Renderer, RendererInput } from './helm/renderer';
import { resolveValues } from './helm/user-values';

/** A side's chart and values, read but not rendered. */
export type SideChart = Omit<RendererInput, 'settings' | 'revision'>;

export interface SideObjects extends SortedObjects {
  /** Helm's output, when a chart was rendered. */
  readonly output?: string;
  /** Why the chart does not render; there are no objects then. */
  readonly failure?: string;
}

export const NO_OBJECTS: SideObjects = { resources: [], hooks: [], crds: [] };

export async function readSideChart(side: Side | undefined): Promise<SideChart | undefined> {
  if (side?.kind === 'stored') return readStoredChart(side);
  if (side?.kind !== 'chart') return undefined;
  const chart = loadChart(side.path, side.boundary);
  const common = { values: await resolveValues(side.values), flags: side.helmFlags };
  if (!side.defaults) return { ...common, chart, path: side.path };
  return { ...common, chart: withFiles(chart, { 'values.yaml': formatJsonAsYaml(side.defaults) }) };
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

export async function objectsOfSide(
  side: Side | undefined,
  renderer: Renderer | undefined,
  engine: Engine,
): Promise<SideObjects> {
  if (side?.kind === 'manifests') return sortObjects(side.resources, engine, false);
  if (!side || !renderer) return NO_OBJECTS;
  if (side.kind === 'chart') return renderedObjects(side, renderer, engine);
  const { manifest, hooks } = side.release;
  return {
    resources: parseRendered(manifest),
    hooks: hooks.flatMap((hook) => parseRendered(`# Source: ${hook.path}\n${hook.manifest}`)),
    crds: crdsFolderOf(renderer.chart),
  };
}

async function renderedObjects(side: ChartSide, renderer: Renderer, engine: Engine): Promise<SideObjects> {
  // A post-renderer drops the comments that tell crds/ from templates, so crds/ is then read from the chart.
  const postRendered = side.helmFlags?.some((flag) => flag.startsWith('--post-renderer'));
  const { output, failure } = await renderer.render({ flags: side.skipCrds || postRendered ? [] : ['--include-crds'] });
  if (output === undefined) return { ...NO_OBJECTS, failure };

  const parsed = await Promise.resolve(output).then(parseRendered).catch(expectedOnly);
  if (parsed instanceof CheckError) return { ...NO_OBJECTS, failure: parsed.message };
  const rendered = postRendered && !side.skipCrds ? [...crdsFolderOf(renderer.chart), ...parsed] : parsed;
  const sorted = sortObjects(rendered, engine, true);
  const alongside = sortObjects(side.alongside ?? [], engine, false);
  const resources = side.postRender ? await side.postRender(sorted.resources) : sorted.resources;
  return {
    output,
    resources: [...resources, ...alongside.resources],
    hooks: [...sorted.hooks, ...alongside.hooks],
    crds: sorted.crds,
  };
}

function crdsFolderOf(top: Chart): Resource[] {
  return [...chartTree(top)].flatMap((chart) =>
    [...chart.files]
      .filter(([path]) => /^crds\/.*\.(?:ya?ml|json)$/i.test(path))
      .flatMap(([path, bytes]) => {
        const source = chart === top ? `${top.name}/${path}` : `${top.name}/charts/${chart.name}/${path}`;
        return parseRendered(`# Source: ${source}\n${decodeText(bytes)}`);
      }),
  );
}
