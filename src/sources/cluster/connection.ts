import type { OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { Cluster, User } from '@kubernetes/client-node/dist/config_types.js';
import { CheckError, firstLineOf } from '../../util/errors';
import { type CredentialPlugin, credentialsFrom } from './credential-plugin';
import { proxyFor } from './proxy';

/** How to reach one API server. */
export interface Connection {
  readonly server: string;
  readonly namespace: string;
  /** TLS settings, the proxy and credentials. */
  requestOptions(): Promise<RequestOptions>;
}

interface ConnectionOptions {
  readonly namespace?: string;
  readonly headers?: OutgoingHttpHeaders;
  readonly plugin?: CredentialPlugin;
}

export function connectionOf(cluster: Cluster, user: User, options: ConnectionOptions = {}): Connection {
  const { namespace = 'default', headers, plugin } = options;
  if (!URL.canParse(cluster.server)) throw new CheckError(`${cluster.server} is not the address of a cluster`);
  const reached = { ...cluster, proxyUrl: cluster.proxyUrl || proxyFor(cluster.server) };
  const credentials = plugin && credentialsFrom(plugin, cluster);
  const config = new KubeConfig();
  return {
    server: cluster.server.replace(/\/$/, ''),
    namespace,
    async requestOptions() {
      const request: RequestOptions = { headers: { ...headers } };
      try {
        config.loadFromClusterAndUser(reached, { ...user, ...(await credentials?.()) });
        await config.applyToHTTPSOptions(request);
      } catch (error) {
        throw new CheckError(`could not get credentials for ${cluster.server}: ${firstLineOf(error)}`);
      }
      return request;
    },
  };
}
