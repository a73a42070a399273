import { checkUpgrade } from '../../check';
import { chartNameOf } from '../../gitops/chart';
import { type Folder, chartContent, existing, folderIn } from '../../gitops/content';
import { specOf, textOf } from '../../gitops/fields';
import type { ReleaseChart } from '../../gitops/flux/chart-source';
import { type FluxRelease, readHelmRelease, releaseEngine, releaseNames } from '../../gitops/flux/helm-release';
import { type Lookup, describeReference, namespaceOf } from '../../gitops/flux/references';
import { gitSourceOf } from '../../gitops/flux/source';
import { checkHelmUpgrade } from '../../helm-upgrade';
import { isAddOn } from '../../kubernetes/served-apis';
import { CheckError } from '../../model/errors';
import type { Finding } from '../../model/finding';
import { type Json, asArray, asObject, sameJson } from '../../model/json';
import { valueAt } from '../../model/path';
import { type Results, joinResults } from '../../model/report';
import type { ChartSide } from '../../model/request';
import type { Resource } from '../../model/resource';
import type { Sources } from '../../sources/cache';
import { readHistory } from '../../sources/cluster/releases';
import { redactResults } from '../../verdict/redact';
import { waiversOnPin } from '../../verdict/waiver-annotations';
import type { Extras } from '../gate';
import { type LiveFlux, isReconciled } from './live';

export interface ReleaseSetting {
  readonly flux: LiveFlux;
  readonly sources: Sources;
  readonly extras: Extras;
  /** Finds objects as they will be once the change is applied. */
  readonly lookup: Lookup;
}

function releaseTarget(helmRelease: Resource): string {
  const { namespace, releaseName } = releaseNames(helmRelease);
  return `${namespace}/${releaseName}`;
}

/** What helm-controller will do once `wanted` is applied. */
export async function checkRelease(wanted: Resource, setting: ReleaseSetting): Promise<Results> {
  if (specOf(wanted).kubeConfig) throw new CheckError('it deploys to another cluster, through kubeConfig');
  const [release, live] = await Promise.all([
    readHelmRelease(wanted, setting.lookup),
    setting.flux.lookup({ kind: wanted.kind, namespace: namespaceOf(wanted), name: wanted.name }),
  ]);
  if (live && (await isUnchanged(release, live, setting))) return joinResults([]);

  const target = releaseTarget(wanted);
  const folder = await openChart(release.chart, setting);
  const chart = await release.side(folder, { sources: setting.sources });
  const results =
    live && (await isReinstalled(wanted, live, folder, setting))
      ? await checkReinstall(live, { ...release, target, chart }, setting)
      : await checkInPlace(wanted, { ...release, target, chart }, setting);

  const { unknown, secrets } = release.doubts;
  const findings = results.findings.map((finding) => allowingForDependencies(finding, wanted));
  const notChecked = unknown.map((entry) => ({ ...entry, target }));
  const all = joinResults([
    { ...results, findings },
    { notChecked, waivers: waiversOnPin(wanted, target) },
  ]);
  return redactResults(all, { values: [{ secrets: [...secrets] }], resources: [] });
}

/** Deleting a HelmRelease uninstalls its release. */
export async function checkUninstall(live: Resource, { flux, extras }: ReleaseSetting): Promise<Results> {
  const { releaseName, namespace, storageNamespace } = releaseNames(live);
  const history = await readHistory(flux.cluster, releaseName, storageNamespace);
  if (!history) return joinResults([]);
  const old = { kind: 'stored', release: history.baseline } as const;
  const request = { ...extras, target: releaseTarget(live), releaseName, namespace, engine: releaseEngine(live) };
  return checkUpgrade({ ...request, old, new: { kind: 'manifests', resources: [] } }, flux.cluster);
}

type Installation = Omit<FluxRelease, 'chart' | 'side'> & { readonly target: string; readonly chart: ChartSide };

function checkInPlace(wanted: Resource, installation: Installation, setting: ReleaseSetting): Promise<Results> {
  const { target, releaseName, namespace, storageNamespace, chart, engine } = installation;
  const { preserveValues, serverSideApply = 'auto', disableHooks } = asObject(specOf(wanted).upgrade);
  return checkHelmUpgrade(
    {
      ...setting.extras,
      ...{ target, releaseName, namespace, storageNamespace, chart },
      install: true,
      valuesMode: preserveValues === true ? 'reuse' : 'reset',
      noHooks: disableHooks === true,
      engineName: 'flux',
      // Left to itself, an upgrade applies as the revision before it did.
      engine: { ...engine, serverSide: serverSideApply === 'auto' ? undefined : engine.serverSide },
    },
    setting.flux.cluster,
  );
}

/** The old objects are gone by the time of the install, so it is not held against them. */
async function checkReinstall(live: Resource, installation: Installation, setting: ReleaseSetting): Promise<Results> {
  const { target, releaseName, namespace, chart, engine } = installation;
  const kubeVersion = await setting.flux.cluster.gitVersion();
  const install = { ...setting.extras, target, releaseName, namespace, engine, kubeVersion, new: chart };
  const [removal, addition] = await Promise.all([checkUninstall(live, setting), checkUpgrade(install)]);
  const findings = removal.findings.map((finding) => ({
    ...finding,
    target,
    message: `Flux uninstalls the release first, as its name, namespace or chart name changes. ${finding.message}`,
  }));
  return joinResults([{ findings, notChecked: removal.notChecked }, addition]);
}

async function isReinstalled(
  wanted: Resource,
  live: Resource,
  folder: Folder,
  setting: ReleaseSetting,
): Promise<boolean> {
  const before = releaseNames(live);
  if (!sameJson({ ...before }, { ...releaseNames(wanted) })) return true;
  if (valueAt(wanted.body, 'spec.upgrade.chartNameChangeStrategy') === 'InPlaceUpdate') return false;
  const history = await readHistory(setting.flux.cluster, before.releaseName, before.storageNamespace);
  return history !== undefined && history.baseline.chart.name !== chartNameOf(folder).chart;
}

/** The controller has installed these very inputs, so it will do nothing. A chart in a folder may change with any commit. */
async function isUnchanged(release: FluxRelease, live: Resource, { flux }: ReleaseSetting): Promise<boolean> {
  if (!release.chart.remote || !isReconciled(live)) return false;
  const inputsOf = ({ releaseName, namespace, storageNamespace, chart, inputs }: FluxRelease): Json => [
    [releaseName, namespace, storageNamespace],
    { ...chart.remote },
    inputs,
  ];
  return sameJson(inputsOf(await readHelmRelease(live, flux.lookup)), inputsOf(release));
}

async function openChart(chart: ReleaseChart, { flux, sources }: ReleaseSetting): Promise<Folder> {
  const { remote, reference, source, spec, location } = chart;
  if (remote) return chartContent(sources, remote, location).open();
  if (!source) throw new CheckError(`there is no ${describeReference(reference)}`);
  const path = textOf(spec.chart) ?? '.';
  const live = await flux.lookup(reference);
  if (source.kind !== 'GitRepository' || (live && sameJson({ ...gitSourceOf(live) }, { ...gitSourceOf(source) }))) {
    return existing(folderIn(await flux.artifact(reference), path));
  }
  // The change itself adds or moves the source, so its artifact does not show the chart yet.
  const { url, revision } = gitSourceOf(source);
  const tree = await sources.revision(url, revision);
  return existing(folderIn({ tree, path: tree.root }, path));
}

/** A release that it waits for may bring the API, and only once the gate has opened. */
function allowingForDependencies(finding: Finding, wanted: Resource): Finding {
  const mayArrive = finding.rule === 'api-not-served' && finding.resource && isAddOn(finding.resource);
  if (!mayArrive || finding.severity !== 'error' || asArray(specOf(wanted).dependsOn).length === 0) return finding;
  return { ...finding, severity: 'warning', message: `${finding.message} A release in dependsOn may bring it.` };
}
