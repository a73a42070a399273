// Reads a live Application.
import { sourcesAt } from '../../declarations/argocd/application';
import type { ArgoSource } from '../../declarations/argocd/source';
import { specOf, textOf } from '../../declarations/fields';
import type { ApiResource } from '../../model/cluster';
import { type Resource, type ResourceRef, withBody } from '../../model/resource';
import type { Cluster } from '../../sources/cluster/client';
import { unique } from '../../util/collections';
import { CheckError } from '../../util/errors';
import { type JsonObject, asArray, asObject, asString, objectsIn } from '../../util/json';
import { valueAt } from '../../util/path';

/** A source, and what its `targetRevision` came to where that is known. */
export interface PinnedSource extends ArgoSource {
  readonly revision?: string;
}

const ARGO = { apiVersion: 'argoproj.io/v1alpha1', namespaced: true };
export const APPLICATIONS: ApiResource = { ...ARGO, kind: 'Application', plural: 'applications' };
const PROJECTS: ApiResource = { ...ARGO, kind: 'AppProject', plural: 'appprojects' };

export const USUAL_NAMESPACE = 'argocd';

/**
 * Undefined while the app is being created: Argo CD renders it before it stores it. Its project must exist even then,
 * which keeps a wrong cluster or namespace from passing for a first sync.
 */
export async function findApplication(
  home: Cluster,
  instanceName: string,
  project = 'default',
  argoNamespace?: string,
): Promise<{ application?: Resource; argoNamespace: string }> {
  const [, ownNamespace, name = ''] = /^(?:([^_]*)_)?(.*)$/.exec(instanceName) ?? [];
  const candidates = argoNamespace ? [argoNamespace] : unique([home.namespace, USUAL_NAMESPACE]);
  for (const namespace of candidates) {
    const application = await home.get(APPLICATIONS, ownNamespace ?? namespace, name);
    if (application) return { application, argoNamespace: controllerNamespaceOf(application) ?? namespace };
    if (await home.get(PROJECTS, namespace, project)) return { argoNamespace: namespace };
  }
  throw new CheckError(
    `neither the Application nor its project is in namespace ${candidates.join(' or ')}; set HERMES_CHECK_ARGOCD_NAMESPACE`,
  );
}

export function controllerNamespaceOf({ body }: Resource): string | undefined {
  return asString(valueAt(body, 'status.controllerNamespace'));
}

/** The sources of the last complete sync. */
export function deployedSources(application: Resource): PinnedSource[] {
  const entry = objectsIn(valueAt(application.body, 'status.history')).at(-1);
  return entry ? pinnedIn(application, entry) : [];
}

/** The sources of the sync that is running or waiting, else those of the spec. */
export function comingSources(application: Resource): PinnedSource[] {
  const { phase, syncResult } = asObject(valueAt(application.body, 'status.operationState'));
  const sync = asObject(phase === 'Running' && syncResult ? syncResult : valueAt(application.body, 'operation.sync'));
  const namesSources = asArray(sync.sources).length > 0 || valueAt(sync, 'source.repoURL');
  const { source, sources } = namesSources ? sync : specOf(application);
  return pinnedIn(application, { ...sync, source, sources });
}

function pinnedIn(application: Resource, { source, sources, revision, revisions }: JsonObject): PinnedSource[] {
  const resolved = asArray(sources).length > 0 ? asArray(revisions) : [revision];
  const written = sourcesAt(withBody(application, { spec: { source, sources } }), ['spec']);
  return written.map((each, index) => ({ ...each, revision: textOf(resolved[index]) }));
}

/** The objects of the last comparison: those that are tracked, and those that were wanted. */
export function listedResources(application: Resource | undefined): (ResourceRef & { synced: boolean })[] {
  return objectsIn(valueAt(application?.body, 'status.resources')).map((entry) => ({
    apiVersion: [textOf(entry.group), textOf(entry.version) ?? 'v1'].filter(Boolean).join('/'),
    kind: textOf(entry.kind) ?? '',
    namespace: textOf(entry.namespace),
    name: textOf(entry.name) ?? '',
    synced: entry.status === 'Synced',
  }));
}
