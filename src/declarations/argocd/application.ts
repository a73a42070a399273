import { type Engine, engineOf } from '../../model/engine';
import type { Resource } from '../../model/resource';
import { type JsonObject, asObject, isObject, objectsIn, stringsIn } from '../../util/json';
import { originBelow } from '../../util/location';
import { memoize } from '../../util/memoize';
import { type FieldPath, valueAt } from '../../util/path';
import type { ArgoBehaviour } from '../behaviour';
import { locationOf, originAt, specOf, textOf } from '../fields';
import type { AppIdentity } from './environment';
import type { ArgoSource } from './source';

/** An Argo CD Application, with Argo CD's defaults filled in. */
export interface Application extends SyncPolicy {
  readonly identity: AppIdentity;
  /** The cluster that it deploys to, by one of the two. */
  readonly destination: { readonly name?: string; readonly server?: string };
  readonly project: string;
  readonly sources: readonly ArgoSource[];
  /** The entries of `ignoreDifferences` that a sync obeys. Without the sync option they only affect the diff. */
  readonly ignoredFields: JsonObject[];
  /** It has the finalizer by which deleting it deletes what it applied. */
  readonly cascades: boolean;
  readonly keepsHistory: boolean;
}

/** How an Application is synced. */
export interface SyncPolicy {
  /** Such as `ServerSideApply=true`. */
  readonly syncOptions: readonly string[];
  readonly isAutomated: boolean;
  readonly engine: Engine;
}

export const FINALIZER = 'resources-finalizer.argocd.argoproj.io';

/** A live Application holds the sync that was requested, which overrides the spec's policy. */
export const readApplication = memoize((resource: Resource): Application => {
  const spec = specOf(resource);
  const { name, server, namespace } = asObject(spec.destination);
  const policy = syncPolicyOf(asObject(spec.syncPolicy), asObject(valueAt(resource.body, 'operation.sync')));
  const finalizers = stringsIn(valueAt(resource.body, 'metadata.finalizers'));
  return {
    ...policy,
    identity: { name: resource.name, namespace: textOf(namespace) ?? 'default', project: textOf(spec.project) },
    destination: { name: textOf(name), server: textOf(server) },
    project: textOf(spec.project) ?? 'default',
    sources: sourcesAt(resource, ['spec']),
    ignoredFields: policy.syncOptions.includes('RespectIgnoreDifferences=true')
      ? objectsIn(spec.ignoreDifferences)
      : [],
    cascades: finalizers.some((each) => each.startsWith(FINALIZER)),
    keepsHistory: spec.revisionHistoryLimit !== 0,
  };
});

/** The sources of the spec at `path`. The hydrator's dry source beats `sources`, which beats `source`. */
export function sourcesAt(resource: Resource, path: FieldPath): ArgoSource[] {
  const { source, sources, sourceHydrator } = asObject(valueAt(resource.body, path));
  const at = (value: JsonObject, ...steps: FieldPath): ArgoSource => {
    const own = [...path, ...steps];
    return {
      value,
      path: own,
      origin: originBelow(originAt(resource, own), own),
      locationOf: (field) => locationOf(resource, [...own, field]),
    };
  };
  const { drySource } = asObject(sourceHydrator);
  if (isObject(drySource)) return [at(drySource, 'sourceHydrator', 'drySource')];
  const several = objectsIn(sources).map((value, index) => at(value, 'sources', index));
  return several.length > 0 || !isObject(source) ? several : [at(source, 'source')];
}

/** Only an automated sync is known to prune: whoever starts a manual one decides then. */
function syncPolicyOf({ automated, syncOptions: written }: JsonObject, requested: JsonObject): SyncPolicy {
  const syncOptions = stringsIn(requested.syncOptions ?? written);
  const isAutomated = isObject(automated) && automated.enabled !== false;
  const prunes = requested.prune === true || (isAutomated && automated.prune === true);
  const engine = engineOf('argocd', {
    serverSide: syncOptions.includes('ServerSideApply=true'),
    replace: syncOptions.includes('Replace=true'),
    prune: prunes,
    syncDefaults: syncOptions.filter((option) => /^(?:Prune|Delete)=false$/.test(option)),
    // Argo CD reads Force=true only on an object. A whole sync is forced through its strategy.
    recreate: ['apply', 'hook'].some((strategy) => valueAt(requested, ['syncStrategy', strategy, 'force']) === true),
  });
  return { syncOptions, isAutomated, engine };
}

/** An Application's engine under one version of Argo CD. Before 3.4, its own `Prune=false` protects nothing. */
export function engineUnder({ engine }: SyncPolicy, argo: ArgoBehaviour): Engine {
  return argo.hasPruneDefaults ? engine : { ...engine, syncDefaults: [] };
}
