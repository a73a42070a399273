import { EVERYTHING, demandsOf } from '../analysis/rights/deployer';
import { type Permission, permissionKey } from '../kubernetes/rbac/permissions';
import type { NotChecked } from '../model/finding';
import type { Upgrade } from '../model/upgrade';
import type { Cluster } from '../sources/cluster/client';
import { ApiError } from '../sources/cluster/http';
import { uniqueBy } from '../util/collections';

export interface DeployerRights {
  /** By `permissionKey`. Absent when whoever runs the check is not the one who will deploy. */
  readonly denied?: ReadonlySet<string>;
  readonly notChecked: NotChecked[];
}

/** Asks the server which of the rights that Helm will need its caller lacks. Argo CD and Flux act as somebody else. */
export async function askForRights(upgrade: Upgrade, cluster: Cluster): Promise<DeployerRights> {
  if (upgrade.engine.name !== 'helm3' && upgrade.engine.name !== 'helm4') return { notChecked: [] };
  const what = 'whether whoever deploys has the rights for it';
  try {
    if (await cluster.allows(EVERYTHING)) return { denied: new Set(), notChecked: [] };
    const storage = /^configmap/.test(process.env.HELM_DRIVER ?? '') ? 'configmaps' : 'secrets';
    if (!(await cluster.allows({ verb: 'create', group: '', resource: storage, namespace: upgrade.namespace }))) {
      const why = "you may not write Helm's records, so you are taken not to be the one";
      return { notChecked: [{ what, why, limit: 'forbidden' }] };
    }
    const demands = demandsOf(upgrade);
    const overrides = await deniedAmong(
      cluster,
      demands.flatMap(({ override }) => override ?? []),
    );
    const open = demands.filter(({ override }) => !override || overrides.has(permissionKey(override)));
    const others = await deniedAmong(
      cluster,
      open.flatMap(({ permissions }) => permissions),
    );
    return { denied: new Set([...overrides, ...others]), notChecked: [] };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { notChecked: [{ what, why: error.message, limit: error.status === 403 ? 'forbidden' : undefined }] };
  }
}

async function deniedAmong(cluster: Cluster, permissions: readonly Permission[]): Promise<Set<string>> {
  const answers = await Promise.all(
    uniqueBy(permissions, permissionKey).map(async (one) => ((await cluster.allows(one)) ? [] : [permissionKey(one)])),
  );
  return new Set(answers.flat());
}
