// The rights that it takes to carry an operation out.
import { replacesExisting } from '../../kubernetes/hooks';
import { isAggregated, isBinding, isRole, roleRefOf } from '../../kubernetes/rbac/access';
import { type Permission, isUrl, permissionsOfRule } from '../../kubernetes/rbac/permissions';
import { type Resource, indexByKey, keyOf, sameText } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { objectsIn, sameJson } from '../../util/json';
import { memoize } from '../../util/memoize';
import { type Step, isAwaited, objectAt, stepsOf } from '../sequence';
import { runsOnce } from '../sequence/stages';
import { accessAt, apiOf, permissionOn } from '.';

/** What the deployer must be allowed for one step. */
export interface Demand {
  readonly object: Resource;
  /** `grant`: nobody may hand out a right that they do not hold. */
  readonly purpose: 'apply' | 'delete' | 'grant';
  readonly permissions: readonly Permission[];
  /** Whoever has this needs none of the others: `escalate` or `bind`. */
  readonly override?: Permission;
}

export const EVERYTHING: Permission = { verb: '*', group: '*', resource: '*' };

export const demandsOf = memoize((upgrade: Upgrade): Demand[] => {
  const deployed = indexByKey(upgrade.old.resources);
  return stepsOf(upgrade).flatMap((step) => {
    const old = deployed.get(keyOf(step.object));
    const isSame = old !== undefined && (sameText(old, step.object) || sameJson(old.body, step.object.body));
    const exists = objectAt(upgrade, step.moment, step.object) !== undefined;
    const grants = step.action === 'apply' && !(isSame && exists) ? grantDemand(upgrade, step) : undefined;
    return [stepDemand(upgrade, step, exists, isSame), grants].flatMap((demand) => demand ?? []);
  });
});

function stepDemand(upgrade: Upgrade, { object, action }: Step, exists: boolean, isSame: boolean): Demand | undefined {
  const api = apiOf(upgrade, object);
  if (!api) return undefined;
  const { serverSide, replace } = upgrade.engine;
  const onIt = (...verbs: string[]): Permission[] => verbs.map((verb) => permissionOn(api, verb, object));
  const onKind = (verb: string): Permission => permissionOn(api, verb, { namespace: object.namespace });
  const isHook = upgrade.new.hooks.includes(object);
  if (action === 'delete') return { object, purpose: isHook ? 'apply' : 'delete', permissions: onIt('delete') };

  // A plain creation has no name in its address, so a right that is limited to names does not allow it.
  const creation = serverSide ? onIt('patch', 'create') : [onKind('create')];
  const update = replace ? onIt('update') : serverSide || !isSame ? onIt('patch') : [];
  const permissions = isHook
    ? [...(replacesExisting(object) ? onIt('delete') : []), ...creation]
    : [...onIt('get'), ...(exists ? update : creation)];
  const watching = isHook && runsOnce(object) && isAwaited(upgrade, object) ? [onKind('list')] : [];
  return { object, purpose: 'apply', permissions: [...permissions, ...watching] };
}

function grantDemand(upgrade: Upgrade, { object }: Step): Demand | undefined {
  if (!isRole(object) && !isBinding(object)) return undefined;
  const access = accessAt(upgrade, Infinity);
  const ref = isRole(object) ? object : roleRefOf(object);
  const role = isRole(object)
    ? object
    : (access.role(ref) ?? upgrade.new.hooks.find((hook) => keyOf(hook) === keyOf(ref)));
  const api = apiOf(upgrade, ref);
  if (!role || !api) return undefined;
  const written = isAggregated(role) ? [EVERYTHING] : objectsIn(role.body.rules).flatMap(permissionsOfRule);
  const { namespace } = object;
  return {
    object,
    purpose: 'grant',
    permissions: (role === object ? written : access.permissionsOf(role)).map((right) =>
      isUrl(right) ? right : { ...right, namespace },
    ),
    override: { ...permissionOn(api, role === object ? 'escalate' : 'bind', ref), namespace },
  };
}
