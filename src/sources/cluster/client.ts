import { type Permission, isUrl } from '../../kubernetes/rbac/permissions';
import type { ApiResource } from '../../model/cluster';
import { type Resource, groupKindOf, toResource } from '../../model/resource';
import { isDefined } from '../../util/collections';
import { type JsonObject, asObject, asString, objectsIn, stringsIn } from '../../util/json';
import { lazy } from '../../util/memoize';
import { valueAt } from '../../util/path';
import type { Connection } from './connection';
import { ApiError, type ApiRequest, type ApiResponse, createSender } from './http';

export interface ListOptions {
  /** All namespaces when absent. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  metadataOnly?: boolean;
  /** Chooses among large objects as they arrive, a few at a time, so that the rest take no memory. */
  keep?: (object: Resource) => boolean;
}

export interface ServedApi extends ApiResource {
  readonly listable: boolean;
}

const PAGE_SIZE = 500;
const SMALL_PAGE_SIZE = 10;
/** Their servers are often down. They store nothing, so nothing of the user's goes unseen with them. */
const METRICS_API = /^(?:custom\.|external\.)?metrics\.k8s\.io\//;
const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json';

/** The cluster that Helm would use. The client library is loaded only here. */
export async function connectToCluster(): Promise<Cluster> {
  const { helmConnection } = await import('./kubeconfig');
  return new Cluster(helmConnection());
}

/** Helm takes `-n` off a plugin's command line, and sets `HELM_NAMESPACE` whether or not it was there. */
export async function namespaceGivenToHelm(): Promise<string | undefined> {
  const { HELM_NAMESPACE, ...others } = process.env;
  if (!others.HELM_PLUGIN_NAME) return undefined;
  const { helmConnection } = await import('./kubeconfig');
  return HELM_NAMESPACE === helmConnection(others).namespace ? undefined : HELM_NAMESPACE;
}

/** A cluster to read from. Its only other requests are dry runs, so nothing here can write. */
export class Cluster {
  /** Where the user's commands go by default. */
  readonly namespace: string;
  readonly #send: (request: ApiRequest) => Promise<ApiResponse>;

  /** @internal */
  constructor(connection: Connection) {
    this.namespace = connection.namespace;
    this.#send = createSender(connection);
  }

  /** As the server spells it: `v1.30.2-eks-1`. */
  readonly gitVersion = lazy(async () => asString((await this.#read('/version', 'its version')).gitVersion) ?? '');

  /** Discovery, each group's preferred version first. It throws when a group that may hold objects does not answer. */
  readonly apis = lazy(async (): Promise<ServedApi[]> => {
    const { groups } = await this.#read('/apis', 'its APIs');
    const versions = objectsIn(groups).flatMap((group) =>
      objectsIn(group.versions).map(({ groupVersion }) => asString(groupVersion)),
    );
    const lists = await Promise.all(
      ['v1', ...versions.filter(isDefined)].map((apiVersion) => this.#apisOf(apiVersion)),
    );
    return lists.flat();
  });

  /** The API that serves a kind: in the version asked for if possible, else in the preferred one. */
  async apiFor(wanted: { apiVersion: string; kind: string }): Promise<ServedApi | undefined> {
    const candidates = (await this.apis()).filter(
      (api) => api.kind === wanted.kind && groupKindOf(api) === groupKindOf(wanted),
    );
    return candidates.find((api) => api.apiVersion === wanted.apiVersion) ?? candidates[0];
  }

  /** The OpenAPI 3 schemas of one API version, by name. @internal */
  async schemas(apiVersion: string): Promise<JsonObject> {
    const { components } = await this.#read(
      `/openapi/v3/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}`,
      `the schemas of ${apiVersion}`,
    );
    return asObject(asObject(components).schemas);
  }

  /** Undefined when there is no such object. */
  async get(api: ApiResource, namespace: string | undefined, name: string): Promise<Resource | undefined> {
    const response = await this.#send({ method: 'GET', path: pathOf(api, namespace, name) });
    if (response.status === 404) return undefined;
    if (response.status !== 200) throw new ApiError(`could not read ${api.kind} ${name}`, response);
    return liveResource(api, response.body);
  }

  async list(api: ApiResource, options: ListOptions = {}): Promise<Resource[]> {
    try {
      return await this.#listPages(api, options);
    } catch (error) {
      // The page token expired, so the pages that were read no longer belong together.
      if (error instanceof ApiError && error.status === 410) return this.#listPages(api, options);
      throw error;
    }
  }

  /** Asks the server whether it would accept a write, with admission and quotas, and stores nothing. @internal */
  dryRun(request: ApiRequest, query: Record<string, string>): Promise<ApiResponse> {
    return this.#send({
      ...request,
      path: `${request.path}?${new URLSearchParams({ ...query, dryRun: 'All' }).toString()}`,
    });
  }

  /** As `kubectl auth can-i`. @internal */
  async allows(permission: Permission): Promise<boolean> {
    const { verb, group, name, namespace } = permission;
    const [resource, subresource] = permission.resource.split('/');
    const spec = isUrl(permission)
      ? { nonResourceAttributes: { verb, path: permission.resource } }
      : { resourceAttributes: { verb, group, resource, subresource, name, namespace } };
    const path = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
    const headers = { 'content-type': 'application/json' };
    const response = await this.dryRun({ method: 'POST', path, headers, body: { spec } }, {});
    if (response.status >= 300) throw new ApiError('could not ask the cluster for your rights', response);
    return valueAt(response.body, 'status.allowed') === true;
  }

  async #listPages(api: ApiResource, options: ListOptions): Promise<Resource[]> {
    const { namespace, metadataOnly, keep, ...selectors } = options;
    const objects: Resource[] = [];
    const headers = metadataOnly ? { accept: METADATA_ONLY } : undefined;
    let token: string | undefined;
    do {
      const parameters = Object.entries({
        ...selectors,
        limit: String(keep ? SMALL_PAGE_SIZE : PAGE_SIZE),
        continue: token,
      });
      const query = new URLSearchParams(
        parameters.filter((entry): entry is [string, string] => entry[1] !== undefined),
      );
      const page = await this.#read(`${pathOf(api, namespace)}?${query.toString()}`, api.plural, headers);
      const items = objectsIn(page.items).flatMap((item) => liveResource(api, item) ?? []);
      objects.push(...(keep ? items.filter(keep) : items));
      token = asString(valueAt(page, 'metadata.continue'));
    } while (token);
    return objects;
  }

  async #apisOf(apiVersion: string): Promise<ServedApi[]> {
    const response = await this.#send({ method: 'GET', path: rootOf(apiVersion) });
    const isGone = response.status === 404 && apiVersion !== 'v1';
    if (isGone || (response.status !== 200 && METRICS_API.test(apiVersion))) return [];
    if (response.status !== 200) throw new ApiError(`could not read the cluster's API ${apiVersion}`, response);
    return objectsIn(response.body.resources).flatMap(({ name, kind, namespaced, verbs }) => {
      if (typeof name !== 'string' || typeof kind !== 'string' || name.includes('/')) return [];
      return [
        {
          apiVersion,
          kind,
          plural: name,
          namespaced: namespaced === true,
          listable: stringsIn(verbs).includes('list'),
        },
      ];
    });
  }

  async #read(path: string, what: string, headers?: Record<string, string>): Promise<JsonObject> {
    const response = await this.#send({ method: 'GET', path, headers });
    if (response.status !== 200) throw new ApiError(`could not read ${what} from the cluster`, response);
    return response.body;
  }
}

function rootOf(apiVersion: string): string {
  return apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
}

export function pathOf(api: ApiResource, namespace?: string, name?: string): string {
  const steps = [
    ...(api.namespaced && namespace ? ['namespaces', namespace] : []),
    api.plural,
    ...(name ? [name] : []),
  ];
  return [rootOf(api.apiVersion), ...steps.map(encodeURIComponent)].join('/');
}

function liveResource({ apiVersion, kind }: ApiResource, object: JsonObject): Resource | undefined {
  const resource = toResource({ ...object, apiVersion, kind });
  return resource && { ...resource, live: true };
}
