// The charts in a kustomization's `helmCharts`.
import { join } from 'node:path';
import { locationIn, textOf } from '../declarations/fields';
import type { ChartSide } from '../model/request';
import type { Resource } from '../model/resource';
import type { ValuesLayer } from '../model/values';
import type { Sources } from '../sources/cache';
import { isChartFolder } from '../sources/helm/chart-files';
import { buildStage } from '../sources/kustomize';
import { stageDigest } from '../sources/kustomize/run';
import { type ChartEntry, type Stage, stagedText } from '../sources/kustomize/stage';
import { existingPathIn, pathIn } from '../sources/tree';
import { CheckError, attempt } from '../util/errors';
import { asObject, stringsIn } from '../util/json';
import { type Location, originBelow } from '../util/location';
import { lazy } from '../util/memoize';
import { type Artifact, type Folder, chartArtifact, localArtifact } from './artifact';
import { type ChartOptions, chartSide } from './chart-side';
import type { DeployableContent } from './deployable';
import { folderDigest, renderedContent } from './deployable-content';
import { type Staged, filesOf } from './kustomize';
import { buildWithRendered } from './post-render';
import { type RenderSettings, renderObjects } from './render';
import { asInputs, readValuesFile } from './values-files';

export interface ChartsContext extends Pick<ChartOptions, 'sources' | 'asWritten'> {
  /** The cluster that the charts are rendered for, where it is known. */
  readonly cluster?: Omit<RenderSettings, 'releaseName' | 'namespace'>;
  /** For a chart that names none. */
  readonly namespace: string;
}

/** One entry of a kustomization's `helmCharts`, as a release of its own. */
export interface KustomizedChart {
  readonly name: string;
  readonly releaseName: string;
  readonly namespace: string;
  readonly content: DeployableContent;
}

/** Builds a stage that may have charts. They are rendered here, since Kustomize would run whichever program the repo names. */
export async function buildWithCharts(stage: Stage, context: ChartsContext): Promise<Resource[]> {
  if (stage.charts.length === 0) return buildStage(stage);
  return (await buildWithRendered(stage, await renderAll(stage.charts, context))).map(({ resource }) => resource);
}

/** Each chart with what the kustomization does to it. The first also brings the objects that come from no chart. */
export function kustomizedCharts({ stage, missing }: Staged, context: ChartsContext): KustomizedChart[] {
  return stage.charts.map((entry, index) => {
    const others = lazy(() => renderAll(stage.charts.toSpliced(index, 1), context));
    const postRender = async (rendered: readonly Resource[]): Promise<Resource[]> => {
      const built = await buildWithRendered(stage, new Map([...(await others()), [entry.slot, rendered]]));
      return built.filter(({ slot }) => slot === entry.slot || (!slot && index === 0)).map(({ resource }) => resource);
    };
    const content = renderedContent({
      artifact: artifactOf(entry, context.sources),
      sources: context.sources,
      settings() {
        const layers = attempt(() => valuesOf(entry));
        const given = layers instanceof CheckError ? folderDigest(entry.folder) : layers.map(({ values }) => values);
        return [stageDigest(stage), missing.map(({ what }) => what), entry.value, given];
      },
      render: async (folder, bump) => ({ ...(await sideOf(entry, folder, { ...context, bump })), postRender }),
    });
    const name = textOf(entry.value.releaseName) ?? textOf(entry.value.name) ?? '';
    return {
      name,
      ...releaseOf(entry, context),
      content: {
        ...content,
        missing,
        files: [...filesOf(stage), ...(content.files ?? [])],
        mentions: (word) =>
          [...stage.files.keys()].some((path) => stagedText(stage, path).includes(word)) ||
          content.mentions?.(word) === true,
      },
    };
  });
}

function releaseOf(
  { value, kustomization }: ChartEntry,
  context: ChartsContext,
): { releaseName: string; namespace: string } {
  return {
    releaseName: textOf(value.releaseName) ?? 'release-name',
    namespace: textOf(value.namespace) ?? textOf(kustomization.namespace) ?? context.namespace,
  };
}

/** Where an entry's chart is: its copy in `chartHome`, else its repository. */
function artifactOf({ value, origin, folder, kustomization }: ChartEntry, sources: Sources): Artifact {
  const [name = '', version, repository] = [value.name, value.version, value.repo].map(textOf);
  const location = (): Location => locationIn(origin, ['version']);
  const home = textOf(asObject(kustomization.helmGlobals).chartHome) ?? 'charts';
  const path = join(home, version && repository ? `${name}-${version}` : '', name);
  if (!repository || isChartFolder(pathIn(folder.tree, folder.path, path)))
    return localArtifact(folder, path, location);
  return chartArtifact(sources, { repository, name, version: version ?? '*' }, location);
}

/** An entry's values, weakest first. `valuesMerge` decides between `valuesFile` and `valuesInline`; `additionalValuesFiles` beat both. */
function valuesOf({ value, origin, folder: { tree, path } }: ChartEntry): ValuesLayer[] {
  const read = (file: string): ValuesLayer[] =>
    readValuesFile({ tree, path: existingPathIn(tree, path, file, locationIn(origin)) });
  const file = stringsIn([value.valuesFile ?? null]).flatMap(read);
  const inline = value.valuesInline
    ? [{ values: asObject(value.valuesInline), origin: originBelow(origin, ['valuesInline']) }]
    : [];
  const isReplaced = value.valuesMerge === 'replace' && inline.length > 0;
  const first = value.valuesMerge === 'merge' ? [...inline, ...file] : [...(isReplaced ? [] : file), ...inline];
  return [...first, ...stringsIn(value.additionalValuesFiles).flatMap(read)];
}

async function sideOf(entry: ChartEntry, folder: Folder, options: ChartOptions): Promise<ChartSide> {
  const { includeCRDs, skipHooks, skipTests } = entry.value;
  const side = await chartSide(folder, options);
  return {
    ...side,
    values: [...(side.values ?? []), ...asInputs(valuesOf(entry))],
    skipCrds: includeCRDs !== true,
    helmFlags: [...(skipHooks === true ? ['--no-hooks'] : []), ...(skipTests === true ? ['--skip-tests'] : [])],
  };
}

async function renderAll(entries: readonly ChartEntry[], context: ChartsContext): Promise<Map<string, Resource[]>> {
  const rendered = entries.map(async (entry): Promise<[string, Resource[]]> => {
    const side = await sideOf(entry, await artifactOf(entry, context.sources).open(), context);
    return [entry.slot, await renderObjects(side, { ...releaseOf(entry, context), ...context.cluster })];
  });
  return new Map(await Promise.all(rendered));
}
