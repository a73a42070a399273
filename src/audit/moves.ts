// Objects that pass from one deployable to another, which the two sides of neither show.
import { isGitOpsObject } from '../declarations/kinds';
import type { Deployable } from '../gitops/deployable';
import type { Side } from '../model/request';
import { type Resource, type ResourceRef, inNamespace, indexByKey, keyOf } from '../model/resource';
import { isSealed } from '../model/sops';
import { groupBy } from '../util/collections';
import { once } from '../util/memoize';

export class Moves {
  readonly #before: Map<string, Deployable[]>;
  readonly #deployed = new Map<string, Map<string, Resource>>();

  constructor(before: readonly Deployable[]) {
    this.#before = groupBy(
      before.filter(({ unreached }) => !unreached),
      ({ cluster }) => cluster,
    );
  }

  /** The old side of plain manifests, with those that another deployable applied so far: they are updated, not made. */
  withArrivals(old: Side | undefined, next: Side, deployable: Deployable): Side | undefined {
    if (next.kind !== 'manifests' || !deployable.declaration || (old && old.kind !== 'manifests')) return old;
    const had = new Set(old?.resources.map((object) => keyIn(deployable, object)));
    const arrivals = next.resources
      .map((object) => keyIn(deployable, object))
      .flatMap((key) => (had.has(key) ? [] : (this.#deployedIn(deployable.cluster).get(key) ?? [])));
    if (arrivals.length === 0) return old;
    return { ...old, kind: 'manifests', resources: [...(old?.resources ?? []), ...arrivals] };
  }

  #deployedIn(cluster: string): Map<string, Resource> {
    const applied = ({ declaration, namespace, content: { objects = [] } }: Deployable): Resource[] =>
      (declaration ? objects : [])
        .filter((object) => !isGitOpsObject(object) && !isSealed(object))
        .map((object) => inNamespace(object, object.namespace ?? namespace));
    return once(this.#deployed, cluster, () => indexByKey(this.#before.get(cluster)?.flatMap(applied) ?? []));
  }
}

function keyIn({ namespace: home }: Deployable, { apiVersion, kind, name, namespace = home }: ResourceRef): string {
  return keyOf({ apiVersion, kind, name, namespace });
}
