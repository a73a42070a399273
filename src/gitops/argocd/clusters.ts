import { readApplication } from '../../declarations/argocd/application';
import { dataOf } from '../../kubernetes/keyed-data';
import { type Resource, labelOf } from '../../model/resource';
import { isEncrypted } from '../../model/sops';
import { repositoryId } from '../../util/address';
import { type JsonObject, asObject } from '../../util/json';

export interface ArgoCluster {
  readonly name: string;
  readonly server: string;
  readonly project: string;
  readonly metadata: { readonly labels: JsonObject; readonly annotations: JsonObject };
}

export const IN_CLUSTER: ArgoCluster = {
  name: 'in-cluster',
  server: 'https://kubernetes.default.svc',
  project: '',
  metadata: { labels: {}, annotations: {} },
};

export const CLUSTER_LABEL = 'argocd.argoproj.io/secret-type';

/** The cluster that a Secret registers with Argo CD, if it does. */
export function clusterIn(secret: Resource): ArgoCluster | undefined {
  if (secret.kind !== 'Secret' || labelOf(secret, CLUSTER_LABEL) !== 'cluster') return undefined;
  const entries = new Map([...dataOf(secret)].filter(([, text]) => !isEncrypted(text)));
  const { labels, annotations } = asObject(secret.body.metadata);
  const name = entries.get('name') ?? secret.name;
  return {
    name,
    server: entries.get('server') ?? `https://${name}`,
    project: entries.get('project') ?? '',
    metadata: { labels: asObject(labels), annotations: asObject(annotations) },
  };
}

/** The name of the cluster that an Application deploys to. `home` is the one that Argo CD runs in. */
export function destinationName(application: Resource, clusters: readonly ArgoCluster[], home: string): string {
  const { name, server } = readApplication(application).destination;
  const known = [IN_CLUSTER, ...clusters].find((cluster) => (name ? cluster.name === name : cluster.server === server));
  if (known?.server === IN_CLUSTER.server) return home;
  return name ?? known?.name ?? (server ? repositoryId(server) : home);
}
