import { existsSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { Cluster, User } from '@kubernetes/client-node/dist/config_types.js';
import { unique } from '../../util/collections';
import { CheckError, messageOf } from '../../util/errors';
import { withoutParsedText } from '../../yaml/errors';

/** How to reach one API server. */
export interface Connection {
  readonly server: string;
  readonly namespace: string;
  /** TLS settings and credentials. A credential plugin runs only when its last token has expired. */
  requestOptions(): Promise<RequestOptions>;
}

/** The cluster that Helm would use: the kubeconfig or the pod's service account, under every `HELM_KUBE*` variable. */
export function helmConnection(env = process.env): Connection {
  const found = loadKubeconfig(env.KUBECONFIG);
  const contextName = env.HELM_KUBECONTEXT || found.currentContext;
  const context = found.getContextObject(contextName);
  if (!context && env.HELM_KUBECONTEXT) throw new CheckError(`the kubeconfig has no context "${contextName}"`);
  const cluster = found.getCluster(context?.cluster ?? '');
  const user = found.getUser(context?.user ?? '');

  const server = env.HELM_KUBEAPISERVER || cluster?.server;
  if (!server) throw new CheckError('no cluster is configured: set KUBECONFIG, or use `diff`, which needs none');
  const insecure = env.HELM_KUBEINSECURE_SKIP_TLS_VERIFY === 'true';
  const authority = env.HELM_KUBECAFILE ? { caFile: env.HELM_KUBECAFILE, caData: undefined } : {};
  const token = env.HELM_KUBETOKEN ? { token: env.HELM_KUBETOKEN, exec: undefined, authProvider: undefined } : {};
  // Helm hands a plugin each group twice.
  const groups = unique((env.HELM_KUBEASGROUPS ?? '').split(',').filter(Boolean));
  return connectionOf(
    {
      ...cluster,
      ...authority,
      name: 'cluster',
      server: server.includes('://') ? server : `https://${server}`,
      skipTLSVerify: insecure || server.startsWith('http:') || (cluster?.skipTLSVerify ?? false),
      tlsServerName: env.HELM_KUBETLS_SERVER_NAME || cluster?.tlsServerName,
    },
    { ...user, ...token, name: 'user', impersonateUser: env.HELM_KUBEASUSER || user?.impersonateUser },
    env.HELM_NAMESPACE || context?.namespace,
    groups,
  );
}

export function connectionOf(cluster: Cluster, user: User, namespace = 'default', groups: string[] = []): Connection {
  const config = new KubeConfig();
  config.loadFromClusterAndUser(cluster, user);
  return {
    server: cluster.server.replace(/\/$/, ''),
    namespace,
    async requestOptions() {
      const options: RequestOptions = { headers: groups.length > 0 ? { 'Impersonate-Group': groups } : {} };
      await config.applyToHTTPSOptions(options).catch((error: unknown) => {
        throw new CheckError(`could not get credentials for ${cluster.server}: ${firstLine(error)}`);
      });
      return options;
    },
  };
}

/** As kubectl merges them: a missing file is passed over, and the first file to name something wins. */
function loadKubeconfig(paths: string | undefined): KubeConfig {
  const merged = new KubeConfig();
  const files = (paths ? paths.split(delimiter) : [join(homedir(), '.kube', 'config')]).filter((file) =>
    existsSync(file),
  );
  const configs = files.map((file) => {
    const config = new KubeConfig();
    try {
      config.loadFromFile(file, { onInvalidEntry: 'filter' });
    } catch (error) {
      throw new CheckError(`not a kubeconfig: ${firstLine(error)}`, { file });
    }
    return config;
  });
  if (configs.length === 0 && process.env.KUBERNETES_SERVICE_HOST) merged.loadFromCluster();
  else {
    merged.loadFromOptions({
      clusters: configs.flatMap((config) => config.clusters),
      users: configs.flatMap((config) => config.users),
      contexts: configs.flatMap((config) => config.contexts),
      currentContext: configs.find((config) => config.currentContext)?.currentContext ?? '',
    });
  }
  return merged;
}

/** What follows the first line is an excerpt of the file, which may hold a token. */
function firstLine(error: unknown): string {
  return withoutParsedText(messageOf(error).split('\n')[0] ?? '');
}
