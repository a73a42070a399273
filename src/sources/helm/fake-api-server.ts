import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { ApiResource } from '../../model/cluster';
import { groupOf, versionOf } from '../../model/resource';
import { groupBy, unique } from '../../util/collections';
import type { Json, JsonObject } from '../../util/json';
import { discard, scratchFolder } from '../scratch';

/** The cluster as a chart's templates see it. */
export interface ClusterView {
  readonly kubeVersion: string;
  readonly apis: readonly ApiResource[];
  /** Answers `lookup`: every object of a kind, narrowed to a namespace and a name when they are given. */
  readonly find: (api: ApiResource, namespace?: string, name?: string) => Promise<JsonObject[]>;
}

export interface FakeApiServer {
  /** Points Helm at it. */
  readonly env: NodeJS.ProcessEnv;
  /** Ends it, and throws what went wrong while it answered. */
  close(): void;
}

/**
 * A read-only API server on loopback, so that `.Capabilities` and `lookup` answer as the target cluster would.
 * Helm sends no credentials over plain HTTP, so a random path keeps the machine's other users out.
 */
export async function startFakeApiServer(view: ClusterView): Promise<FakeApiServer> {
  const prefix = `/${randomUUID()}`;
  let failure: Error | undefined;
  const server = createServer(({ method, url = '' }, response) => {
    const path = url.split('?')[0] ?? '';
    const allowed = method === 'GET' && path.startsWith(`${prefix}/`);
    const send = (status: number, body: Json): void => {
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    };
    (allowed ? answer(view, path.slice(prefix.length)) : Promise.resolve(undefined)).then(
      (body) => (body ? send(200, body) : send(404, NOT_FOUND)),
      (error: Error) => {
        failure ??= error;
        send(400, {});
      },
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const cache = scratchFolder();
  return {
    env: {
      HELM_KUBEAPISERVER: `http://127.0.0.1:${port}${prefix}`,
      KUBECACHEDIR: cache,
      HELM_QPS: '1000',
      HELM_BURST_LIMIT: '1000',
    },
    close() {
      server.close().closeAllConnections();
      discard(cache);
      if (failure) throw failure;
    },
  };
}

const NOT_FOUND = { apiVersion: 'v1', kind: 'Status', status: 'Failure', reason: 'NotFound', code: 404 };
const OBJECT_PATH = /^\/(?:api\/(v1)|apis\/([^/]+\/[^/]+))(?:(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?)?$/;

async function answer(view: ClusterView, path: string): Promise<Json | undefined> {
  if (path === '/version') {
    const [major, minor] = view.kubeVersion.split('.');
    return { major, minor, gitVersion: `v${view.kubeVersion}` };
  }
  if (path === '/api') return { kind: 'APIVersions', versions: ['v1'] };
  const { apis } = view;
  if (path === '/apis') return groupList(apis);

  const [, core, grouped, namespace, plural, name] = OBJECT_PATH.exec(path) ?? [];
  const apiVersion = core ?? grouped;
  const served = apis.filter((api) => api.apiVersion === apiVersion);
  if (served.length > 0 && !plural) return resourceList(apiVersion, served);

  const api = served.find((candidate) => candidate.plural === plural);
  if (!api) return undefined;
  const found = await view.find(api, namespace, name && decodeURIComponent(name));
  const items = found.map((object) => ({ ...object, apiVersion, kind: api.kind }));
  return name ? items[0] : { apiVersion, kind: `${api.kind}List`, metadata: {}, items };
}

function groupList(apis: readonly ApiResource[]): Json {
  const apiVersions = unique(apis.map((api) => api.apiVersion)).filter((apiVersion) => apiVersion !== 'v1');
  const groups = [...groupBy(apiVersions, groupOf)].map(([name, members]) => {
    const versions = members.map((groupVersion) => ({ groupVersion, version: versionOf(groupVersion) }));
    return { name, versions, preferredVersion: versions[0] };
  });
  return { apiVersion: 'v1', kind: 'APIGroupList', groups };
}

function resourceList(groupVersion: string | undefined, apis: readonly ApiResource[]): Json {
  const resources = apis.map(({ plural, kind, namespaced }) => ({
    name: plural,
    kind,
    namespaced,
    verbs: ['get', 'list'],
  }));
  return { apiVersion: 'v1', kind: 'APIResourceList', groupVersion, resources };
}
