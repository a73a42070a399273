import { existsSync } from 'node:fs';
import type { OutgoingHttpHeaders } from 'node:http';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { load } from 'js-yaml';
import { unique } from '../../util/collections';
import { CheckError, firstLineOf } from '../../util/errors';
import { type Json, type JsonObject, asObject, asString, isObject, objectsIn, stringsIn } from '../../util/json';
import { exists, readText } from '../files';
import { type Connection, connectionOf } from './connection';

interface KubeconfigFile {
  readonly config: KubeConfig;
  /** The client library drops some of the fields that Helm reads. */
  readonly written: JsonObject;
  readonly folder: string;
}

const PLUGIN_EXTENSION = 'client.authentication.k8s.io/exec';

/** The cluster that Helm would use: the kubeconfig or the pod's service account, under every `HELM_KUBE*` variable. */
export function helmConnection(env = process.env): Connection {
  const files = pathsOf(env.KUBECONFIG).map(readKubeconfig);
  const found = merge(files);
  const contextName = env.HELM_KUBECONTEXT || found.currentContext;
  const context = found.getContextObject(contextName);
  if (!context && env.HELM_KUBECONTEXT) throw new CheckError(`the kubeconfig has no context "${contextName}"`);
  const cluster = found.getCluster(context?.cluster ?? '');
  const user = found.getUser(context?.user ?? '');
  const { entry: written, folder } = writtenEntry(files, 'user', context?.user);

  const server = env.HELM_KUBEAPISERVER || cluster?.server;
  if (!server) throw new CheckError('no cluster is configured: set KUBECONFIG, or use `diff`, which needs none');
  const insecure = env.HELM_KUBEINSECURE_SKIP_TLS_VERIFY === 'true';
  const authority = env.HELM_KUBECAFILE ? { caFile: env.HELM_KUBECAFILE, caData: undefined } : {};
  const tokenFile = asString(written.tokenFile);
  const token = env.HELM_KUBETOKEN || (tokenFile ? readText(resolve(folder, tokenFile)).trim() : user?.token);
  // A plugin is passed over when there is another way to sign in.
  const exec = token || user?.certData || user?.certFile ? undefined : written.exec;
  const extensions = objectsIn(writtenEntry(files, 'cluster', context?.cluster).entry.extensions);
  const clusterConfig = extensions.find(({ name }) => name === PLUGIN_EXTENSION)?.extension;
  return connectionOf(
    {
      ...cluster,
      ...authority,
      name: 'cluster',
      server: server.includes('://') ? server : `https://${server}`,
      skipTLSVerify: insecure || server.startsWith('http:') || (cluster?.skipTLSVerify ?? false),
      tlsServerName: env.HELM_KUBETLS_SERVER_NAME || cluster?.tlsServerName,
    },
    {
      ...user,
      name: 'user',
      token,
      exec: undefined,
      authProvider: env.HELM_KUBETOKEN ? undefined : (user?.authProvider as unknown),
      impersonateUser: env.HELM_KUBEASUSER || user?.impersonateUser,
    },
    {
      namespace: env.HELM_NAMESPACE || context?.namespace,
      headers: impersonationHeaders(written, env),
      plugin: isObject(exec) ? { exec, folder, clusterConfig } : undefined,
    },
  );
}

/** Those beyond the user's name, which the client library sends. */
function impersonationHeaders(user: JsonObject, env: NodeJS.ProcessEnv): OutgoingHttpHeaders {
  // Helm hands a plugin each group twice.
  const given = unique((env.HELM_KUBEASGROUPS ?? '').split(',').filter(Boolean));
  const headers: [string, string[]][] = [
    ['Impersonate-Group', given.length > 0 ? given : stringsIn(user['as-groups'])],
    ['Impersonate-Uid', stringsIn([user['as-uid'] ?? null])],
    ...Object.entries(asObject(user['as-user-extra'])).map(([key, values]): [string, string[]] => [
      `Impersonate-Extra-${encodeURIComponent(key)}`,
      stringsIn(values),
    ]),
  ];
  return Object.fromEntries(headers.filter(([, values]) => values.length > 0));
}

/** A missing file is passed over. So is a home folder that cannot be entered, as a pod's often cannot. */
function pathsOf(variable: string | undefined): string[] {
  return variable ? variable.split(delimiter).filter(exists) : [join(homedir(), '.kube', 'config')].filter(existsSync);
}

function readKubeconfig(file: string): KubeconfigFile {
  const [text, folder, config] = [readText(file), resolve(dirname(file)), new KubeConfig()];
  try {
    const written = asObject(load(text, { json: true }) as Json);
    config.loadFromString(JSON.stringify(written), { onInvalidEntry: 'filter' });
    config.makePathsAbsolute(folder);
    return { config, written, folder };
  } catch (error) {
    throw new CheckError(`not a kubeconfig: ${firstLineOf(error)}`, { file });
  }
}

/** As kubectl merges them: the first file to name something wins. */
function merge(files: readonly KubeconfigFile[]): KubeConfig {
  const merged = new KubeConfig();
  if (files.length === 0 && process.env.KUBERNETES_SERVICE_HOST) merged.loadFromCluster();
  else {
    merged.loadFromOptions({
      clusters: files.flatMap(({ config }) => config.clusters),
      users: files.flatMap(({ config }) => config.users),
      contexts: files.flatMap(({ config }) => config.contexts),
      currentContext: files.find(({ config }) => config.currentContext)?.config.currentContext ?? '',
    });
  }
  return merged;
}

/** A user or a cluster as it is written, and the folder that its paths count from. */
function writtenEntry(
  files: readonly KubeconfigFile[],
  kind: 'user' | 'cluster',
  name: string | undefined,
): { entry: JsonObject; folder: string } {
  for (const { written, folder } of files) {
    const found = objectsIn(written[`${kind}s`]).find((each) => each.name === name);
    if (found) return { entry: asObject(found[kind]), folder };
  }
  return { entry: {}, folder: '.' };
}
