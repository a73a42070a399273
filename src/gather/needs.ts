import type { Query } from '../model/cluster';
import type { NotChecked } from '../model/finding';
import type { Upgrade } from '../model/upgrade';
import { rulesFor } from '../rules';
import type { Cluster } from '../sources/cluster/client';
import { readMore } from '../sources/cluster/live-state';
import { uniqueBy } from '../util/collections';
import { messageOf } from '../util/errors';

/** An answer may raise the next question: the nodes show whether the pods are worth reading. */
const ROUNDS = 3;

/** The upgrade, with what its rules declare that they need from the cluster. */
export async function withNeeds(
  first: Upgrade,
  cluster: Cluster,
): Promise<{ upgrade: Upgrade; notChecked: NotChecked[] }> {
  let upgrade = first;
  const asked = new Set<string>();
  const notChecked: NotChecked[] = [];
  for (let round = 0; round < ROUNDS && upgrade.cluster.live; round++) {
    const { queries, failures } = needsOf(upgrade);
    const fresh = queries.filter((query) => !asked.has(textOf(query)));
    for (const query of fresh) asked.add(textOf(query));
    const more = await readMore(cluster, upgrade.cluster.live, fresh, upgrade.circumstances.deletedAlong);
    notChecked.push(...failures, ...more.notChecked);
    // The rules have analysed this very object by now, and need not do so again.
    if (more.live.answered.size === upgrade.cluster.live.answered.size) break;
    upgrade = { ...upgrade, cluster: { ...upgrade.cluster, live: more.live } };
  }
  return { upgrade, notChecked: uniqueBy(notChecked, ({ what }) => what) };
}

function textOf({ kind, namespace, name }: Query): string {
  return [kind, namespace, name].join('/');
}

function needsOf(upgrade: Upgrade): { queries: Query[]; failures: NotChecked[] } {
  const queries: Query[] = [];
  const failures: NotChecked[] = [];
  for (const rule of rulesFor(upgrade)) {
    try {
      queries.push(...(rule.needs?.(upgrade) ?? []));
    } catch (error) {
      failures.push({ what: `what rule ${rule.id} needs`, why: `it failed: ${messageOf(error)}` });
    }
  }
  return { queries, failures };
}
