import { createHash } from 'node:crypto';
import { originAt, specOf, textOf } from '../../declarations/fields';
import { type Lookup, namespaceOf } from '../../declarations/flux/references';
import { type Engine, engineOf } from '../../model/engine';
import type { ChartSide } from '../../model/request';
import type { Resource } from '../../model/resource';
import type { ValuesLayer } from '../../model/values';
import { exists } from '../../sources/files';
import { existingPathIn, pathIn } from '../../sources/tree';
import { type Json, type JsonObject, asArray, asObject, asString, objectsIn, stringsIn } from '../../util/json';
import { valueAt } from '../../util/path';
import type { Folder } from '../artifact';
import { type ChartOptions, chartSide } from '../chart';
import { inlinePatches } from '../kustomize';
import { kustomizeRendered } from '../post-render';
import { type UnresolvedInputs, joinUnresolved, unresolvedIn } from '../unresolved-inputs';
import { asInputs, readValuesFile } from '../values-files';
import { type ReleaseChart, readReleaseChart } from './chart-source';
import { ownerLabels, withMetadata } from './kustomization';
import { readReleaseValues } from './values';

export interface ReleaseNames {
  readonly releaseName: string;
  readonly namespace: string;
  /** Where Helm's release records are kept. */
  readonly storageNamespace: string;
}

/** A HelmRelease in Helm's terms. */
export interface FluxRelease extends ReleaseNames {
  readonly chart: ReleaseChart;
  readonly engine: Engine;
  readonly unresolved: UnresolvedInputs;
  /** Equal for two that render the same chart alike. */
  readonly inputs: Json;
  /** What to render, given the chart's folder. */
  side(folder: Folder, options: Omit<ChartOptions, 'defaults'>): Promise<ChartSide>;
}

const LONGEST_NAME = 53;
const CRD_POLICIES: Record<string, Engine['crds']> = { Skip: 'skip', CreateReplace: 'update' };

export function releaseNames(release: Resource): ReleaseNames {
  const spec = specOf(release);
  const target = textOf(spec.targetNamespace);
  const name = textOf(spec.releaseName) ?? (target ? `${target}-${release.name}` : release.name);
  const shortened = (): string =>
    `${name.slice(0, 40)}-${createHash('sha256').update(name).digest('hex').slice(0, 12)}`;
  return {
    releaseName: name.length > LONGEST_NAME ? shortened() : name,
    namespace: target ?? namespaceOf(release),
    storageNamespace: textOf(spec.storageNamespace) ?? namespaceOf(release),
  };
}

export function releaseEngine(release: Resource): Engine {
  const install = asObject(specOf(release).install);
  const upgrade = asObject(specOf(release).upgrade);
  const wasServerSide = install.serverSideApply !== false;
  const serverSide = upgrade.serverSideApply === 'enabled' || (upgrade.serverSideApply !== 'disabled' && wasServerSide);
  const policy = asString(upgrade.crds) ?? '';
  return engineOf('flux', {
    serverSide,
    wasServerSide,
    replace: upgrade.force === true && !serverSide,
    takeOwnership: upgrade.disableTakeOwnership !== true,
    crds: Object.hasOwn(CRD_POLICIES, policy) ? CRD_POLICIES[policy] : serverSide ? 'create-maybe-update' : 'create',
  });
}

export async function readHelmRelease(release: Resource, lookup: Lookup): Promise<FluxRelease> {
  const [chart, values] = await Promise.all([readReleaseChart(release, lookup), readReleaseValues(release, lookup)]);
  const { postRenderers = [], commonMetadata = {}, install, upgrade } = specOf(release);
  const skipCrds =
    asObject(upgrade).crds === 'Skip' && (asObject(install).crds === 'Skip' || asObject(install).skipCRDs === true);
  const helmFlags = asObject(upgrade).disableSchemaValidation === true ? ['--skip-schema-validation'] : [];
  const changesOutput = asArray(postRenderers).length > 0 || Object.keys(asObject(commonMetadata)).length > 0;
  return {
    ...releaseNames(release),
    chart,
    engine: releaseEngine(release),
    unresolved: joinUnresolved([unresolvedIn(release), values.unresolved, ...chart.objects.map(unresolvedIn)]),
    inputs: [values.inputs, postRenderers, commonMetadata, skipCrds, helmFlags, stringsIn(chart.spec.valuesFiles)],
    async side(folder, options) {
      const side = await chartSide(folder, { ...options, defaults: chartValuesFiles(folder, chart.spec) });
      return {
        ...side,
        values: [...(side.values ?? []), ...asInputs(await values.layers())],
        skipCrds,
        helmFlags,
        postRender: changesOutput ? (resources) => postRender(release, resources) : undefined,
      };
    },
  };
}

/** `valuesFiles` replace the chart's defaults. They count from the top of the source, which for an archive is the chart. */
export function chartValuesFiles({ tree, root }: Folder, spec: JsonObject): ValuesLayer[] | undefined {
  const files = [...stringsIn([spec.valuesFile ?? null]), ...stringsIn(spec.valuesFiles)];
  if (files.length === 0) return undefined;
  return files
    .filter((file) => spec.ignoreMissingValuesFiles !== true || exists(pathIn(tree, root, file)))
    .flatMap((file) => readValuesFile({ tree, path: existingPathIn(tree, root, file) }));
}

async function postRender(release: Resource, rendered: readonly Resource[]): Promise<Resource[]> {
  const spec = specOf(release);
  let resources = rendered;
  for (const renderer of objectsIn(spec.postRenderers)) {
    if (resources.length === 0) break;
    const value = {
      patches: patchesOf(asObject(renderer.kustomize)),
      images: objectsIn(valueAt(renderer, 'kustomize.images')),
    };
    resources = await kustomizeRendered(resources, { value, origin: originAt(release) });
  }
  const owner = ownerLabels('helm.toolkit.fluxcd.io', release);
  return resources.map((resource) => withMetadata(resource, asObject(spec.commonMetadata), owner));
}

/** The beta APIs had two more lists of patches. */
function patchesOf({ patches, patchesStrategicMerge, patchesJson6902 }: JsonObject): JsonObject[] {
  return [
    ...inlinePatches(patches),
    ...objectsIn(patchesStrategicMerge).map((patch) => ({ patch: JSON.stringify(patch) })),
    ...objectsIn(patchesJson6902).map(({ patch, target }) => ({ patch: JSON.stringify(patch), target })),
  ];
}
