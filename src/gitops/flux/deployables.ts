import { locationOf, specOf, textOf } from '../../declarations/fields';
import {
  NOT_IN_REPO,
  type Reference,
  describeReference,
  namespaceOf,
  referenceIn,
} from '../../declarations/flux/references';
import { isExactVersion } from '../../model/remote-chart';
import type { Pin } from '../../model/report';
import type { Side } from '../../model/request';
import { type Resource, groupKindOf, toResource } from '../../model/resource';
import { stageDigest } from '../../sources/kustomize/run';
import { CheckError } from '../../util/errors';
import { type Json, asObject, asString, objectsIn } from '../../util/json';
import type { Location } from '../../util/location';
import { valueAt } from '../../util/path';
import { type Artifact, chartArtifact } from '../artifact';
import type { Declared, Deployable, DeployableContent, MovablePin } from '../deployable';
import { builtContent, failedContent, folderDigest, reasonFor, renderedContent } from '../deployable-content';
import type { ReleaseChart } from './chart-source';
import { chartValuesFiles, readHelmRelease, releaseEngine, releaseNames } from './helm-release';
import {
  buildFluxKustomization,
  kustomizationEngine,
  renderKustomization,
  stageFluxKustomization,
} from './kustomization';
import { decrypted, withoutEncryption } from './sops';
import { BOOTSTRAP_SOURCE, type FluxContext, sourceArtifact } from './source';
import { readPostBuild, substitute } from './substitute';

/** With `kubeConfig`, the objects go to another cluster. */
function destinationOf({ cluster, declaration }: Declared): string {
  const { secretRef, configMapRef } = asObject(specOf(declaration).kubeConfig);
  return [cluster, textOf(asObject(secretRef ?? configMapRef).name)].filter(Boolean).join('/');
}

function identityOf(resource: Resource): string {
  return `${groupKindOf(resource)}/${namespaceOf(resource)}/${resource.name}`;
}

export async function helmReleaseDeployable(declared: Declared, context: FluxContext): Promise<Deployable> {
  const { declaration: release } = declared;
  const names = releaseNames(release);
  const { preserveValues, disableHooks, chartNameChangeStrategy } = asObject(specOf(release).upgrade);
  let chart: ReleaseChart | undefined;
  const make = async (): Promise<DeployableContent> => {
    const read = await readHelmRelease(release, context.lookup);
    chart = read.chart;
    const { sources } = context.repo;
    const artifact = await artifactOf(chart, context);
    const defaults = (): Json =>
      (artifact.local && chartValuesFiles(artifact.local, read.chart.spec)?.map(({ values }) => values)) ?? null;
    const settings = (): Json => [read.inputs, defaults()];
    return {
      ...renderedContent({
        artifact,
        sources,
        settings,
        render: (folder, bump) => read.side(folder, { sources, bump }),
      }),
      unresolved: read.unresolved,
    };
  };
  const content = await make().catch((error: unknown) =>
    failedContent(reasonFor(error), () => [release.body, chart?.objects.map(({ body }) => body) ?? []]),
  );
  return {
    ...declared,
    ...names,
    cluster: destinationOf(declared),
    name: `${names.namespace}/${names.releaseName}`,
    identity: identityOf(release),
    location: () => locationOf(release),
    engine: releaseEngine(release),
    // The controller leaves a suspended release installed.
    cascades: specOf(release).suspend !== true,
    upgrade: { reusesValues: preserveValues === true, noHooks: disableHooks === true },
    installation: {
      'release name': names.releaseName,
      'target namespace': names.namespace,
      'storage namespace': names.storageNamespace,
      'chart name':
        chartNameChangeStrategy === 'InPlaceUpdate' ? undefined : (chart?.remote?.name ?? content.chart?.name),
    },
    content: content.failure ? { ...content, pins: [{ pin: () => writtenPin(release) }] } : content,
  };
}

async function artifactOf(
  { remote, reference, spec, location }: ReleaseChart,
  context: FluxContext,
): Promise<Artifact> {
  if (remote) return chartArtifact(context.repo.sources, remote, location);
  if (['GitRepository', 'Bucket', 'ExternalArtifact'].includes(reference.kind)) {
    return sourceArtifact(context, reference, textOf(spec.chart) ?? '.', location);
  }
  throw new CheckError(`${describeReference(reference)} cannot be read: ${NOT_IN_REPO.why}`);
}

/** What the HelmRelease itself says, when its source cannot be read. */
function writtenPin(release: Resource): Pin {
  const { chart, version, sourceRef = specOf(release).chartRef } = asObject(valueAt(release.body, 'spec.chart.spec'));
  const source = referenceIn(release, sourceRef);
  return {
    chart: textOf(chart),
    version: textOf(version),
    source: describeReference(source),
    floating: source.kind === 'HelmRepository' && !isExactVersion(textOf(version) ?? ''),
    location: locationOf(release, chart ? ['spec', 'chart', 'spec', 'version'] : ['spec', 'chartRef']),
  };
}

/** The objects that a Kustomization has to find before it can be built. */
export function referencesOf(kustomization: Resource): Reference[] {
  const { sourceRef, postBuild } = specOf(kustomization);
  const variables = objectsIn(asObject(postBuild).substituteFrom).map(({ kind, name }) => ({ kind, name }));
  return [sourceRef, ...variables].map((written) => referenceIn(kustomization, written));
}

export async function kustomizationDeployable(declared: Declared, context: FluxContext): Promise<Deployable> {
  const { declaration: kustomization } = declared;
  const { targetNamespace, deletionPolicy = 'MirrorPrune', prune, suspend } = specOf(kustomization);
  return {
    ...declared,
    cluster: destinationOf(declared),
    name: `kustomization/${namespaceOf(kustomization)}/${kustomization.name}`,
    identity: identityOf(kustomization),
    location: () => locationOf(kustomization),
    releaseName: kustomization.name,
    namespace: textOf(targetNamespace) ?? 'default',
    engine: kustomizationEngine(kustomization),
    cascades: suspend !== true && (deletionPolicy === 'MirrorPrune' ? prune === true : deletionPolicy !== 'Orphan'),
    content: await kustomizationContent(kustomization, context),
  };
}

async function kustomizationContent(
  kustomization: Resource,
  { repo, lookup }: FluxContext,
): Promise<DeployableContent> {
  const reference = referenceIn(kustomization, specOf(kustomization).sourceRef);
  const path = textOf(specOf(kustomization).path) ?? '.';
  const location = (): Location => locationOf(kustomization, ['spec', 'path']);
  const source = await lookup(reference);
  const context = { sources: repo.sources, lookup, ignore: source && asString(specOf(source).ignore) };

  // How far a failed build got tells what it depends on.
  let pins: MovablePin[] = [];
  let reachedInputs = (): Json => source?.body ?? null;
  const make = async (): Promise<DeployableContent> => {
    const artifact = await sourceArtifact({ repo, lookup }, reference, path, location);
    const { local, versions, pin, branch } = artifact;
    const sideAt = async (version: string): Promise<Side> => {
      const { resources } = await renderKustomization(kustomization, await artifact.open(version), context);
      return { kind: 'manifests', resources: resources.map(withoutEncryption), version };
    };
    if (local) reachedInputs = () => folderDigest(local);
    else pins = [{ pin, move: versions && { versions, sideAt } }];

    const staged = await stageFluxKustomization(kustomization, await artifact.open(), context);
    reachedInputs = () => stageDigest(staged.stage);
    const { resources, files, missing } = await buildFluxKustomization(kustomization, staged);
    const own = (wanted: Reference): Resource | undefined =>
      resources.find(
        ({ kind, namespace, name }) => kind === wanted.kind && namespace === wanted.namespace && name === wanted.name,
      );
    const postBuild = await readPostBuild(kustomization, (wanted) => own(wanted) ?? lookup(wanted));
    const content = builtContent(substitute(resources, postBuild), files, missing);
    return { ...(specOf(kustomization).decryption ? decrypted(content) : content), branch };
  };
  const content = await make().catch((error: unknown) =>
    failedContent(reasonFor(error), () => [kustomization.body, reachedInputs()]),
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
