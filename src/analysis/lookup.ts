// What the cluster holds as the upgrade begins. A rule lists in `needs` what it will ask for here.
import { apiForQuery } from '../kubernetes/served-apis';
import { type Query, isAnswered } from '../model/cluster';
import { type Resource, groupKindOf, keyOf } from '../model/resource';
import type { Upgrade } from '../model/upgrade';
import { groupBy, uniqueBy } from '../util/collections';
import { memoize } from '../util/memoize';
import { leftoverHooks } from './removals';

/** `absent`: the cluster was asked, and lacks it. `unseen`: it is not in sight, and may well exist. */
export type Lookup =
  | { readonly status: 'found'; readonly object: Resource }
  | { readonly status: 'absent' | 'unseen'; readonly object?: undefined };

export interface Listing {
  readonly objects: readonly Resource[];
  /** The cluster was asked, so there are no others. */
  readonly isComplete: boolean;
}

/**
 * One object, whoever owns it: from the user's files, else from the cluster, else from the old release. The namespace
 * is ignored for a kind that has none. What the new release brings is not here.
 */
export function lookUp(upgrade: Upgrade, query: Query & { readonly name: string }): Lookup {
  const { objects, isComplete } = listAll(upgrade, query);
  const [object] = objects;
  return object ? { status: 'found', object } : { status: isComplete ? 'absent' : 'unseen' };
}

/** Every object in sight that the query asks for, from the same places as `lookUp`. */
export function listAll(upgrade: Upgrade, query: Query): Listing {
  const { apis, live } = upgrade.cluster;
  const api = apiForQuery(apis, query);
  const groupKind = groupKindOf({ kind: query.kind, apiVersion: api?.apiVersion ?? query.apiVersion ?? 'v1' });
  const isAsked = ({ namespace, name }: Resource): boolean =>
    (query.name ?? name) === name && (namespace === undefined || (query.namespace ?? namespace) === namespace);
  const isComplete = live !== undefined && (!api || (!live.unreadable.has(groupKind) && isAnswered(live, api, query)));
  const { known, deployed } = objectsByKind(upgrade);
  const candidates = [...(known.get(groupKind) ?? []), ...(isComplete ? [] : (deployed.get(groupKind) ?? []))];
  return { objects: uniqueBy(candidates.filter(isAsked), keyOf), isComplete };
}

const objectsByKind = memoize((upgrade: Upgrade) => {
  const { objects, old, cluster, circumstances } = upgrade;
  const known = [...(circumstances.appliedFirst ?? []), ...objects, ...(cluster.live?.objects.values() ?? [])];
  const stays = (object: Resource): boolean => !circumstances.deletedAlong?.has(keyOf(object));
  return {
    known: groupBy(known.filter(stays), groupKindOf),
    deployed: groupBy([...old.resources, ...old.crds, ...leftoverHooks(upgrade)], groupKindOf),
  };
});
