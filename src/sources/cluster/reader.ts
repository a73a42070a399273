import { type ApiResource, queryKey } from '../../model/cluster';
import type { NotChecked } from '../../model/finding';
import { type Resource, groupKindOf } from '../../model/resource';
import { isSecret } from '../../model/secrets';
import { listOf } from '../../model/words';
import { compareText, groupBy, unique } from '../../util/collections';
import type { Cluster, ListOptions } from './client';
import { ApiError, isForbidden } from './http';

const FORBIDDEN = 'your rights forbid reading them';

/** Reads on when one kind cannot be read, and remembers which. */
export class Reader {
  readonly unreadable = new Set<string>();
  readonly answered = new Set<string>();
  readonly #refusals: { api: ApiResource; status: number }[] = [];
  readonly #narrowed: NotChecked[] = [];

  constructor(private readonly cluster: Cluster) {}

  /** With `keep`, an object that is not among the answer may exist all the same. */
  list(api: ApiResource, namespace?: string, keep?: ListOptions['keep']): Promise<Resource[]> {
    const fieldSelector = isSecret(api) ? 'type!=helm.sh/release.v1' : undefined;
    const labelSelector = groupKindOf(api) === 'ConfigMap' ? 'owner!=helm' : undefined;
    const reading = this.cluster.list(api, { namespace, fieldSelector, labelSelector, keep });
    return this.#record(api, keep ? undefined : queryKey(api, namespace), reading);
  }

  /** All over the cluster, or in `namespaces` alone for a user whose rights end there. */
  async listEverywhere(api: ApiResource, namespaces: readonly string[]): Promise<Resource[]> {
    const reading = this.cluster.list(api);
    if (!api.namespaced || !(await reading.then(() => false, isForbidden)))
      return this.#record(api, queryKey(api), reading);
    const objects = (await Promise.all(namespaces.map((namespace) => this.list(api, namespace)))).flat();
    if (!this.unreadable.has(groupKindOf(api))) {
      const what = `live objects of kind ${api.kind} outside namespace ${listOf(namespaces)}`;
      this.#narrowed.push({ what, why: FORBIDDEN, limit: 'forbidden' });
    }
    return objects;
  }

  get(api: ApiResource, name: string, namespace?: string): Promise<Resource[]> {
    const reading = this.cluster.get(api, namespace, name).then((object) => (object ? [object] : []));
    return this.#record(api, queryKey(api, namespace, name), reading);
  }

  /** Rights that forbid a kind are the user's choice. A server that fails is a fault. */
  notChecked(): NotChecked[] {
    const refused = [...groupBy(this.#refusals, ({ status }) => status)].map(([status, refusals]): NotChecked => ({
      what: `live objects of kind ${listOf(unique(refusals.map(({ api }) => api.kind)).sort())}`,
      why: status === 403 ? FORBIDDEN : `the cluster answered ${status}`,
      limit: status === 403 ? 'forbidden' : undefined,
    }));
    return [...refused, ...this.#narrowed.toSorted((a, b) => compareText(a.what, b.what))];
  }

  async #record(api: ApiResource, key: string | undefined, reading: Promise<Resource[]>): Promise<Resource[]> {
    try {
      const objects = await reading;
      if (key) this.answered.add(key);
      return objects;
    } catch (error) {
      if (!(error instanceof ApiError) || error.status === 401) throw error;
      this.unreadable.add(groupKindOf(api));
      this.#refusals.push({ api, status: error.status });
      return [];
    }
  }
}
