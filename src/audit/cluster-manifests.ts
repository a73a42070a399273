import { isGitOpsObject } from '../declarations/kinds';
import { type Deployable, familyOf, targetName } from '../gitops/deployable';
import { renderDeployable } from '../gitops/render';
import { addOnsAmong } from '../kubernetes/assumed-cluster';
import type { ApiResource } from '../model/cluster';
import type { NotChecked } from '../model/finding';
import { type Resource, groupOf, inNamespace, isCrd, keyOf, withBody } from '../model/resource';
import type { Upgrade } from '../model/upgrade';
import { groupBy, unique } from '../util/collections';
import { CheckError, badInputOnly } from '../util/errors';
import { once } from '../util/memoize';
import { hasWaivers } from '../verdict/waiver-annotations';
import { type ManifestIndex, indexManifests } from './whole-repo/manifest-index';
import { chartMentions } from './whole-repo/mentions';
import { chartsAffectedBy } from './whole-repo/neighbours';
import { isUnplacedChart } from './whole-repo/reach';

/** The manifests that share a cluster with each deployable: the user's objects, which its upgrade may break. */
export class ClusterManifests {
  readonly #byCluster: Map<string, Deployable[]>;
  readonly #everywhere: Deployable[];
  readonly #indexes = new Map<string, ManifestIndex>();
  readonly #rendered = new Map<Deployable, Promise<Resource[] | CheckError>>();

  constructor(deployables: readonly Deployable[]) {
    this.#byCluster = groupBy(deployables, ({ cluster }) => cluster);
    // Manifests that no object declares and no folder assigns could be applied to any cluster.
    this.#everywhere = deployables.filter(({ declaration, cluster }) => !declaration && !cluster);
  }

  inCluster(cluster: string): readonly Resource[] {
    return this.#indexOf(cluster).objects;
  }

  /** Any of these may have gone into an object around a deployable. */
  secretsAround({ cluster }: Deployable): string[] {
    return this.#indexOf(cluster).secrets;
  }

  /** The controllers' own objects matter only to an upgrade of the controllers. */
  around(deployable: Deployable): Resource[] {
    return [...this.near(deployable), ...this.distant(deployable)];
  }

  /** Those of them that any upgrade of it may bear on. */
  near({ cluster, name, namespace, content }: Deployable): Resource[] {
    const { gitOps, general, local } = this.#indexOf(cluster);
    const own = new Set(content.objects);
    const isController = /flux|argo/.test(`${name} ${content.pins[0]?.pin().chart}`);
    return [...(isController ? gitOps : []), ...general, ...local.in(namespace)].filter((object) => !own.has(object));
  }

  /** The rest, or as much of it as one upgrade can bear on. */
  distant(deployable: Deployable, upgrade?: Upgrade): Resource[] {
    const { local } = this.#indexOf(deployable.cluster);
    const own = new Set(deployable.content.objects);
    const reached = upgrade ? local.reachedBy(upgrade) : local.all;
    return reached.filter((object) => object.namespace !== deployable.namespace && !own.has(object));
  }

  /** The add-ons' APIs that the rest of a deployable's cluster installs or uses: in manifests, and in the repo's charts. */
  async addOnsAround({ cluster, identity }: Deployable): Promise<ApiResource[]> {
    const { addOns, withCrds } = this.#indexOf(cluster);
    const others = withCrds().filter((other) => other.identity !== identity);
    const rendered = await Promise.all(others.map((other) => this.#render(other)));
    const ofCharts = rendered.flatMap((each) => (each instanceof CheckError ? [] : each));
    return addOnsAmong([...addOns.flatMap((each) => (each.identity === identity ? [] : each.object)), ...ofCharts]);
  }

  /** What the repo's other charts render: all of it where the upgrade may affect them, else the objects of some API `groups`. */
  async renderedAround(
    deployable: Deployable,
    upgrade: Upgrade,
    groups: readonly string[],
  ): Promise<{ objects: Resource[]; notChecked: NotChecked[] }> {
    const objects: Resource[] = [];
    const notChecked: NotChecked[] = [];
    const others = this.#indexOf(deployable.cluster).deployables.filter(
      ({ identity }) => identity !== deployable.identity,
    );
    const applied = others.filter((other) => !other.unreached && !isUnplacedChart(other));
    const affected = new Set(deployable.unreached ? [] : await chartsAffectedBy(upgrade, deployable, applied));
    for (const other of others) {
      if (!affected.has(other) && !groups.some((group) => chartMentions(other, group))) continue;
      const rendered = await this.#render(other);
      const listed = new Set(other.content.objects?.map(keyOf));
      const matters = (object: Resource): boolean =>
        (affected.has(other) ? !isGitOpsObject(object) : groups.includes(groupOf(object.apiVersion))) &&
        !listed.has(keyOf(object));
      // The reason may quote a value of its Secrets.
      if (rendered instanceof CheckError)
        notChecked.push({
          what: `the objects of ${targetName(other)}`,
          why: 'its chart does not render',
          limit: 'unchanged',
        });
      else objects.push(...rendered.filter(matters).map((object) => atItsRelease(object, other)));
    }
    return { objects, notChecked };
  }

  /** The `keyOf` of those `removed` objects that another deployable applies, or that are among the `rendered` ones of others. */
  takenOver(
    { cluster, identity }: Deployable,
    removed: readonly Resource[],
    rendered: readonly Resource[],
  ): Set<string> {
    const others = (this.#byCluster.get(cluster) ?? []).filter(
      (other) => !other.unreached && other.identity !== identity,
    );
    const names = new Set(removed.map(({ name }) => name));
    const kept = [...others.flatMap(({ content }) => content.objects ?? []), ...rendered].filter(({ name }) =>
      names.has(name),
    );
    // Whether a kind has a namespace is not known here.
    return new Set(kept.flatMap((object) => [object, inNamespace(object, undefined)]).map(keyOf));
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

  #indexOf(cluster: string): ManifestIndex {
    return once(this.#indexes, cluster, () =>
      indexManifests(unique([...this.#everywhere, ...(this.#byCluster.get(cluster) ?? [])])),
    );
  }
}

/** A remote chart's template is no place that the user can change. A waiver in one must still be seen as the chart's. */
function atItsRelease(object: Resource, { location }: Deployable): Resource {
  if (object.origin?.lineOf || isCrd(object) || hasWaivers(object)) return object;
  const { file, line } = location();
  return { ...withBody(object, object.body), origin: { file, lineOf: () => line } };
}
