import type { FluxBehaviour } from '../../declarations/behaviour';
import { originAt } from '../../declarations/fields';
import { type ReleaseNames, type ValuesReference, readHelmRelease } from '../../declarations/flux/helm-release';
import type { ReleaseChart } from '../../declarations/flux/release-chart';
import type { ChartSide } from '../../model/request';
import type { Resource } from '../../model/resource';
import type { ValuesLayer } from '../../model/values';
import { exists } from '../../sources/files';
import { existingPathIn, pathIn } from '../../sources/tree';
import type { Json } from '../../util/json';
import type { Folder } from '../artifact';
import { type ChartOptions, chartSide } from '../chart-side';
import type { Action } from '../deployable';
import { folderDigest } from '../deployable-content';
import { kustomizeRendered } from '../post-render';
import { type UnresolvedInputs, joinUnresolved, unresolvedIn } from '../unresolved-inputs';
import { asInputs, readValuesFile } from '../values-files';
import { withMetadata } from './kustomization';
import { type Lookup, lookUpChart } from './lookup';
import { readReleaseValues } from './values';

/** A HelmRelease with all that it refers to looked up. */
export interface ResolvedRelease extends ReleaseNames {
  readonly chart: ReleaseChart;
  readonly unresolved: UnresolvedInputs;
  /** The entries of `valuesFrom` whose object is needed, and was not found. */
  readonly absent: readonly ValuesReference[];
  /** Equal for two that render the same chart alike. */
  readonly inputs: Json;
  /** What to render, given the chart's folder. */
  side(folder: Folder, options: SideOptions): Promise<ChartSide>;
}

export interface SideOptions extends Omit<ChartOptions, 'defaults'> {
  readonly flux: FluxBehaviour;
  readonly action?: Action;
  /** The digest of the chart's artifact, in hex. By default a digest of its files stands in. */
  readonly digest?: string;
}

export async function resolveRelease(resource: Resource, lookup: Lookup): Promise<ResolvedRelease> {
  const [chart, values] = await Promise.all([lookUpChart(resource, lookup), readReleaseValues(resource, lookup)]);
  const { names, postRenderers, postRenderStrategy, commonMetadata, install, upgrade } = readHelmRelease(resource);
  const changesOutput = postRenderers.length > 0 || Object.keys(commonMetadata).length > 0;
  const flags = [install, upgrade].map(({ crds, skipSchemaValidation }) => [crds === 'skip', skipSchemaValidation]);
  const files = [...(chart.template?.valuesFiles ?? [])];
  return {
    ...names,
    chart,
    unresolved: joinUnresolved([unresolvedIn(resource), values.unresolved, ...chart.objects.map(unresolvedIn)]),
    absent: values.absent,
    inputs: [
      values.inputs,
      [...postRenderers],
      postRenderStrategy ?? null,
      commonMetadata,
      flags,
      files,
      hasDigest(chart),
    ],
    async side(folder, { flux, action, digest, ...options }) {
      const side = await chartSide(folder, { ...options, defaults: chartValuesFiles(folder, chart) });
      const actions = action ? [{ install, upgrade }[action]] : [install, upgrade];
      const tracksDigest = flux.tracksChartDigest && hasDigest(chart);
      return {
        ...side,
        values: [...(side.values ?? []), ...asInputs(await values.layers())],
        buildMetadata: tracksDigest ? (digest ?? folderDigest(folder)).slice(0, 12) : undefined,
        skipCrds: install.crds === 'skip' && (action === 'install' || upgrade.crds === 'skip'),
        helmFlags: actions.some(({ skipSchemaValidation }) => skipSchemaValidation) ? ['--skip-schema-validation'] : [],
        postRender: changesOutput ? (resources) => postRender(resource, resources) : undefined,
        postRenderStrategy: postRenderStrategy ?? (flux.postRendersHooks ? 'combined' : 'nohooks'),
      };
    },
  };
}

/** The controller appends the digest of these sources to the chart's version, so that a tag that moves is an upgrade. */
function hasDigest({ reference, template }: ReleaseChart): boolean {
  return !template && ['OCIRepository', 'ExternalArtifact'].includes(reference.kind);
}

/** `valuesFiles` replace the chart's defaults. They count from the top of the source, which for an archive is the chart. */
export function chartValuesFiles({ tree, root }: Folder, { template }: ReleaseChart): ValuesLayer[] | undefined {
  if (!template || template.valuesFiles.length === 0) return undefined;
  return template.valuesFiles
    .filter((file) => !template.ignoreMissingValuesFiles || exists(pathIn(tree, root, file)))
    .flatMap((file) => readValuesFile({ tree, path: existingPathIn(tree, root, file) }));
}

async function postRender(resource: Resource, rendered: readonly Resource[]): Promise<Resource[]> {
  const release = readHelmRelease(resource);
  let objects = rendered;
  for (const value of release.postRenderers) {
    if (objects.length > 0) objects = await kustomizeRendered(objects, { value, origin: originAt(resource) });
  }
  return objects.map((object) => withMetadata(object, release));
}
