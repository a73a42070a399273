import { join } from 'node:path';
import type { AppIdentity } from '../../declarations/argocd/environment';
import { helmOptions, helmSettings } from '../../declarations/argocd/helm';
import { PLUGIN_NAME, readPluginSettings } from '../../declarations/argocd/plugin';
import { type ArgoSource, toolsNamedBy } from '../../declarations/argocd/source';
import { locationIn, textOf } from '../../declarations/fields';
import type { ChartSide, Side } from '../../model/request';
import type { Resource } from '../../model/resource';
import { mergeValues } from '../../model/values';
import { exists, readText } from '../../sources/files';
import { isChartFolder } from '../../sources/helm/chart-files';
import { isKustomization } from '../../sources/kustomize';
import { nameIn, pathIn } from '../../sources/tree';
import { FetchFailed, NotGiven } from '../../util/errors';
import { asObject, isObject } from '../../util/json';
import { parseMap } from '../../yaml/documents';
import type { Folder } from '../artifact';
import { type ChartOptions, chartSide } from '../chart-side';
import { type ChartsContext, buildWithCharts } from '../kustomize-charts';
import { readDirectory } from './directory';
import { helmValues } from './helm';
import { stageSource } from './kustomize';

export interface SourceContext extends Omit<ChartOptions, 'defaults'>, Pick<ChartsContext, 'cluster'> {
  readonly app: AppIdentity;
  /** By `ref`: opens that source for a path in it. Unless `fetch` is set, one that lies elsewhere gives nothing. */
  readonly refs?: ReadonlyMap<string, (path: string, fetch: boolean) => Promise<Folder | undefined>>;
}

export type Tool = 'helm' | 'kustomize' | 'directory';

/** What renders a source: the tool that it has settings for, else the one that its files call for. */
export function toolOf(source: ArgoSource, folder: Folder): Tool {
  const { value, origin } = source;
  if (isObject(value.plugin) && value.plugin.name !== PLUGIN_NAME) {
    const plugin = textOf(value.plugin.name) ?? 'that it discovers';
    throw new NotGiven(
      `Argo CD renders it with the plugin ${plugin}, which is not run`,
      locationIn(origin, ['plugin']),
    );
  }
  const named = toolsNamedBy(source).find((tool) => tool !== 'plugin');
  if (named) return named;
  if (isKustomization(folder.path)) return folder.packaged ? 'helm' : 'kustomize';
  return isChartFolder(folder.path) ? 'helm' : 'directory';
}

/** `.argocd-source.yaml`, then `.argocd-source-APP.yaml`, override the source's settings. */
export function withOverrides(source: ArgoSource, { tree, path }: Folder, app: AppIdentity): ArgoSource {
  let { value } = source;
  for (const name of ['.argocd-source.yaml', `.argocd-source-${app.name}.yaml`]) {
    if (!exists(join(path, name))) continue;
    const { helm, kustomize, directory, plugin } = parseMap(
      readText(pathIn(tree, path, name)),
      nameIn(tree, join(path, name)),
    ).value;
    const given = Object.entries({ helm, kustomize, directory, plugin }).filter(([, block]) => block !== undefined);
    value = mergeValues(value, Object.fromEntries(given));
  }
  return { ...source, value };
}

/** What Helm is told about the release and the cluster. */
export function releaseOf(
  source: ArgoSource,
  app: AppIdentity,
): { releaseName: string; namespace: string; kubeVersion?: string; apiVersions: string[] } {
  const { namespace = app.namespace, kubeVersion, apiVersions } = helmOptions(source);
  return {
    releaseName: helmSettings(source, app).releaseName ?? app.name,
    namespace,
    kubeVersion,
    apiVersions,
  };
}

/** One source as Argo CD renders it. `folder` is its `path` in a checkout, or its unpacked chart. */
export function sourceSide(written: ArgoSource, folder: Folder, context: SourceContext): Promise<Side> {
  return mergedSourceSide(withOverrides(written, folder, context.app), folder, context);
}

/** The same, for a source that has its overrides already, as a plugin gets it. */
export async function mergedSourceSide(source: ArgoSource, folder: Folder, context: SourceContext): Promise<Side> {
  const tool = toolOf(source, folder);
  if (tool === 'helm') return helmSide(source, folder, context);
  if (tool === 'directory') return { kind: 'manifests', resources: directoryObjects(source, folder, context.app) };
  const { stage, missing } = await stageSource(source, folder, context);
  if (missing[0]) throw new FetchFailed(`${missing[0].what} cannot be read: ${missing[0].why}`);
  return {
    kind: 'manifests',
    resources: await buildWithCharts(stage, { ...context, namespace: context.app.namespace }),
  };
}

export function directoryObjects(source: ArgoSource, folder: Folder, app: AppIdentity): Resource[] {
  const { plugin, directory } = source.value;
  return readDirectory(
    folder,
    isObject(plugin) ? { recurse: readPluginSettings(source, app).recurse } : asObject(directory),
  );
}

/** A side with the objects of the sources that an Application lists before and after it. Of two copies the last wins. */
export function withOtherSources(side: Side, before: readonly Resource[], after: readonly Resource[]): Side {
  if (side.kind === 'manifests') return { ...side, resources: [...before, ...side.resources, ...after] };
  if (side.kind !== 'chart') return side;
  return { ...side, ahead: [...before, ...(side.ahead ?? [])], alongside: [...(side.alongside ?? []), ...after] };
}

async function helmSide(source: ArgoSource, folder: Folder, context: SourceContext): Promise<ChartSide> {
  const side = await chartSide(folder, context);
  return {
    ...side,
    values: [...(side.values ?? []), ...(await helmValues(source, { ...context, folder }))],
    skipCrds: helmSettings(source, context.app).skipCrds,
    helmFlags: helmOptions(source).flags,
  };
}
