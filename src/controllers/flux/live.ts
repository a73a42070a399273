// Flux's own objects, as the cluster has them.
import { textOf } from '../../gitops/fields';
import { type Lookup, type Reference, describeReference } from '../../gitops/flux/references';
import { CheckError } from '../../model/errors';
import { asObject, objectsIn } from '../../model/json';
import { once } from '../../model/once';
import { valueAt } from '../../model/path';
import type { Resource, ResourceRef } from '../../model/resource';
import { fetchArtifact } from '../../sources/artifact';
import type { Cluster } from '../../sources/cluster/client';
import type { Place } from '../../sources/tree';

const API_VERSIONS = new Map([
  ['ConfigMap', 'v1'],
  ['Secret', 'v1'],
  ['Kustomization', 'kustomize.toolkit.fluxcd.io/v1'],
  ['HelmRelease', 'helm.toolkit.fluxcd.io/v2'],
]);
const SOURCE_API_VERSION = 'source.toolkit.fluxcd.io/v1';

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
      return api && name ? this.cluster.get(api, namespace, name) : undefined;
    })) satisfies Lookup;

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

/** Whether its controller has brought about the object's present spec. */
export function isReconciled({ body }: Resource): boolean {
  const isReady = objectsIn(valueAt(body, 'status.conditions')).some(
    ({ type, status }) => type === 'Ready' && status === 'True',
  );
  return isReady && valueAt(body, 'status.observedGeneration') === valueAt(body, 'metadata.generation');
}
