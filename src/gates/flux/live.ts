// Flux's own objects, as the cluster has them.
import { type FluxBehaviour, fluxBehaviour } from '../../declarations/behaviour';
import { textOf } from '../../declarations/fields';
import { type ReleaseNames, readHelmRelease } from '../../declarations/flux/helm-release';
import { readReconciled } from '../../declarations/flux/reconciled';
import { type Reference, describeReference } from '../../declarations/flux/references';
import { isVersion } from '../../deprecations/versions';
import { targetedVersion } from '../../gitops/controllers';
import type { Lookup } from '../../gitops/flux/lookup';
import { containersOf } from '../../kubernetes/pods';
import type { DeprecationCatalog } from '../../model/catalog';
import type { ApiResource } from '../../model/cluster';
import { type Resource, type ResourceRef, labelOf } from '../../model/resource';
import type { ReleaseHistory } from '../../model/stored-release';
import { fetchArtifact } from '../../sources/artifact';
import type { Cluster } from '../../sources/cluster/client';
import { ApiError } from '../../sources/cluster/http';
import { readHistory } from '../../sources/cluster/releases';
import type { Place } from '../../sources/tree';
import { CheckError } from '../../util/errors';
import { asObject, objectsIn, stringsIn } from '../../util/json';
import { once } from '../../util/memoize';
import { valueAt } from '../../util/path';

const API_VERSIONS = new Map([
  ['ConfigMap', 'v1'],
  ['Secret', 'v1'],
  ['Kustomization', 'kustomize.toolkit.fluxcd.io/v1'],
  ['HelmRelease', 'helm.toolkit.fluxcd.io/v2'],
]);
const SOURCE_API_VERSION = 'source.toolkit.fluxcd.io/v1';
const NAMESPACES: ApiResource = { apiVersion: 'v1', kind: 'Namespace', plural: 'namespaces', namespaced: false };
const DEPLOYMENTS: ApiResource = { apiVersion: 'apps/v1', kind: 'Deployment', plural: 'deployments', namespaced: true };

export interface Artifact extends Place {
  readonly revision?: string;
}

export class LiveFlux {
  readonly #objects = new Map<string, Promise<Resource | undefined>>();
  readonly #artifacts = new Map<string, Promise<string>>();

  constructor(readonly cluster: Cluster) {}

  readonly lookup = ((reference: Reference) =>
    once(this.#objects, describeReference(reference), async () => {
      const { kind, namespace, name } = reference;
      const api = await this.cluster.apiFor({ apiVersion: API_VERSIONS.get(kind) ?? SOURCE_API_VERSION, kind });
      if (!api || !name) return undefined;
      const reading = this.cluster.get(api, namespace, name);
      return kind === 'Secret' ? this.#fromSecrets(namespace, reading) : reading;
    })) satisfies Lookup;

  /** The version and the feature gates of the controllers, from their Deployments in `flux-system`. */
  async behaviour(catalog: DeprecationCatalog): Promise<FluxBehaviour> {
    const options = { namespace: 'flux-system', labelSelector: 'app.kubernetes.io/part-of=flux' };
    const controllers = await this.cluster.list(DEPLOYMENTS, options).catch((error: unknown) => {
      if (error instanceof ApiError && error.status === 403) return [];
      throw error;
    });
    const version = controllers
      .map((each) => labelOf(each, 'app.kubernetes.io/version')?.replace(/^v/, ''))
      .find((each) => each && isVersion(each));
    const flags = controllers.flatMap(containersOf).flatMap(({ value }) => stringsIn(value.args));
    return fluxBehaviour(
      targetedVersion(catalog, 'flux') ?? (version ? { version, from: 'the cluster' } : undefined),
      flags.join('\n'),
    );
  }

  /** Undefined when Helm has no record of the release. */
  history({ releaseName, storageNamespace }: ReleaseNames): Promise<ReleaseHistory | undefined> {
    return this.#fromSecrets(storageNamespace, readHistory(this.cluster, releaseName, storageNamespace));
  }

  /** The files that source-controller serves for a source. */
  async artifact(reference: Reference): Promise<Artifact> {
    const source = await this.lookup(reference);
    if (!source) throw new CheckError(`there is no ${describeReference(reference)}`);
    const artifact = asObject(valueAt(source.body, 'status.artifact'));
    const [url, digest = '', revision] = [artifact.url, artifact.digest, artifact.revision].map(textOf);
    if (!url) throw new CheckError(`${describeReference(reference)} has no artifact yet`);
    const root = await once(this.#artifacts, url, () => fetchArtifact(url, digest));
    return { tree: { root, label: '' }, path: root, revision };
  }

  /** The right to read Secrets is bound a namespace at a time, so it cannot exist in one that the change creates. */
  async #fromSecrets<Found>(namespace: string, reading: Promise<Found>): Promise<Found | undefined> {
    try {
      return await reading;
    } catch (error) {
      if (!(error instanceof ApiError) || error.status !== 403) throw error;
      if (!(await this.cluster.get(NAMESPACES, undefined, namespace))) return undefined;
      throw new CheckError(
        `reading Secrets in namespace ${namespace} is forbidden; bind the gate to the ClusterRole hermes-check-releases there`,
      );
    }
  }
}

export function assertLocal(object: Resource): void {
  if (readReconciled(object).kubeConfig)
    throw new CheckError('it deploys to another cluster, through kubeConfig, which is not read');
}

/** What a Kustomization has applied. An entry's id is `NAMESPACE_NAME_GROUP_KIND`, with `__` for a `:` in the name. */
export function inventoryOf({ body }: Resource): ResourceRef[] {
  return objectsIn(valueAt(body, 'status.inventory.entries')).map(({ id, v }) => {
    const [, namespace, name, group, kind] = /^([^_]*)_(.+)_([^_]*)_([^_]+)$/.exec(textOf(id) ?? '') ?? [];
    if (!name || !kind) throw new CheckError(`the inventory entry "${textOf(id)}" cannot be read`);
    const apiVersion = [group, textOf(v) ?? 'v1'].filter(Boolean).join('/');
    return { apiVersion, kind, namespace: namespace || undefined, name: name.replaceAll('__', ':') };
  });
}

/** The release that a HelmRelease has made. While it is suspended or failing, its spec may name another. */
export function installedNames(helmRelease: Resource): ReleaseNames {
  const { history, storageNamespace } = asObject(helmRelease.body.status);
  const [latest] = objectsIn(history);
  const written = readHelmRelease(helmRelease).names;
  return {
    releaseName: textOf(latest?.name) ?? written.releaseName,
    namespace: textOf(latest?.namespace) ?? written.namespace,
    storageNamespace: textOf(storageNamespace) ?? written.storageNamespace,
  };
}

/** Whether its controller has brought about the object's present spec. */
export function isReconciled(object: Resource): boolean {
  const { body } = object;
  // A suspended object stays ready, and has each generation marked as observed.
  if (readReconciled(object).suspended) return false;
  const isReady = objectsIn(valueAt(body, 'status.conditions')).some(
    ({ type, status }) => type === 'Ready' && status === 'True',
  );
  return isReady && valueAt(body, 'status.observedGeneration') === valueAt(body, 'metadata.generation');
}
