import { join } from 'node:path';
import { checkUpgrade } from '../check/upgrade';
import type { Unit } from '../gitops/deployable';
import type { RenderSettings } from '../gitops/render';
import { joinDoubts } from '../gitops/unresolved-inputs';
import type { Finding, NotChecked } from '../model/finding';
import { type Results, joinResults } from '../model/report';
import type { CheckRequest } from '../model/request';
import { isCrd } from '../model/resource';
import { nameIn } from '../sources/tree';
import { unique } from '../util/collections';
import { waiversOnPin } from '../verdict/waiver-annotations';
import { carryOver } from './carried-over';
import type { Surroundings } from './cluster-manifests';
import type { AuditOptions } from './job';
import { explained, withoutDoubtful, withoutSecrets } from './unknowns';

export interface Comparison extends Pick<CheckRequest, 'target' | 'old' | 'new'> {
  /** The unit as it is to be. */
  readonly unit: Unit;
  /** The unit as it is deployed; absent when there is none. */
  readonly deployed?: Unit;
}

export interface Comparing extends AuditOptions {
  readonly surroundings: Surroundings;
}

/** Sends one unit through the pipeline, and keeps what the repo does not show from deciding the verdict. */
export async function compare(comparison: Comparison, options: Comparing): Promise<Results> {
  const { unit, deployed, target } = comparison;
  const secrets = options.surroundings.secretsAround(unit);
  const doubts = joinDoubts([deployed?.payload.doubts ?? {}, unit.payload.doubts ?? {}, { secrets }]);
  const check = async (): Promise<Results> => {
    const request = await requestOf(comparison, options);
    return withoutDoubtful(await checkAmongCharts(request, unit, options.surroundings), request, doubts);
  };
  const results = await check().catch((error: unknown) => {
    throw explained(error, doubts);
  });
  const repos = {
    notChecked: [...doubts.unknown, ...gapsOf(comparison)].map((gap) => ({ ...gap, target })),
    waivers: unit.declaration && waiversOnPin(unit.declaration, target),
  };
  const findings = results.findings.map((finding) => inRepo(finding, unit));
  return withoutSecrets(doubts, joinResults([{ ...results, findings }, repos]));
}

async function requestOf(comparison: Comparison, options: Comparing): Promise<CheckRequest> {
  const { unit, deployed = unit, target } = comparison;
  const { helmRelease, wasServerSide, serverSide } = deployed.engine;
  return {
    target,
    ...(await carryOver(comparison, deployed, unit)),
    ...renderSettings(unit, options),
    engine: { ...unit.engine, wasServerSide: helmRelease ? wasServerSide : serverSide },
    noHooks: comparison.old && unit.upgrade?.noHooks,
    objects: [...options.surroundings.around(unit), ...(options.objects ?? [])],
    knowledge: options.knowledge,
  };
}

export function renderSettings(unit: Unit, options: AuditOptions): RenderSettings & Pick<Unit, 'engine'> {
  const { releaseName, namespace, engine, kubeVersion, apiVersions = [] } = unit;
  return {
    releaseName,
    namespace,
    engine,
    kubeVersion: options.kubeVersion ?? kubeVersion,
    apiVersions: [...(options.apiVersions ?? []), ...apiVersions],
  };
}

/** The repo's own charts hold custom resources too. Rendering those pays only once a CRD is seen to change. */
async function checkAmongCharts(request: CheckRequest, unit: Unit, surroundings: Surroundings): Promise<Results> {
  const results = await checkUpgrade(request);
  const crds = results.findings.flatMap(({ resource }) => (resource && isCrd(resource) ? resource.name : []));
  const groups = unique(crds.map((name) => name.slice(name.indexOf('.') + 1)));
  const { objects, notChecked } = await surroundings.renderedAround(unit, groups);
  return joinResults([
    objects.length > 0
      ? await checkUpgrade({ ...request, objects: [...(request.objects ?? []), ...objects] })
      : results,
    { notChecked: notChecked.map((gap) => ({ ...gap, target: request.target })) },
  ]);
}

/** A part that the deployed unit lacks as well is no part of the change, and does not hold it up. */
function gapsOf({ unit, deployed }: Comparison): NotChecked[] {
  const [before = [], after = []] = [deployed?.payload.missing, unit.payload.missing];
  const isIn = (gaps: readonly NotChecked[], { what }: NotChecked): boolean => gaps.some((gap) => gap.what === what);
  return [
    ...after.map((gap) => (isIn(before, gap) ? gap : { ...gap, blocking: true })),
    ...before.filter((gap) => !isIn(after, gap)).map(({ what, why }) => ({ what, why })),
  ];
}

/** A template of a chart in the repo is named by its path in the repo. */
export function inRepo(finding: Finding, { payload: { chart } }: Unit): Finding {
  const { location } = finding;
  if (!chart || !location || location.line || !/^(?:templates|crds)\//.test(location.file)) return finding;
  return { ...finding, location: { file: nameIn(chart.folder.tree, join(chart.folder.path, location.file)) } };
}
