import { accessAt } from '../../analysis/rights';
import { type Demand, demandsOf } from '../../analysis/rights/deployer';
import { defaultObjects, roleRefOf } from '../../kubernetes/rbac/access';
import { type Permission, allowedBy, permissionKey } from '../../kubernetes/rbac/permissions';
import { describePermissions } from '../../kubernetes/rbac/words';
import { describeResource, groupKindOf, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { listOf } from '../../model/words';
import { groupBy, uniqueBy } from '../../util/collections';
import type { Detection, Rule } from '../rule';

interface Deployer {
  /** Begins a sentence. */
  readonly name: string;
  readonly may: (permission: Permission) => boolean;
}

export const deployerLacksRights: Rule = {
  id: 'deployer-lacks-rights',
  surface: 'rbac',
  effect: 'rejected',
  title: 'Whoever deploys may not create an object, or grant a permission',
  explanation:
    'Helm acts with your own rights, and Flux with those of serviceAccountName. A new kind, namespace or hook can take ' +
    'rights that were never needed, and the server lets nobody write a role or a binding with a right that they lack. ' +
    'For Helm the cluster is asked, so run the check as the user who deploys. For Flux, the roles in sight decide.',
  example: "The chart's Role gains leases, which the pipeline's account may not use itself.",
  remedy: 'Have an administrator grant the rights, or turn that part off (often rbac.create) and have them apply it.',
  *check(upgrade) {
    const deployer = deployerOf(upgrade);
    if (!deployer) return;
    const unmet = demandsOf(upgrade)
      .filter(({ override }) => !override || !deployer.may(override))
      .map((demand) => ({ ...demand, permissions: demand.permissions.filter((one) => !deployer.may(one)) }))
      .filter(({ permissions }) => permissions.length > 0);
    // What may not be written at all needs no word on what it grants, and a binding none on its role's account.
    const first = uniqueBy(unmet, ({ object }) => keyOf(object));
    const refused = new Set(first.map(({ object }) => keyOf(object)));
    const telling = first.filter(
      ({ object, purpose }) => purpose !== 'grant' || !object.body.roleRef || !refused.has(keyOf(roleRefOf(object))),
    );
    const causeOf = ({ object, purpose }: Demand): string =>
      purpose === 'grant' ? keyOf(object) : `${purpose} ${groupKindOf(object)} ${object.namespace}`;
    for (const same of groupBy(telling, causeOf).values()) yield describe(upgrade, deployer, same);
  },
};

function deployerOf(upgrade: Upgrade): Deployer | undefined {
  const denied = upgrade.evidence.deniedRights;
  if (denied) return denied.size > 0 ? { name: 'You', may: (one) => !denied.has(permissionKey(one)) } : undefined;
  const { account } = upgrade.engine;
  if (!account) return undefined;
  const subject = { kind: 'ServiceAccount', ...account };
  const access = accessAt(upgrade, 0);
  const bindings = access.bindingsOf(subject).filter((binding) => !defaultObjects().has(keyOf(binding)));
  if (bindings.length === 0 || bindings.some((binding) => !access.role(roleRefOf(binding)))) return undefined;
  const may = allowedBy(access.grantsOf(subject));
  // If what is in sight would not have let the old release in, the account has rights from elsewhere.
  const asInstalled: Upgrade = {
    ...upgrade,
    old: { ...upgrade.old, resources: [] },
    new: { ...upgrade.old, hooks: [], crds: [] },
  };
  const isMet = ({ permissions, override }: Demand): boolean =>
    permissions.every(may) || (override !== undefined && may(override));
  return demandsOf(asInstalled).every(isMet)
    ? { name: describeResource({ apiVersion: 'v1', ...subject }), may }
    : undefined;
}

function describe({ engine }: Upgrade, { name }: Deployer, same: readonly [Demand, ...Demand[]]): Detection {
  const [{ object, purpose }] = same;
  const objects = listOf(same.map((demand) => describeResource(demand.object)));
  const lacking = same.flatMap(({ permissions }) => permissions);
  const rights = describePermissions(
    purpose === 'grant'
      ? lacking
      : uniqueBy(
          lacking.map((one) => ({ ...one, name: undefined })),
          permissionKey,
        ),
  );
  const fix = 'Have an administrator grant that first, or set the values that turn this part of the chart off.';
  if (purpose === 'grant') {
    return {
      resource: object,
      fix,
      message: `${name} may not ${rights}, and so may not grant it. The server refuses the ${object.kind}.`,
    };
  }
  const isOnlyLogged = purpose === 'delete' && engine.name === 'helm3';
  const outcome = isOnlyLogged ? `${objects} stays behind` : `the server refuses to ${purpose} ${objects}`;
  return {
    resource: object,
    effect: isOnlyLogged ? 'breaking' : undefined,
    fix,
    message: `${name} may not ${rights}, so ${outcome}.`,
  };
}
