// What a workload's account may do at a moment of the operation.
import { accountOf } from '../../kubernetes/pods';
import { type Access, type Grant, accessOf, isBinding, isRole } from '../../kubernetes/rbac/access';
import { type Permission, allowedBy } from '../../kubernetes/rbac/permissions';
import { apisDefinedBy } from '../../kubernetes/served-apis';
import type { ApiResource } from '../../model/cluster';
import { type Resource, groupOf, keyOf } from '../../model/resource';
import { type Upgrade, objectsOf } from '../../model/upgrade';
import { uniqueBy } from '../../util/collections';
import { memoize, once } from '../../util/memoize';
import type { Name } from '../objects';
import { objectAt, stepsOn } from '../sequence';

const accessByMoment = memoize((upgrade: Upgrade) => {
  const { old, new: next, objects, cluster } = upgrade;
  const all = [...objectsOf(next), ...objectsOf(old), ...objects, ...(cluster.live?.objects.values() ?? [])];
  const rbac = uniqueBy(
    all.filter((object) => isRole(object) || isBinding(object)),
    keyOf,
  );
  const at = (moment: number, object: Resource): Resource | undefined =>
    object.live && stepsOn(upgrade, object).length === 0 ? object : objectAt(upgrade, moment, object);
  const known = new Map<number, Access>();
  return (moment: number) => once(known, moment, () => accessOf(rbac.flatMap((object) => at(moment, object) ?? [])));
});

/** The roles and bindings in sight, as they are when the steps before `moment` are done. */
export function accessAt(upgrade: Upgrade, moment: number): Access {
  return accessByMoment(upgrade)(moment);
}

export function accountNameOf(workload: Resource): Name {
  return { kind: 'ServiceAccount', namespace: workload.namespace, name: accountOf(workload) };
}

export function grantsAt(upgrade: Upgrade, moment: number, workload: Resource): Grant[] {
  return accessAt(upgrade, moment).grantsOf(accountNameOf(workload));
}

/** What the cluster serves, and what the new release adds to it. */
export const apisOf = memoize((upgrade: Upgrade): ApiResource[] => [
  ...upgrade.cluster.apis,
  ...apisDefinedBy(objectsOf(upgrade.new)),
]);

/** The API of an object's kind. A name without `apiVersion` means the first kind that is called so. */
export function apiOf(
  upgrade: Upgrade,
  { kind, apiVersion }: Pick<Name, 'kind'> & { apiVersion?: string },
): ApiResource | undefined {
  return apisOf(upgrade).find(
    (api) => api.kind === kind && (apiVersion === undefined || groupOf(api.apiVersion) === groupOf(apiVersion)),
  );
}

/** The right to use a verb on one object, or without `name` on all of its kind. */
export function permissionOn(api: ApiResource, verb: string, { namespace, name }: Partial<Name>): Permission {
  const group = groupOf(api.apiVersion);
  return { verb, group, resource: api.plural, name, namespace: api.namespaced ? namespace : undefined };
}

/** Whether a workload's account may use one of these verbs on the object. */
export function mayAt(
  upgrade: Upgrade,
  moment: number,
  workload: Resource,
  verbs: readonly string[],
  target: Name,
): boolean {
  const api = apiOf(upgrade, target);
  return (
    !!api && verbs.map((verb) => permissionOn(api, verb, target)).some(allowedBy(grantsAt(upgrade, moment, workload)))
  );
}
