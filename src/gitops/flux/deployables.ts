// A HelmRelease and a Flux Kustomization as deployables.
import { locationOf, specOf } from '../../declarations/fields';
import { dependenciesOf, identityOf } from '../../declarations/flux/dependencies';
import { type HelmRelease, readHelmRelease } from '../../declarations/flux/helm-release';
import { wantedInstallation } from '../../declarations/flux/installation';
import { readKustomization } from '../../declarations/flux/kustomization';
import type { Reconciled } from '../../declarations/flux/reconciled';
import { type Reference, describeReference, namespaceOf } from '../../declarations/flux/references';
import type { ReleaseChart } from '../../declarations/flux/release-chart';
import { installEngine, upgradeEngine } from '../../declarations/flux/release-engine';
import { ignoreRulesOf } from '../../declarations/flux/sources';
import type { Pin } from '../../model/report';
import type { Side } from '../../model/request';
import { type Resource, toResource } from '../../model/resource';
import { isChartFolder } from '../../sources/helm/chart-files';
import { chartDigest } from '../../sources/helm/dependencies';
import { stageDigest } from '../../sources/kustomize/run';
import { CheckError, NotGiven, attempt, badInputOnly } from '../../util/errors';
import { type Json, asObject } from '../../util/json';
import type { Location } from '../../util/location';
import { isExactVersion } from '../../util/version-range';
import { type Artifact, chartArtifact } from '../artifact';
import type { Declared, Deployable, DeployableContent, MovablePin } from '../deployable';
import { builtContent, failedContent, folderDigest, renderedContent } from '../deployable-content';
import { chartValuesFiles, resolveRelease } from './helm-release';
import { buildFluxKustomization, renderKustomization, stageFluxKustomization } from './kustomization';
import { NOT_IN_REPO, lookUpChart } from './lookup';
import { ignoredChart } from './refusals';
import { decrypted, withoutEncryption } from './sops';
import { BOOTSTRAP_SOURCE, type FluxContext, sourceArtifact } from './source';

/** With `kubeConfig`, the objects go to another cluster. */
function destinationOf({ cluster }: Declared, { kubeConfig }: Reconciled): string {
  return [cluster, kubeConfig?.name].filter(Boolean).join('/');
}

export async function helmReleaseDeployable(declared: Declared, context: FluxContext): Promise<Deployable> {
  const { declaration: release } = declared;
  const spec = readHelmRelease(release);
  const { names } = spec;
  const { flux, repo } = context;
  const installing = installEngine(spec, flux);
  const wasServerSide = repo.serverSide ?? installing.serverSide;
  let chart: ReleaseChart | undefined;
  const make = async (): Promise<DeployableContent> => {
    const read = await resolveRelease(release, context.lookup);
    chart = read.chart;
    const { sources } = repo;
    const artifact = await artifactOf(chart, context);
    const defaults = (): Json =>
      (artifact.local && chartValuesFiles(artifact.local, read.chart)?.map(({ values }) => values)) ?? null;
    const settings = (): Json => [read.inputs, defaults()];
    return {
      ...renderedContent({
        artifact,
        sources,
        settings,
        render: (folder, bump, action) => read.side(folder, { sources, bump, action, flux }),
      }),
      unresolved: read.unresolved,
      refusals: ignoredChart(release, read.chart, artifact.local),
    };
  };
  const content = await make().catch(async (error: unknown) => {
    const [failure, inputs] = [badInputOnly(error), await writtenInputs(release, context)];
    return failedContent(failure, () => inputs);
  });
  return {
    ...declared,
    ...names,
    cluster: destinationOf(declared, spec),
    name: `${names.namespace}/${names.releaseName}`,
    identity: identityOf(release),
    dependencies: dependenciesOf(release),
    location: () => locationOf(release),
    engine: upgradeEngine(spec, wasServerSide),
    engineAfter: (deployed) => upgradeEngine(spec, deployed.serverSide),
    firstInstall: { engine: installing, noHooks: spec.install.noHooks },
    assumed: [flux.basis, ...(isMethodGuessed(spec, context) ? [GUESSED_METHOD] : [])],
    // The controller leaves a suspended release installed.
    cascades: !spec.suspended,
    upgrade: { reusesValues: spec.preserveValues, noHooks: spec.upgrade.noHooks },
    installation: wantedInstallation(spec, chart?.remote?.name ?? content.chart?.name),
    content: content.failure ? { ...content, pins: [{ pin: () => writtenPin(release) }] } : content,
  };
}

/** All that a release which cannot be resolved refers to, so that a change to any of it is seen to reach the release. */
async function writtenInputs(release: Resource, context: FluxContext): Promise<Json> {
  const ofChart = async (): Promise<Json> => {
    const chart = await lookUpChart(release, context.lookup);
    const artifact = await artifactOf(chart, context).catch(badInputOnly);
    const local = artifact instanceof CheckError ? undefined : artifact.local;
    const digest = local && isChartFolder(local.path) ? attempt(() => chartDigest(local)) : undefined;
    return [chart.objects.map(({ body }) => body), typeof digest === 'string' ? digest : folderDigest(local)];
  };
  const ofValues = async (): Promise<Json> =>
    Promise.all(readHelmRelease(release).valuesFrom.map(async (entry) => (await context.lookup(entry))?.body ?? null));
  const parts = await Promise.all([ofChart, ofValues].map((read) => read().catch(badInputOnly)));
  return [release.body, ...parts.map((part) => (part instanceof CheckError ? null : part))];
}

const GUESSED_METHOD = 'Releases apply server-side; for those installed before Flux 2.8, give --server-side false';

/** Only the release's record in the cluster tells how it was applied. */
function isMethodGuessed({ install, upgrade }: HelmRelease, { repo, flux }: FluxContext): boolean {
  return flux.installsServerSide && (upgrade.serverSide ?? install.serverSide ?? repo.serverSide) === undefined;
}

async function artifactOf(
  { remote, reference, template, location }: ReleaseChart,
  context: FluxContext,
): Promise<Artifact> {
  if (remote) return chartArtifact(context.repo.sources, remote, location);
  if (['GitRepository', 'Bucket', 'ExternalArtifact'].includes(reference.kind)) {
    return sourceArtifact(context, reference, template?.chart || '.', location);
  }
  throw new NotGiven(`${describeReference(reference)} cannot be read: ${NOT_IN_REPO.why}`);
}

/** What the HelmRelease itself says, when its source cannot be read. */
function writtenPin(resource: Resource): Pin {
  const { chart, chartRef } = readHelmRelease(resource);
  const source = chart?.sourceRef ?? chartRef;
  return {
    chart: chart?.chart || undefined,
    version: chart?.version,
    source: source ? describeReference(source) : '',
    floating: source?.kind === 'HelmRepository' && !isExactVersion(chart?.version ?? ''),
    location: locationOf(resource, chart ? [...chart.path, 'version'] : ['spec', 'chartRef']),
  };
}

/** The objects that a Kustomization has to find before it can be built. */
export function referencesOf(kustomization: Resource): Reference[] {
  const { sourceRef, postBuild } = readKustomization(kustomization);
  return [sourceRef, ...postBuild.substituteFrom];
}

export async function kustomizationDeployable(declared: Declared, context: FluxContext): Promise<Deployable> {
  const { declaration: kustomization } = declared;
  const spec = readKustomization(kustomization);
  return {
    ...declared,
    cluster: destinationOf(declared, spec),
    name: `kustomization/${namespaceOf(kustomization)}/${kustomization.name}`,
    identity: identityOf(kustomization),
    dependencies: dependenciesOf(kustomization),
    location: () => locationOf(kustomization),
    releaseName: kustomization.name,
    namespace: spec.targetNamespace ?? 'default',
    engine: spec.engine,
    cascades: spec.deletesItsObjects,
    assumed: [context.flux.basis],
    content: await kustomizationContent(kustomization, context),
  };
}

async function kustomizationContent(
  kustomization: Resource,
  { repo, lookup, flux }: FluxContext,
): Promise<DeployableContent> {
  const { sourceRef: reference, path, decrypts } = readKustomization(kustomization);
  const location = (): Location => locationOf(kustomization, ['spec', 'path']);
  const source = await lookup(reference);
  const context = { sources: repo.sources, flux, lookup, ignore: ignoreRulesOf(source) };

  // How far a failed build got tells what it depends on.
  let pins: MovablePin[] = [];
  let reachedInputs = (): Json => source?.body ?? null;
  const make = async (): Promise<DeployableContent> => {
    const artifact = await sourceArtifact({ repo, lookup, flux }, reference, path, location);
    const { local, versions, pin, branch } = artifact;
    const sideAt = async (version: string): Promise<Side> => {
      const { resources } = await renderKustomization(kustomization, await artifact.open(version), context);
      return { kind: 'manifests', resources: resources.map(withoutEncryption), version };
    };
    if (local) reachedInputs = () => folderDigest(local);
    else pins = [{ pin, move: versions && { versions, sideAt } }];

    const folder = await artifact.open();
    const staged = await stageFluxKustomization(kustomization, folder, context);
    reachedInputs = () => stageDigest(staged.stage);
    const { resources, files, missing, refusals } = await buildFluxKustomization(
      kustomization,
      folder,
      staged,
      context,
    );
    const content = builtContent(resources, files, missing, reachedInputs);
    return { ...(decrypts ? decrypted(content) : content), branch, refusals };
  };
  const content = await make().catch((error: unknown) =>
    failedContent(badInputOnly(error), () => [kustomization.body, reachedInputs()]),
  );
  return { ...content, pins };
}

/** The Kustomization that the Flux Operator makes from a FluxInstance's `sync`. */
export function syncOf(instance: Resource): Resource[] {
  const { path, name = namespaceOf(instance) } = asObject(specOf(instance).sync);
  const body = {
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    metadata: { name, namespace: namespaceOf(instance) },
    // The instance's own patches may add decryption, so it is taken to be on.
    spec: { path, prune: true, decryption: {}, sourceRef: { kind: 'GitRepository', name: BOOTSTRAP_SOURCE } },
  };
  const kustomization = path ? toResource(body, instance.origin) : undefined;
  return kustomization ? [kustomization] : [];
}
