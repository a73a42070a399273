import { join } from 'node:path';
import { checkUpgrade } from '../check/upgrade';
import type { Deployable } from '../gitops/deployable';
import type { RenderSettings } from '../gitops/render';
import { joinUnresolved } from '../gitops/unresolved-inputs';
import type { Finding, NotChecked } from '../model/finding';
import { secretsOf } from '../model/known-secrets';
import { type Results, joinResults } from '../model/report';
import type { CheckRequest } from '../model/request';
import { isCrd } from '../model/resource';
import { nameIn } from '../sources/tree';
import { unique } from '../util/collections';
import { waiversOnPin } from '../verdict/waiver-annotations';
import { carryOver } from './carried-over';
import type { ClusterManifests } from './cluster-manifests';
import type { AuditOptions } from './job';
import { explained, withoutUncertain } from './unresolved';

export interface Comparison extends Pick<CheckRequest, 'target' | 'old' | 'new'> {
  /** The deployable as it is to be. */
  readonly deployable: Deployable;
  /** The deployable as it is deployed; absent when there is none. */
  readonly deployed?: Deployable;
}

export interface Comparing extends AuditOptions {
  readonly manifests: ClusterManifests;
}

/** Sends one deployable through the pipeline, and keeps what the repo does not show from deciding the verdict. */
export async function compare(comparison: Comparison, options: Comparing): Promise<Results> {
  const { deployable, deployed, target } = comparison;
  const secrets = options.manifests.secretsAround(deployable);
  const unresolved = joinUnresolved([
    deployed?.content.unresolved ?? {},
    deployable.content.unresolved ?? {},
    { secrets },
  ]);
  const check = async (): Promise<Results> => {
    const request = await requestOf(comparison, options);
    return withoutUncertain(await checkAmongCharts(request, deployable, options.manifests), request, unresolved);
  };
  const results = await check().catch((error: unknown) => {
    throw explained(error, unresolved);
  });
  const repos = {
    notChecked: [...unresolved.unknown, ...gapsOf(comparison)].map((gap) => ({ ...gap, target })),
    waivers: deployable.declaration && waiversOnPin(deployable.declaration, target),
    secrets: [secretsOf({ fromSecrets: unresolved.secrets }, target)],
  };
  const findings = results.findings.map((finding) => inRepo(finding, deployable));
  return joinResults([{ ...results, findings }, repos]);
}

async function requestOf(comparison: Comparison, options: Comparing): Promise<CheckRequest> {
  const { deployable, deployed = deployable, target } = comparison;
  const { helmRelease, wasServerSide, serverSide } = deployed.engine;
  return {
    target,
    ...(await carryOver(comparison, deployed, deployable)),
    ...renderSettings(deployable, options),
    engine: { ...deployable.engine, wasServerSide: helmRelease ? wasServerSide : serverSide },
    noHooks: comparison.old && deployable.upgrade?.noHooks,
    objects: [...options.manifests.around(deployable), ...(options.objects ?? [])],
    knowledge: options.knowledge,
  };
}

export function renderSettings(
  deployable: Deployable,
  options: AuditOptions,
): RenderSettings & Pick<Deployable, 'engine'> {
  const { releaseName, namespace, engine, kubeVersion, apiVersions = [] } = deployable;
  return {
    releaseName,
    namespace,
    engine,
    kubeVersion: options.kubeVersion ?? kubeVersion,
    apiVersions: [...(options.apiVersions ?? []), ...apiVersions],
  };
}

/** The repo's own charts hold custom resources too. Rendering those pays only once a CRD is seen to change. */
async function checkAmongCharts(
  request: CheckRequest,
  deployable: Deployable,
  manifests: ClusterManifests,
): Promise<Results> {
  const results = await checkUpgrade(request);
  const crds = results.findings.flatMap(({ resource }) => (resource && isCrd(resource) ? resource.name : []));
  const groups = unique(crds.map((name) => name.slice(name.indexOf('.') + 1)));
  const { objects, notChecked } = await manifests.renderedAround(deployable, groups);
  return joinResults([
    objects.length > 0
      ? await checkUpgrade({ ...request, objects: [...(request.objects ?? []), ...objects] })
      : results,
    { notChecked: notChecked.map((gap) => ({ ...gap, target: request.target })) },
  ]);
}

/** A part that the deployed deployable lacks as well is no part of the change, and does not hold it up. */
function gapsOf({ deployable, deployed }: Comparison): NotChecked[] {
  const [before = [], after = []] = [deployed?.content.missing, deployable.content.missing];
  const isIn = (gaps: readonly NotChecked[], { what }: NotChecked): boolean => gaps.some((gap) => gap.what === what);
  return [
    ...after.map((gap) => (isIn(before, gap) ? gap : { ...gap, limit: undefined })),
    ...before.filter((gap) => !isIn(after, gap)).map((gap): NotChecked => ({ ...gap, limit: 'unchanged' })),
  ];
}

/** A template of a chart in the repo is named by its path in the repo. */
export function inRepo(finding: Finding, { content: { chart } }: Deployable): Finding {
  const { location } = finding;
  if (!chart || !location || location.line || !/^(?:templates|crds)\//.test(location.file)) return finding;
  return { ...finding, location: { file: nameIn(chart.folder.tree, join(chart.folder.path, location.file)) } };
}
