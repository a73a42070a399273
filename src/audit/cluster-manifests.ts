import { type Unit, targetName } from '../gitops/deployable';
import { isInstruction } from '../gitops/kinds';
import { renderUnit } from '../gitops/render';
import type { NotChecked } from '../model/finding';
import { type Resource, groupOf, keyOf } from '../model/resource';
import { groupBy, unique } from '../util/collections';
import { CheckError, expectedOnly } from '../util/errors';
import { once } from '../util/once';

/** The manifests that share a cluster with each unit: the user's objects, which its upgrade may break. */
export class Surroundings {
  readonly #byCluster: Map<string, Unit[]>;
  readonly #everywhere: Unit[];
  readonly #known = new Map<string, Resource[]>();
  readonly #rendered = new Map<Unit, Promise<Resource[] | CheckError>>();

  constructor(units: readonly Unit[]) {
    this.#byCluster = groupBy(units, ({ cluster }) => cluster);
    // Manifests that no object declares and no folder assigns could be applied to any cluster.
    this.#everywhere = units.filter(({ declaration, cluster }) => !declaration && !cluster);
  }

  inCluster(cluster: string): readonly Resource[] {
    return once(this.#known, cluster, () => this.#unitsIn(cluster).flatMap(({ payload }) => payload.objects ?? []));
  }

  /** Any of these may have gone into an object around a unit. */
  secretsAround({ cluster }: Unit): string[] {
    return this.#unitsIn(cluster).flatMap(({ payload }) => payload.doubts?.secrets ?? []);
  }

  /** The controllers' own objects matter only to an upgrade of the controllers. */
  around({ cluster, name, payload }: Unit): Resource[] {
    const own = new Set(payload.objects);
    const isController = /flux|argo/.test(`${name} ${payload.pins[0]?.pin().chart}`);
    return this.inCluster(cluster).filter((object) => !own.has(object) && (isController || !isInstruction(object)));
  }

  /** The objects of some API groups that the repo's other charts render. */
  async renderedAround(
    unit: Unit,
    groups: readonly string[],
  ): Promise<{ objects: Resource[]; notChecked: NotChecked[] }> {
    const objects: Resource[] = [];
    const notChecked: NotChecked[] = [];
    for (const other of this.#unitsIn(unit.cluster)) {
      if (other.identity === unit.identity || !groups.some((group) => other.payload.mentions?.(group))) continue;
      const rendered = await once(this.#rendered, other, () => renderUnit(other).catch(expectedOnly));
      const listed = new Set(other.payload.objects?.map(keyOf));
      // The reason may quote a value of its Secrets.
      if (rendered instanceof CheckError)
        notChecked.push({ what: `the objects of ${targetName(other)}`, why: 'its chart does not render' });
      else
        objects.push(
          ...rendered.filter((object) => groups.includes(groupOf(object.apiVersion)) && !listed.has(keyOf(object))),
        );
    }
    return { objects, notChecked };
  }

  #unitsIn(cluster: string): Unit[] {
    return unique([...this.#everywhere, ...(this.#byCluster.get(cluster) ?? [])]);
  }
}
