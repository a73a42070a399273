import { type Reference, namespaceOf } from '../declarations/flux/references';
import { isFluxSource } from '../declarations/kinds';
import type { Resource } from '../model/resource';
import { groupBy, uniqueBy } from '../util/collections';
import { lazy, once } from '../util/memoize';
import { type ArgoCluster, CLUSTER_LABEL, clusterIn } from './argocd/clusters';
import { clusterNamedBy } from './clusters';
import { artifactsOf } from './flux/artifact-generator';
import { type ManifestFile, writtenObjects } from './survey';

/** The objects that others refer to by name: Flux sources, ConfigMaps and Secrets. */
export class ObjectIndex {
  readonly #applied = new Map<string, Map<string, Resource>>();
  readonly #argoClusters: ArgoCluster[];
  readonly #written: () => Map<string, Resource[]>;

  constructor(
    files: readonly ManifestFile[],
    private readonly reached: ReadonlySet<string>,
  ) {
    const secrets = writtenObjects(files.filter(({ text }) => text.includes(CLUSTER_LABEL)));
    this.#argoClusters = secrets.flatMap((secret) => clusterIn(secret) ?? []);
    this.#written = lazy(() => {
      const objects = writtenObjects(files.filter(({ text }) => /ConfigMap|Secret|source\.toolkit/.test(text)));
      return groupBy(objects.filter(isReferable), ({ kind, name }) => `${kind}/${name}`);
    });
  }

  add(cluster: string, object: Resource): void {
    const objects = once(this.#applied, cluster, () => new Map<string, Resource>());
    const namespace = namespaceOf(object);
    if (isReferable(object)) objects.set(keyOf({ kind: object.kind, namespace, name: object.name }), object);
    for (const name of artifactsOf(object)) objects.set(keyOf({ kind: 'ExternalArtifact', namespace, name }), object);
    const argoCluster = clusterIn(object);
    if (argoCluster) this.#argoClusters.push(argoCluster);
  }

  /** An object that is known to be applied to the cluster. */
  applied(cluster: string, reference: Reference): Resource | undefined {
    return this.#applied.get(cluster)?.get(keyOf(reference));
  }

  /** The applied object, else the only one of that name that is no other cluster's. A bootstrap script may apply that. */
  find(cluster: string, reference: Reference): Resource | undefined {
    const applied = this.applied(cluster, reference);
    if (applied) return applied;
    const candidates = (this.#written().get(`${reference.kind}/${reference.name}`) ?? []).filter((object) => {
      const { namespace = reference.namespace, origin } = object;
      const file = origin?.file ?? '';
      const isOthers =
        ![cluster, ''].includes(clusterNamedBy(file)) || (this.reached.has(file) && !isFluxSource(object));
      return namespace === reference.namespace && !isOthers;
    });
    const [only, second] = uniqueBy(candidates, ({ body }) => JSON.stringify(body));
    return second ? undefined : only;
  }

  argoClusters(): ArgoCluster[] {
    return [...new Map(this.#argoClusters.map((cluster) => [cluster.name, cluster])).values()];
  }
}

function isReferable(object: Resource): boolean {
  return isFluxSource(object) || (object.apiVersion === 'v1' && ['ConfigMap', 'Secret'].includes(object.kind));
}

function keyOf({ kind, namespace, name }: Reference): string {
  return `${kind}/${namespace}/${name}`;
}
