import { checkHelmUpgrade } from '../../check/helm-upgrade';
import { checkUpgrade } from '../../check/upgrade';
import type { FluxBehaviour } from '../../declarations/behaviour';
import { type HelmRelease, type ReleaseNames, readHelmRelease } from '../../declarations/flux/helm-release';
import { installationOf, reinstallCauses, wantedInstallation } from '../../declarations/flux/installation';
import { type Reference, namespaceOf } from '../../declarations/flux/references';
import { installEngine, upgradeEngine } from '../../declarations/flux/release-engine';
import type { Folder } from '../../gitops/artifact';
import type { Action } from '../../gitops/deployable';
import { type ResolvedRelease, resolveRelease } from '../../gitops/flux/helm-release';
import { type Lookup, completeLookup } from '../../gitops/flux/lookup';
import { absentSource } from '../../gitops/flux/refusals';
import { isAddOn } from '../../kubernetes/served-apis';
import type { Circumstances } from '../../model/circumstances';
import { secretsOf } from '../../model/known-secrets';
import { type Results, joinResults } from '../../model/report';
import type { ChartSide, CheckRequest } from '../../model/request';
import { type Resource, describeResource, refOf } from '../../model/resource';
import { refusalRules } from '../../rules/gitops/refusals';
import { deletionRules } from '../../rules/gitops/removal';
import { runRules } from '../../rules/run';
import type { Sources } from '../../sources/cache';
import { chartNameOf } from '../../sources/helm/dependencies';
import { type Json, sameJson } from '../../util/json';
import { scalarsOf } from '../../util/path';
import { waiversOnPin } from '../../verdict/waiver-annotations';
import type { Extras } from '../gate';
import { digestOf, openChart } from './chart';
import { type LiveFlux, assertLocal, installedNames, isReconciled } from './live';

export interface ReleaseSetting {
  readonly flux: LiveFlux;
  readonly behaviour: FluxBehaviour;
  readonly sources: Sources;
  readonly extras: Extras;
  /** Finds objects as they will be once the change is applied. */
  readonly lookup: Lookup;
}

/** A release whose chart has been fetched. */
interface FetchedRelease extends Omit<ResolvedRelease, 'side'> {
  readonly target: string;
  readonly spec: HelmRelease;
  readonly side: (action: Action) => Promise<ChartSide>;
}

/** What helm-controller will do once `wanted` is applied. */
export async function checkRelease(wanted: Resource, setting: ReleaseSetting): Promise<Results> {
  const [release, live] = await Promise.all([
    resolveRelease(wanted, setting.lookup),
    setting.flux.lookup({ kind: wanted.kind, namespace: namespaceOf(wanted), name: wanted.name }),
  ]);
  if (live && (await isUnchanged(release, live, setting))) return joinResults([]);
  assertLocal(wanted);

  const target = targetOf(release);
  const folder = await openChart(release.chart, setting.flux, setting.sources);
  const { sources, behaviour: flux } = setting;
  const digest = await digestOf(release.chart, folder, setting.flux);
  const side = (action: Action): Promise<ChartSide> => release.side(folder, { sources, flux, action, digest });
  const installation = { ...release, target, spec: readHelmRelease(wanted), side };
  const waits = readHelmRelease(wanted).dependsOn.length > 0;
  const informed = waits ? knowing({ unseen: 'depends-on' }, setting) : setting;
  const changed = live ? await causesOfReinstall(wanted, live, folder, setting) : [];
  const results =
    live && changed.length > 0
      ? await checkReinstall(live, changed, installation, informed)
      : await checkInPlace(wanted, installation, informed);

  const { unknown, secrets } = release.unresolved;
  const notChecked = unknown.map((entry) => ({ ...entry, target }));
  return joinResults([
    {
      ...results,
      targets: results.targets.map((each) => ({ ...each, assumed: [...(each.assumed ?? []), flux.basis] })),
    },
    { notChecked, waivers: waiversOnPin(wanted, target), secrets: [secretsOf({ fromSecrets: secrets }, target)] },
  ]);
}

function knowing(facts: Circumstances, { extras, ...setting }: ReleaseSetting): ReleaseSetting {
  return { ...setting, extras: { ...extras, circumstances: { ...extras.circumstances, ...facts } } };
}

/** Deleting a HelmRelease uninstalls its release. So does a `reinstall`, for what has `changed`. */
export async function checkUninstall(
  live: Resource,
  setting: ReleaseSetting,
  reinstall?: { target: string; changed: readonly string[] },
): Promise<Results> {
  assertLocal(live);
  const names = installedNames(live);
  const history = await setting.flux.history(names);
  if (!history) return joinResults([]);
  const target = reinstall?.target ?? targetOf(names);
  const request: CheckRequest = {
    ...knowing({ reinstalledFor: reinstall?.changed }, setting).extras,
    ...names,
    target,
    operation: 'uninstall',
    engine: upgradeEngine(readHelmRelease(live), history.baseline.serverSide),
    old: { kind: 'stored', release: history.baseline },
    new: { kind: 'manifests', resources: [] },
  };
  return joinResults([
    runRules(deletionRules, { declaration: refOf(live), deletes: true, changed: reinstall?.changed }, target),
    await checkUpgrade(request, setting.flux.cluster),
    { waivers: reinstall ? [] : waiversOnPin(live, target) },
  ]);
}

function targetOf({ namespace, releaseName }: ReleaseNames): string {
  return `${namespace}/${releaseName}`;
}

async function checkInPlace(wanted: Resource, installation: FetchedRelease, setting: ReleaseSetting): Promise<Results> {
  const { flux, extras } = setting;
  const history = await flux.history(installation);
  if (!history) return checkFirstInstall(installation, setting);
  const { target, releaseName, namespace, storageNamespace, spec, absent } = installation;
  const results = await checkHelmUpgrade(
    {
      ...extras,
      ...{ target, releaseName, namespace, storageNamespace },
      chart: await installation.side('upgrade'),
      install: true,
      valuesMode: spec.preserveValues ? 'reuse' : 'reset',
      noHooks: spec.upgrade.noHooks,
      engineName: 'flux',
      engine: upgradeEngine(spec, history.newest.serverSide),
    },
    flux.cluster,
  );
  const refusals = absent.map((reference) => absentSource(wanted, reference, whatMayBring(reference, spec, extras)));
  return joinResults([results, runRules(refusalRules, { refusals }, target)]);
}

/** An operator's object in the same change, such as an ExternalSecret, names the Secret that it makes. */
function whatMayBring({ name }: Reference, { dependsOn }: HelmRelease, { circumstances }: Extras): string | undefined {
  const maker = circumstances?.appliedFirst?.find(
    (object) => isAddOn(object) && scalarsOf(object.body).some(([, value]) => value === name),
  );
  if (maker) return `${describeResource(maker)} may make it.`;
  return dependsOn.length > 0 ? 'A release in dependsOn may bring it.' : undefined;
}

async function installRequest(
  installation: FetchedRelease,
  { extras, behaviour }: ReleaseSetting,
): Promise<CheckRequest> {
  const { target, releaseName, namespace, spec, side } = installation;
  const engine = installEngine(spec, behaviour);
  return {
    ...extras,
    target,
    releaseName,
    namespace,
    engine,
    noHooks: spec.install.noHooks,
    new: await side('install'),
  };
}

/** Values that are missing now, such as those of an ExternalSecret, can arrive only once the gate has opened. */
async function checkFirstInstall(installation: FetchedRelease, setting: ReleaseSetting): Promise<Results> {
  const unknownValues = installation.unresolved.unknown.length > 0 ? 'awaited' : undefined;
  return checkUpgrade(await installRequest(installation, knowing({ unknownValues }, setting)), setting.flux.cluster);
}

/** The old objects are gone by the time of the install, so it is not held against them. */
async function checkReinstall(
  live: Resource,
  changed: readonly string[],
  installation: FetchedRelease,
  setting: ReleaseSetting,
): Promise<Results> {
  const install = {
    ...(await installRequest(installation, setting)),
    kubeVersion: await setting.flux.cluster.gitVersion(),
  };
  const reinstall = { target: installation.target, changed };
  const [removal, addition] = await Promise.all([checkUninstall(live, setting, reinstall), checkUpgrade(install)]);
  return joinResults([{ ...removal, targets: [] }, addition]);
}

/** What changes, if the controller uninstalls the release before it installs the new one. */
async function causesOfReinstall(
  wanted: Resource,
  live: Resource,
  folder: Folder,
  { flux }: ReleaseSetting,
): Promise<string[]> {
  const names = installedNames(live);
  const before = installationOf(names, (await flux.history(names))?.baseline.chart.name);
  return reinstallCauses(before, wantedInstallation(readHelmRelease(wanted), chartNameOf(folder).chart));
}

/** The controller has installed these very inputs, so it will do nothing. A chart in a folder may change with any commit. */
async function isUnchanged(release: ResolvedRelease, live: Resource, { flux }: ReleaseSetting): Promise<boolean> {
  if (!release.chart.remote || !isReconciled(live)) return false;
  const inputsOf = ({ releaseName, namespace, storageNamespace, chart, inputs }: ResolvedRelease): Json => [
    [releaseName, namespace, storageNamespace],
    { ...chart.remote },
    inputs,
  ];
  return sameJson(inputsOf(await resolveRelease(live, completeLookup(flux.lookup))), inputsOf(release));
}
