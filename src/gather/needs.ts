import type { Query } from '../model/cluster';
import type { NotChecked } from '../model/finding';
import type { Upgrade } from '../model/upgrade';
import { rulesFor } from '../rules';
import type { Cluster } from '../sources/cluster/client';
import { readMore } from '../sources/cluster/live-state';
import { messageOf } from '../util/errors';
import { askForRights } from './deployer-rights';

/** The upgrade, with what its rules declare that they need from the cluster. */
export async function withNeeds(
  upgrade: Upgrade,
  cluster: Cluster,
): Promise<{ upgrade: Upgrade; notChecked: NotChecked[] }> {
  if (!upgrade.cluster.live) return { upgrade, notChecked: [] };
  const queries: Query[] = [];
  const failures: NotChecked[] = [];
  for (const rule of rulesFor(upgrade)) {
    try {
      queries.push(...(rule.needs?.(upgrade) ?? []));
    } catch (error) {
      failures.push({ what: `what rule ${rule.id} needs`, why: `it failed: ${messageOf(error)}` });
    }
  }
  const [more, rights] = await Promise.all([
    readMore(cluster, upgrade.cluster.live, queries, upgrade.circumstances.deletedAlong),
    askForRights(upgrade, cluster),
  ]);
  return {
    upgrade: { ...upgrade, cluster: { ...upgrade.cluster, live: { ...more.live, denied: rights.denied } } },
    notChecked: [...failures, ...more.notChecked, ...rights.notChecked],
  };
}
