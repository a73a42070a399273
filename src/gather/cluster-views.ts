import { SYSTEM_NAMESPACES, asInstalled, ownedBy } from '../kubernetes/assumed-cluster';
import type { ApiResource } from '../model/cluster';
import type { NotChecked } from '../model/finding';
import type { RenderRequest } from '../model/request';
import { type Resource, groupKindOf } from '../model/resource';
import type { Cluster } from '../sources/cluster/client';
import { ApiError } from '../sources/cluster/http';
import type { ClusterView } from '../sources/helm/fake-api-server';
import { isDefined } from '../util/collections';

/** The objects that are taken to exist. */
export interface Existing {
  /** Those that the release owns. */
  readonly tracked: readonly Resource[];
  readonly others: readonly Resource[];
}

/** Answers `lookup` with no cluster. */
export function findAmong(existing: () => Promise<Existing>, request: RenderRequest): ClusterView['find'] {
  return async (api, namespace, name) => {
    const releaseNamespace = { apiVersion: 'v1', kind: 'Namespace', name: request.namespace };
    const { tracked, others } = await existing();
    const unowned: Resource[] = [
      ...others,
      ...SYSTEM_NAMESPACES,
      { ...releaseNamespace, body: { metadata: { name: request.namespace } } },
    ];
    const matches = (object: Resource): boolean =>
      groupKindOf(object) === groupKindOf(api) &&
      (!name || object.name === name) &&
      (!namespace || (object.namespace ?? namespace) === namespace);
    const owned = tracked.filter(matches).map((object) => ownedBy(object, request.releaseName, request.namespace));
    return [...owned, ...unowned.filter(matches)].map(asInstalled);
  };
}

/** What `lookup` read from a real cluster, and what it was not allowed to. */
export interface LookupLog {
  readonly seen: Resource[];
  readonly notChecked: NotChecked[];
}

/** Answers `lookup` from a real cluster, asking once however many renders there are. */
export function findLive(cluster: Cluster, log: LookupLog): ClusterView['find'] {
  const answers = new Map<string, Promise<Resource[]>>();
  async function ask(api: ApiResource, namespace?: string, name?: string): Promise<Resource[]> {
    try {
      const found = name
        ? [await cluster.get(api, namespace, name)].filter(isDefined)
        : await cluster.list(api, { namespace });
      log.seen.push(...found);
      return found;
    } catch (error) {
      if (!(error instanceof ApiError) || (error.status !== 403 && error.status !== 404)) throw error;
      const what = `the chart's lookup of ${name ? `${api.kind} ${name}` : api.plural}`;
      if (error.status === 403)
        log.notChecked.push({ what, why: 'your rights forbid it, so it found nothing', limit: 'forbidden' });
      return [];
    }
  }
  return async (api, namespace, name) => {
    const key = [api.apiVersion, api.kind, namespace, name].join('/');
    const answer = answers.get(key) ?? ask(api, namespace, name);
    answers.set(key, answer);
    return (await answer).map((object) => object.body);
  };
}
