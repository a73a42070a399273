import { originAt } from '../../declarations/fields';
import { type ReleaseNames, readHelmRelease } from '../../declarations/flux/helm-release';
import type { ReleaseChart } from '../../declarations/flux/release-chart';
import type { Engine } from '../../model/engine';
import type { ChartSide } from '../../model/request';
import type { Resource } from '../../model/resource';
import type { ValuesLayer } from '../../model/values';
import { exists } from '../../sources/files';
import { existingPathIn, pathIn } from '../../sources/tree';
import type { Json } from '../../util/json';
import type { Folder } from '../artifact';
import { type ChartOptions, chartSide } from '../chart';
import { kustomizeRendered } from '../post-render';
import { type UnresolvedInputs, joinUnresolved, unresolvedIn } from '../unresolved-inputs';
import { asInputs, readValuesFile } from '../values-files';
import { withMetadata } from './kustomization';
import { type Lookup, lookUpChart } from './lookup';
import { readReleaseValues } from './values';

/** A HelmRelease with all that it refers to looked up. */
export interface ResolvedRelease extends ReleaseNames {
  readonly chart: ReleaseChart;
  readonly engine: Engine;
  readonly unresolved: UnresolvedInputs;
  /** Equal for two that render the same chart alike. */
  readonly inputs: Json;
  /** What to render, given the chart's folder. */
  side(folder: Folder, options: Omit<ChartOptions, 'defaults'>): Promise<ChartSide>;
}

export async function resolveRelease(resource: Resource, lookup: Lookup): Promise<ResolvedRelease> {
  const [chart, values] = await Promise.all([lookUpChart(resource, lookup), readReleaseValues(resource, lookup)]);
  const { names, engine, postRenderers, commonMetadata, install, upgrade } = readHelmRelease(resource);
  const skipCrds = install.skipCrds && upgrade.skipCrds;
  const helmFlags = upgrade.skipSchemaValidation ? ['--skip-schema-validation'] : [];
  const changesOutput = postRenderers.length > 0 || Object.keys(commonMetadata).length > 0;
  return {
    ...names,
    chart,
    engine,
    unresolved: joinUnresolved([unresolvedIn(resource), values.unresolved, ...chart.objects.map(unresolvedIn)]),
    inputs: [
      values.inputs,
      [...postRenderers],
      commonMetadata,
      skipCrds,
      helmFlags,
      [...(chart.template?.valuesFiles ?? [])],
    ],
    async side(folder, options) {
      const side = await chartSide(folder, { ...options, defaults: chartValuesFiles(folder, chart) });
      return {
        ...side,
        values: [...(side.values ?? []), ...asInputs(await values.layers())],
        skipCrds,
        helmFlags,
        postRender: changesOutput ? (resources) => postRender(resource, resources) : undefined,
      };
    },
  };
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
