import { apisDefinedBy, isAddOn, joinApis, namespaceResolver } from '../kubernetes/served-apis';
import type { NotChecked } from '../model/finding';
import { type Resource, type ResourceRef, groupKindOf, keyOf, refOf } from '../model/resource';
import { isSecret } from '../model/secrets';
import { EMPTY_RELEASE } from '../model/upgrade';
import { listOf } from '../model/words';
import type { Cluster } from '../sources/cluster/client';
import { readLiveState } from '../sources/cluster/live-state';
import { unique } from '../util/collections';

/** What the cluster holds where a controller's objects are. */
export interface LiveObjects {
  readonly objects: readonly Resource[];
  /** The `keyOf` that a manifest will have once it is applied. */
  readonly keyOf: (manifest: Resource) => string;
  /** Set when so much is unreadable that `objects` cannot stand for what is deployed. */
  readonly unreadableReason?: string;
}

/** Reads the namespaces and the kinds that `manifests` and `listed` name. */
export async function readLiveObjects(
  cluster: Cluster,
  namespace: string,
  manifests: readonly Resource[],
  listed: readonly ResourceRef[],
): Promise<LiveObjects> {
  const resolve = namespaceResolver(joinApis(await cluster.apis(), apisDefinedBy(manifests)), namespace);
  const resources = [...listed.map((ref) => ({ ...refOf(ref), body: {} })), ...manifests].map(resolve);
  const { live } = await readLiveState(cluster, '', namespace, [EMPTY_RELEASE, { ...EMPTY_RELEASE, resources }]);

  // The shipped role leaves out Secrets and custom resources on purpose, and the report names what it could not read.
  const hidden = resources.filter((ref) => live.unreadable.has(groupKindOf(ref)) && !isSecret(ref) && !isAddOn(ref));
  const kinds = unique(hidden.map(({ kind }) => kind));
  return {
    objects: [...live.objects.values()],
    keyOf: (manifest) => keyOf(resolve(manifest)),
    unreadableReason: kinds.length > 0 ? `live objects of kind ${listOf(kinds, 6)} cannot be read` : undefined,
  };
}

export function missingBaseline(why: string, target: string): NotChecked {
  return { what: 'what is deployed', why, target };
}
