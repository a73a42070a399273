import { isRole } from '../kubernetes/rbac/access';
import { allowedBy, permissionsOfRule } from '../kubernetes/rbac/permissions';
import { apisDefinedBy } from '../kubernetes/served-apis';
import { type Resource, groupKindOf, groupOf, indexByKey, isCrd, keyOf } from '../model/resource';
import { type Release, type Upgrade, objectsOf } from '../model/upgrade';
import { uniqueBy } from '../util/collections';
import { objectsIn } from '../util/json';
import { memoize } from '../util/memoize';
import { isInOtherSource, isKnownAbsent, leftoverHooks, removalsOf } from './removals';

/** The CRDs that the new release no longer ships, and that stay in the cluster with their objects. */
export const crdsLeftBehind = memoize((upgrade: Upgrade): Resource[] => {
  const spared = removalsOf(upgrade).flatMap(({ resource, spared }) => (spared ? [resource] : []));
  const shipped = indexByKey(objectsOf(upgrade.new).filter(isCrd));
  const deleted = indexByKey(removalsOf(upgrade).flatMap(({ resource, spared }) => (spared ? [] : [resource])));
  return uniqueBy([...upgrade.old.crds, ...leftoverHooks(upgrade), ...spared].filter(isCrd), keyOf).filter(
    (crd) => !shipped.has(keyOf(crd)) && !deleted.has(keyOf(crd)) && !isKnownAbsent(upgrade, crd),
  );
});

/** Those of them whose objects the release stops acting on. A chart may also just leave a CRD for another to install. */
export const retiredCrds = memoize((upgrade: Upgrade): Resource[] => {
  const { old, new: next, objects, circumstances, operation } = upgrade;
  if (operation === 'uninstall') return [];
  const supplied = indexByKey([...objects.filter(({ live }) => !live), ...(circumstances.appliedFirst ?? [])]);
  return crdsLeftBehind(upgrade).filter((crd) => {
    if (supplied.has(keyOf(crd)) || isInOtherSource(upgrade, crd)) return false;
    const kinds = new Set(apisDefinedBy([crd]).map(groupKindOf));
    const isStillWritten = objectsOf(next).some((object) => kinds.has(groupKindOf(object)));
    return !isStillWritten && mayRead(old, crd) !== false && mayRead(next, crd) !== true;
  });
});

/** Whether the release's roles let it read the CRD's objects. Undefined when it has no roles, or one for every group. */
function mayRead(release: Release, crd: Resource): boolean | undefined {
  const rules = release.resources.filter(isRole).flatMap(({ body }) => objectsIn(body.rules));
  const permissions = rules.flatMap(permissionsOfRule);
  const allowsWith = (held: typeof permissions): boolean =>
    apisDefinedBy([crd]).some(({ apiVersion, plural: resource }) =>
      ['get', 'list', 'watch'].some((verb) => allowedBy(held)({ verb, group: groupOf(apiVersion), resource })),
    );
  if (allowsWith(permissions.filter(({ group }) => group !== '*'))) return true;
  return permissions.length === 0 || allowsWith(permissions) ? undefined : false;
}
