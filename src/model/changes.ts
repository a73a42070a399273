import { memoize } from '../util/memoize';
import { type Resource, type ResourceRef, indexByKey, keyOf } from './resource';
import type { Upgrade } from './upgrade';

export interface ResourcePair {
  readonly old: Resource;
  readonly new: Resource;
}

export interface Changes {
  readonly added: readonly Resource[];
  readonly removed: readonly Resource[];
  /** In both releases, changed or not. */
  readonly kept: readonly ResourcePair[];
}

/** The two releases' tracked objects, paired by identity. */
export const changesOf = memoize((upgrade: Upgrade): Changes => {
  const before = indexByKey(upgrade.old.resources);
  const after = indexByKey(upgrade.new.resources);
  return {
    added: [...after].filter(([key]) => !before.has(key)).map(([, resource]) => resource),
    removed: [...before].filter(([key]) => !after.has(key)).map(([, resource]) => resource),
    kept: [...after].flatMap(([key, resource]) => {
      const old = before.get(key);
      return old ? [{ old, new: resource }] : [];
    }),
  };
});

/** The object as the cluster has it; undefined without a cluster, or when it is absent or unreadable. */
export function liveObject(upgrade: Upgrade, ref: ResourceRef): Resource | undefined {
  return upgrade.cluster.live?.objects.get(keyOf(ref));
}
