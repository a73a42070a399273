import { isInstruction } from '../gitops/kinds';
import type { Unit } from '../gitops/unit';
import { groupBy } from '../model/collections';
import { once } from '../model/once';
import type { Resource } from '../model/resource';

/** The plain manifests that share a cluster with each unit: the user's objects, which its upgrade may break. */
export class Surroundings {
  readonly #byCluster: Map<string, Unit[]>;
  readonly #everywhere: Unit[];
  readonly #known = new Map<string, Resource[]>();

  constructor(units: readonly Unit[]) {
    this.#byCluster = groupBy(units, ({ cluster }) => cluster);
    // Manifests that no object declares and no folder assigns could be applied to any cluster.
    this.#everywhere = units.filter(({ declaration, cluster }) => !declaration && !cluster);
  }

  inCluster(cluster: string): readonly Resource[] {
    return once(this.#known, cluster, () => {
      const units = new Set([...this.#everywhere, ...(this.#byCluster.get(cluster) ?? [])]);
      return [...units].flatMap(({ payload }) => payload.objects ?? []);
    });
  }

  /** The controllers' own objects matter only to an upgrade of the controllers. */
  around({ cluster, name, payload }: Unit): Resource[] {
    const own = new Set(payload.objects);
    const isController = /flux|argo/.test(`${name} ${payload.pins[0]?.pin().chart}`);
    return this.inCluster(cluster).filter((object) => !own.has(object) && (isController || !isInstruction(object)));
  }
}
