import { isGitOpsObject } from '../declarations/kinds';
import { type Deployable, familyOf, targetName } from '../gitops/deployable';
import { renderDeployable } from '../gitops/render';
import { addOnsAmong } from '../kubernetes/assumed-cluster';
import type { ApiResource } from '../model/cluster';
import type { NotChecked } from '../model/finding';
import { type Resource, groupOf, inNamespace, keyOf } from '../model/resource';
import { groupBy, unique } from '../util/collections';
import { CheckError, badInputOnly } from '../util/errors';
import { memoize, once } from '../util/memoize';

const holdsCrds = memoize(
  ({ content }: Deployable): boolean =>
    content.chart !== undefined && content.mentions?.('CustomResourceDefinition') === true,
);

/** The manifests that share a cluster with each deployable: the user's objects, which its upgrade may break. */
export class ClusterManifests {
  readonly #byCluster: Map<string, Deployable[]>;
  readonly #everywhere: Deployable[];
  readonly #known = new Map<string, Resource[]>();
  readonly #rendered = new Map<Deployable, Promise<Resource[] | CheckError>>();

  constructor(deployables: readonly Deployable[]) {
    this.#byCluster = groupBy(deployables, ({ cluster }) => cluster);
    // Manifests that no object declares and no folder assigns could be applied to any cluster.
    this.#everywhere = deployables.filter(({ declaration, cluster }) => !declaration && !cluster);
  }

  inCluster(cluster: string): readonly Resource[] {
    return once(this.#known, cluster, () =>
      this.#deployablesIn(cluster).flatMap(({ content }) => content.objects ?? []),
    );
  }

  /** Any of these may have gone into an object around a deployable. */
  secretsAround({ cluster }: Deployable): string[] {
    return this.#deployablesIn(cluster).flatMap(({ content }) => content.unresolved?.secrets ?? []);
  }

  /** The controllers' own objects matter only to an upgrade of the controllers. */
  around({ cluster, name, content }: Deployable): Resource[] {
    const own = new Set(content.objects);
    const isController = /flux|argo/.test(`${name} ${content.pins[0]?.pin().chart}`);
    return this.inCluster(cluster).filter((object) => !own.has(object) && (isController || !isGitOpsObject(object)));
  }

  /** The add-ons' APIs that the rest of a deployable's cluster installs or uses: in manifests, and in the repo's charts. */
  async addOnsAround(deployable: Deployable): Promise<ApiResource[]> {
    const others = this.#deployablesIn(deployable.cluster).filter(
      ({ identity, unreached }) => identity !== deployable.identity && !unreached,
    );
    const rendered = await Promise.all(others.filter(holdsCrds).map((other) => this.#render(other)));
    const ofCharts = rendered.flatMap((each) => (each instanceof CheckError ? [] : each));
    return addOnsAmong([...others.flatMap(({ content }) => content.objects ?? []), ...ofCharts]);
  }

  /** The objects of some API groups that the repo's other charts render. */
  async renderedAround(
    deployable: Deployable,
    groups: readonly string[],
  ): Promise<{ objects: Resource[]; notChecked: NotChecked[] }> {
    const objects: Resource[] = [];
    const notChecked: NotChecked[] = [];
    for (const other of this.#deployablesIn(deployable.cluster)) {
      if (other.identity === deployable.identity || !groups.some((group) => other.content.mentions?.(group))) continue;
      const rendered = await this.#render(other);
      const listed = new Set(other.content.objects?.map(keyOf));
      // The reason may quote a value of its Secrets.
      if (rendered instanceof CheckError)
        notChecked.push({
          what: `the objects of ${targetName(other)}`,
          why: 'its chart does not render',
          limit: 'unchanged',
        });
      else
        objects.push(
          ...rendered.filter((object) => groups.includes(groupOf(object.apiVersion)) && !listed.has(keyOf(object))),
        );
    }
    return { objects, notChecked };
  }

  /** The `keyOf` of what the other sources of an Application have. It applies them as one, so objects may pass between them. */
  async inOtherSources(deployable: Deployable): Promise<Set<string>> {
    const isSibling = (other: Deployable): boolean => other !== deployable && familyOf(other) === familyOf(deployable);
    const siblings = this.#byCluster.get(deployable.cluster)?.filter(isSibling) ?? [];
    const rendered = await Promise.all(siblings.map((sibling) => this.#render(sibling)));
    // A source that does not render saves no object. Whether a kind has a namespace is not known here.
    const objects = rendered.flatMap((each) => (each instanceof CheckError ? [] : each));
    return new Set(objects.flatMap((object) => [object, inNamespace(object, undefined)]).map(keyOf));
  }

  #render(deployable: Deployable): Promise<Resource[] | CheckError> {
    return once(this.#rendered, deployable, () => renderDeployable(deployable).catch(badInputOnly));
  }

  #deployablesIn(cluster: string): Deployable[] {
    return unique([...this.#everywhere, ...(this.#byCluster.get(cluster) ?? [])]);
  }
}
