import { readApplication } from '../../declarations/argocd/application';
import { dataOf } from '../../kubernetes/keyed-data';
import type { ApiResource } from '../../model/cluster';
import type { Resource } from '../../model/resource';
import { Cluster } from '../../sources/cluster/client';
import type { Connection } from '../../sources/cluster/connection';
import { isForbidden } from '../../sources/cluster/http';
import { withoutSlash } from '../../util/address';
import { CheckError, NotGiven, badInputOnly, expectedOnly } from '../../util/errors';
import { type Json, type JsonObject, asObject, asString } from '../../util/json';

/** The cluster that Argo CD runs in. */
export interface Home {
  readonly cluster: Cluster;
  readonly argoNamespace: string;
  /** A kubeconfig with a context for each remote destination. Default: `$KUBECONFIG`. */
  readonly destinations?: string;
}

const IN_CLUSTER = { name: 'in-cluster', server: 'https://kubernetes.default.svc' };
const SECRETS: ApiResource = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets', namespaced: true };

/**
 * The cluster that an Application deploys to: through a context of its name, else through Argo CD's own credentials.
 * It throws `NotGiven` when there is no way to it, as opposed to one that fails.
 */
export async function openDestination(application: Resource, home: Home): Promise<Cluster> {
  const { destination } = readApplication(application);
  const field = destination.server ? 'server' : 'name';
  const wanted = withoutSlash(destination[field] ?? '');
  if (!wanted) throw new CheckError('the Application names no destination');
  if (wanted === IN_CLUSTER[field]) return home.cluster;

  const named = await contextNamed(wanted, home).catch(badInputOnly);
  const cluster = named instanceof CheckError ? await registered(field, wanted, home).catch(expectedOnly) : named;
  if (cluster instanceof CheckError) {
    const message = `no kubeconfig context is named ${wanted}, and ${cluster.message}`;
    throw new (cluster instanceof NotGiven || isForbidden(cluster) ? NotGiven : CheckError)(message);
  }
  await cluster.apis();
  return cluster;
}

async function contextNamed(name: string, { destinations = process.env.KUBECONFIG }: Home): Promise<Cluster> {
  const { helmConnection } = await import('../../sources/cluster/kubeconfig');
  return new Cluster(helmConnection({ KUBECONFIG: destinations, HELM_KUBECONTEXT: name }));
}

async function registered(field: string, wanted: string, { cluster, argoNamespace }: Home): Promise<Cluster> {
  const labelSelector = 'argocd.argoproj.io/secret-type=cluster';
  const secrets = await cluster.list(SECRETS, { namespace: argoNamespace, labelSelector });
  const entries = secrets.map(dataOf).find((each) => withoutSlash(each.get(field) ?? '') === wanted);
  if (!entries) throw new NotGiven('Argo CD has no cluster Secret for it');
  const server = withoutSlash(entries.get('server') ?? '');
  return server === IN_CLUSTER.server
    ? cluster
    : new Cluster(await connect(server, parseConfig(entries.get('config'))));
}

function parseConfig(text = '{}'): JsonObject {
  try {
    return asObject(JSON.parse(text) as Json);
  } catch {
    throw new CheckError('the config in its cluster Secret is not JSON');
  }
}

async function connect(server: string, config: JsonObject): Promise<Connection> {
  if (config.execProviderConfig ?? config.awsAuthConfig) {
    throw new NotGiven('its cluster Secret signs in through a program, which is not run');
  }
  const { connectionOf } = await import('../../sources/cluster/connection');
  const tls = asObject(config.tlsClientConfig);
  const endpoint = { server, caData: asString(tls.caData), tlsServerName: asString(tls.serverName) };
  return connectionOf(
    { name: 'destination', ...endpoint, skipTLSVerify: tls.insecure === true },
    {
      name: 'argocd',
      token: asString(config.bearerToken),
      username: asString(config.username),
      password: asString(config.password),
      certData: asString(tls.certData),
      keyData: asString(tls.keyData),
    },
  );
}
