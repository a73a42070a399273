import { type CrdChange, compareDefinitions } from '../../kubernetes/crd/compare/definitions';
import { definitionOf } from '../../kubernetes/crd/definition';
import { isLeftAlone } from '../../kubernetes/engine/settings';
import { hooksThatRun } from '../../kubernetes/hooks';
import { liveObject } from '../../model/changes';
import {
  type Resource,
  type ResourceRef,
  groupKindOf,
  groupOf,
  indexByKey,
  isCrd,
  keyOf,
  sameText,
} from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { groupBy, uniqueBy } from '../../util/collections';
import { memoize } from '../../util/memoize';

/** A CRD of the new release, from its templates, its hooks or `crds/`. */
export interface ShippedCrd {
  readonly crd: Resource;
  /** What the cluster has before the upgrade: the live CRD where it can be read, or else the old release's. */
  readonly existing?: Resource;
  /** The two releases ship the same text. */
  readonly unchanged: boolean;
  readonly inCrdsFolder: boolean;
  /** Whether the engine writes it. */
  readonly applied: 'yes' | 'no' | 'maybe';
}

export const shippedCrds = memoize((upgrade: Upgrade): ShippedCrd[] => {
  const { old, new: next, cluster, engine } = upgrade;
  const previous = indexByKey([...old.crds, ...old.hooks, ...old.resources].filter(isCrd));
  // A rollback leaves crds/ alone, and nobody should be told to put the older ones back.
  const folder = new Set(upgrade.operation === 'rollback' ? [] : next.crds);
  const crds = [...next.resources, ...hooksThatRun(upgrade), ...folder].filter(isCrd);
  return uniqueBy(crds, keyOf).map((crd) => {
    const before = previous.get(keyOf(crd));
    const isReadable = cluster.live && !cluster.live.unreadable.has(groupKindOf(crd));
    const existing = isReadable ? liveObject(upgrade, crd) : before;
    const inCrdsFolder = folder.has(crd);
    const tracked = existing && isLeftAlone(engine, crd, existing) ? 'no' : 'yes';
    const applied = inCrdsFolder ? folderPolicy(upgrade, existing !== undefined) : tracked;
    return { crd, existing, unchanged: before !== undefined && sameText(before, crd), inCrdsFolder, applied };
  });
});

function folderPolicy({ engine, operation }: Upgrade, exists: boolean): ShippedCrd['applied'] {
  if (engine.crds === 'update') return 'yes';
  // On install, Helm 3 leaves a CRD that exists alone, and Helm 4 applies over it.
  if (engine.crds === 'skip') return operation === 'install' && (!exists || engine.serverSide) ? 'yes' : 'no';
  if (!exists) return 'yes';
  return engine.crds === 'create-maybe-update' && engine.serverSide ? 'maybe' : 'no';
}

/** How the new CRD differs from the one in the cluster. */
export const differencesOf = memoize(({ crd, existing }: ShippedCrd): CrdChange[] =>
  !existing || sameText(existing, crd) ? [] : compareDefinitions(definitionOf(existing), definitionOf(crd)),
);

const shippedByGroup = memoize((upgrade: Upgrade) => groupBy(shippedCrds(upgrade), ({ crd }) => groupOfCrd(crd)));

/** The CRDs that the upgrade leaves as they are: live ones, the user's, and those that only the old release ships. */
const othersByGroup = memoize(({ cluster, objects, old }: Upgrade) =>
  groupBy([...(cluster.live?.objects.values() ?? []), ...objects, ...old.crds].filter(isCrd), groupOfCrd),
);

export function shippedCrdOf(upgrade: Upgrade, object: ResourceRef): ShippedCrd | undefined {
  return findDefining(object, shippedByGroup(upgrade).get(groupOf(object.apiVersion)), ({ crd }) => crd);
}

export function otherCrdOf(upgrade: Upgrade, object: ResourceRef): Resource | undefined {
  return findDefining(object, othersByGroup(upgrade).get(groupOf(object.apiVersion)), (crd) => crd);
}

function groupOfCrd({ name }: Resource): string {
  return name.slice(name.indexOf('.') + 1);
}

/** CRDs are large, so the one with the likeliest name is parsed first. */
function findDefining<Item>(
  { kind }: ResourceRef,
  items: readonly Item[] = [],
  crdOf: (item: Item) => Resource,
): Item | undefined {
  const stem = kind.toLowerCase().slice(0, -1);
  const rank = (item: Item): number =>
    crdOf(item).name.startsWith(stem) ? crdOf(item).name.length : Number.MAX_SAFE_INTEGER;
  return items.toSorted((a, b) => rank(a) - rank(b)).find((item) => definitionOf(crdOf(item)).kind === kind);
}
