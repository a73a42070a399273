import { judgeUpgrade } from '../check/judge';
import { type GatheredUpgrade, gatherUpgrade, withObjects } from '../gather/upgrade';
import type { Deployable } from '../gitops/deployable';
import type { RenderSettings } from '../gitops/render';
import { type UnresolvedInputs, joinUnresolved } from '../gitops/unresolved-inputs';
import { changesOf } from '../model/changes';
import type { NotChecked } from '../model/finding';
import { secretsOf } from '../model/known-secrets';
import { type Results, joinResults } from '../model/report';
import type { CheckRequest } from '../model/request';
import { type Resource, indexByKey, isCrd, keyOf, sameText } from '../model/resource';
import { type Upgrade, objectsOf } from '../model/upgrade';
import { unique } from '../util/collections';
import { sameJson } from '../util/json';
import { waiversOnPin } from '../verdict/waiver-annotations';
import { markAdded } from '../verdict/waivers';
import { waiversAtBase } from './added-waivers';
import { carryOver, withFieldsKept } from './carried-over';
import type { ClusterManifests } from './cluster-manifests';
import type { AuditOptions } from './job';
import { locatedInRepo } from './targets';
import { explained, unknownValuesOf } from './unresolved';

export interface Comparison extends Pick<CheckRequest, 'target' | 'old' | 'new' | 'operation' | 'circumstances'> {
  /** The deployable as it is to be. */
  readonly deployable: Deployable;
  /** The deployable as it is deployed; absent when there is none. */
  readonly deployed?: Deployable;
  /** What is deployed, where it is deleted and not upgraded. */
  readonly replaces?: Deployable;
}

export interface Comparing extends AuditOptions {
  readonly manifests: ClusterManifests;
  /** Present when a change is under review. */
  readonly manifestsAtBase?: ClusterManifests;
}

/** Gathers one deployable's two sides, adds what the rest of the repo shows, and judges them. */
export async function compare(comparison: Comparison, options: Comparing): Promise<Results> {
  const { deployable, deployed, target } = comparison;
  const unresolved = joinUnresolved([
    deployed?.content.unresolved ?? {},
    deployable.content.unresolved ?? {},
    { secrets: options.manifests.secretsAround(deployable) },
  ]);
  const gathered = await requestOf(comparison, unresolved, options)
    .then((request) => options.revise?.(request, comparison) ?? request)
    .then((request) => gatherUpgrade(request))
    .then((sides) => amongOtherDeployables(withFieldsKept(sides, deployable), deployable, options))
    .catch((error: unknown) => {
      throw explained(error, unresolved);
    });
  const fromRepo = {
    notChecked: [...unresolved.unknown, ...gapsOf(comparison)].map((gap) => ({ ...gap, target })),
    waivers: deployable.declaration && waiversOnPin(deployable.declaration, target),
    secrets: [secretsOf({ fromSecrets: unresolved.secrets }, target)],
  };
  const results = joinResults([locatedInRepo(judgeUpgrade(gathered), deployable), fromRepo]);
  const { manifestsAtBase, objectsAtBase = [] } = options;
  if (!manifestsAtBase || !results.waivers?.length) return results;
  const before = deployed ?? comparison.replaces;
  const around = [...manifestsAtBase.around(before ?? deployable), ...objectsAtBase];
  return { ...results, waivers: markAdded(results.waivers, waiversAtBase(gathered, before, around)) };
}

async function requestOf(
  comparison: Comparison,
  unresolved: UnresolvedInputs,
  options: Comparing,
): Promise<CheckRequest> {
  const { deployable, deployed = deployable, target, operation } = comparison;
  const install = comparison.old ? undefined : deployable.firstInstall;
  const upgrade = deployable.engineAfter?.(deployed.engine) ?? deployable.engine;
  return {
    target,
    operation,
    ...(await carryOver(comparison, deployed, deployable)),
    ...renderSettings(deployable, options),
    engine: install?.engine ?? { ...upgrade, wasServerSide: deployed.engine.serverSide },
    noHooks: comparison.old ? deployable.upgrade?.noHooks : install?.noHooks,
    objects: [...options.manifests.near(deployable), ...(options.objects ?? [])],
    distantObjects: options.manifests.distant(deployable),
    addOns: [comparison.old, comparison.new].some((side) => side?.kind === 'chart')
      ? await options.manifests.addOnsAround(deployable)
      : [],
    circumstances: {
      ...comparison.circumstances,
      hasPlaceholders: true,
      unknownValues: unknownValuesOf(unresolved),
      objectsAreNeighbours: options.manifestsAtBase !== undefined,
      reviewsNewKeys: options.manifestsAtBase && !comparison.replaces && comparison.old?.kind !== 'manifests',
    },
    featureGates: options.featureGates,
    showDiff: options.showDiff,
  };
}

export function renderSettings(
  deployable: Deployable,
  options: AuditOptions,
): RenderSettings & Pick<Deployable, 'engine'> & Pick<AuditOptions, 'knowledge'> {
  const { releaseName, namespace, engine, kubeVersion, apiVersions = [] } = deployable;
  return {
    releaseName,
    namespace,
    engine,
    kubeVersion: options.kubeVersion ?? kubeVersion,
    apiVersions: [...(options.apiVersions ?? []), ...apiVersions],
    knowledge: options.knowledge,
  };
}

/** Other deployables are rendered only where they can matter: when a CRD changes, a name goes or a host is claimed. */
async function amongOtherDeployables(
  gathered: GatheredUpgrade,
  deployable: Deployable,
  { manifests, manifestsAtBase }: Comparing,
): Promise<GatheredUpgrade> {
  const { upgrade } = gathered;
  if (upgrade.evidence.renderFailure !== undefined) return gathered;
  const { objects, notChecked } = await manifests.renderedAround(deployable, upgrade, groupsOfChangedCrds(upgrade));
  const mayHandOver = changesOf(upgrade).removed.length > 0 && !upgrade.circumstances.reinstalledFor;
  const inOtherSources = mayHandOver ? await manifests.inOtherSources(deployable) : undefined;
  const takenOver = mayHandOver ? manifests.takenOver(deployable, changesOf(upgrade).removed, objects) : undefined;
  const known = { ...upgrade, circumstances: { ...upgrade.circumstances, inOtherSources, takenOver } };
  // With no change under review, what is deprecated in any manifest is reported.
  const distant = manifests.distant(deployable, manifestsAtBase && upgrade);
  return withObjects({ ...gathered, upgrade: known, notChecked: [...gathered.notChecked, ...notChecked] }, [
    ...distant,
    ...objects,
  ]);
}

function groupsOfChangedCrds({ old, new: next }: Upgrade): string[] {
  const after = indexByKey(objectsOf(next).filter(isCrd));
  const stays = (crd: Resource, successor = after.get(keyOf(crd))): boolean =>
    successor !== undefined && (sameText(crd, successor) || sameJson(crd.body.spec, successor.body.spec));
  const changed = objectsOf(old).filter((object) => isCrd(object) && !stays(object));
  return unique(changed.map(({ name }) => name.slice(name.indexOf('.') + 1)));
}

/**
 * The parts that are left out. The change may go on without one that the base revision lacks as well, unless that is
 * due to a failure, or it is the very releases that the deployable is there to declare.
 */
function gapsOf({ deployable, deployed }: Comparison): NotChecked[] {
  const [before = [], after = []] = [deployed?.content.missing, deployable.content.missing];
  const isIn = (gaps: readonly NotChecked[], { what }: NotChecked): boolean => gaps.some((gap) => gap.what === what);
  const declares = deployable.content.declaresDeployables === true || deployable.declaration?.kind === 'ApplicationSet';
  return [
    ...after.map((gap) => (isIn(before, gap) && !declares ? gap : { ...gap, limit: undefined })),
    ...before
      .filter((gap) => !isIn(after, gap))
      .map((gap): NotChecked => (declares ? gap : { ...gap, limit: 'not-given' })),
  ];
}
