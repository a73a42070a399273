// Most of a large repo is other namespaces' ConfigMaps, Ingresses and claims, on which most upgrades have no bearing.
import { isIngress } from '../../analysis/network/ingress-routes';
import { pinsOf } from '../../deprecations/pins';
import { isAddOn } from '../../kubernetes/served-apis';
import { changesOf } from '../../model/changes';
import { type Resource, groupKindOf } from '../../model/resource';
import { type Upgrade, objectsOf } from '../../model/upgrade';
import { groupBy, unique } from '../../util/collections';
import { type Json, asObject, sameJson } from '../../util/json';
import { lazy } from '../../util/memoize';

const LOCAL_KINDS = new Set(['ConfigMap', 'Ingress.networking.k8s.io', 'PersistentVolumeClaim']);

/** Whether an object can lean on another namespace only by naming it, or through what the whole cluster shares. */
export function isLocal(object: Resource): boolean {
  return object.namespace !== undefined && LOCAL_KINDS.has(groupKindOf(object));
}

/** The objects of a cluster that are `isLocal`. */
export class LocalObjects {
  readonly #byNamespace: Map<string | undefined, Resource[]>;
  readonly #byWord = lazy(() => {
    const wordsOf = ({ body }: Resource): string[] =>
      unique(
        JSON.stringify(body)
          .replace(/\\[nt]/g, ' ')
          .match(/[a-z\d-]+/g) ?? [],
      );
    const uses = this.all.flatMap((object) => wordsOf(object).map((word) => ({ word, object })));
    return groupBy(uses, ({ word }) => word);
  });

  constructor(readonly all: readonly Resource[]) {
    this.#byNamespace = groupBy(all, ({ namespace }) => namespace);
  }

  in(namespace: string): readonly Resource[] {
    return this.#byNamespace.get(namespace) ?? [];
  }

  /** Those on which an upgrade can have a bearing. */
  reachedBy(upgrade: Upgrade): readonly Resource[] {
    const own = [upgrade.old, upgrade.new].flatMap(objectsOf);
    const charts = [upgrade.old, upgrade.new].flatMap(({ chart }) => chart ?? []);
    const isShared = (object: Resource): boolean => object.namespace === undefined || isAddOn(object);
    if (own.some(isShared) || pinsOf({ resources: own, charts }, upgrade.catalog).length > 0) return this.all;
    const namespaces = unique(own.flatMap(({ namespace }) => namespace ?? []));
    return unique([
      ...namespaces.flatMap((namespace) => this.in(namespace)),
      ...namespaces.flatMap((namespace) => this.#byWord().get(namespace) ?? []).map(({ object }) => object),
      ...(changesRoutes(upgrade) ? this.all.filter(isIngress) : []),
    ]);
  }
}

function changesRoutes(upgrade: Upgrade): boolean {
  const { added, kept } = changesOf(upgrade);
  const routingOf = ({ body: { spec = null, metadata } }: Resource): Json => [
    spec,
    asObject(metadata).annotations ?? null,
  ];
  return (
    added.some(isIngress) ||
    kept.some((pair) => isIngress(pair.new) && !sameJson(routingOf(pair.old), routingOf(pair.new)))
  );
}
