import { objectsBeforeAndAfter } from '../../analysis/objects';
import { predecessorOf, successorOf } from '../../analysis/removals';
import { accountChangesOf } from '../../analysis/rights/accounts';
import { isBuiltInGroup } from '../../kubernetes/discovery';
import {
  type Access,
  type Grant,
  type Subject,
  accessOf,
  defaultObjects,
  isAggregated,
  isBinding,
  isRole,
  roleRefOf,
  subjectKey,
  subjectsOf,
} from '../../kubernetes/rbac/access';
import { type Permission, allowedBy, isUrl, lostBetween } from '../../kubernetes/rbac/permissions';
import { type Resource, type ResourceRef, groupOf, keyOf, labelOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { groupBy, uniqueBy } from '../../util/collections';
import { memoize } from '../../util/memoize';

export interface SubjectChange {
  readonly subject: Subject;
  /** The account that the same pods ran as, when it was another. */
  readonly formerly?: Subject;
  readonly before: readonly Grant[];
  readonly after: readonly Grant[];
  readonly lost: readonly Grant[];
  readonly gained: readonly Grant[];
}

export interface RoleChange {
  readonly role: Resource;
  readonly lost: readonly Permission[];
  readonly gained: readonly Permission[];
}

/** Resources that the server authorizes but does not list. */
const UNLISTED_RESOURCES = new Set(['users', 'groups', 'uids', 'userextras', 'signers']);

export const accessIn = memoize((upgrade: Upgrade): { old: Access; new: Access } => {
  const { before, after, users } = objectsBeforeAndAfter(upgrade);
  const ofRelease = new Set([...upgrade.old.resources, ...upgrade.new.resources].map(keyOf));
  // The live `view` and `edit` already hold what the old release adds to them, so they are worked out afresh.
  const liveRoles = [...(upgrade.cluster.live?.objects.values() ?? [])].filter(
    (object) =>
      isRole(object) && !ofRelease.has(keyOf(object)) && !(isAggregated(object) && defaultObjects().has(keyOf(object))),
  );
  const around = [...liveRoles, ...users.all];
  return { old: accessOf([...around, ...before.all]), new: accessOf([...around, ...after.all]) };
});

function touchesRbac({ old, new: next }: Upgrade): boolean {
  return [...old.resources, ...next.resources].some((resource) => isRole(resource) || isBinding(resource));
}

/** Every subject of the release's and the user's bindings, followed through a change of account. */
export const subjectChangesOf = memoize((upgrade: Upgrade): SubjectChange[] => {
  if (!touchesRbac(upgrade)) return [];
  const access = accessIn(upgrade);
  const matters = effectiveIn(upgrade);
  return pairsOf(upgrade).map(([subject, predecessors]) => {
    const before = predecessors.flatMap((predecessor) => access.old.grantsOf(predecessor));
    const after = access.new.grantsOf(subject);
    return {
      subject,
      formerly: predecessors.find((predecessor) => subjectKey(predecessor) !== subjectKey(subject)),
      before,
      after,
      lost: lostBetween(before, after).filter(matters),
      gained: gainedBetween(before, after).filter(matters),
    };
  });
});

/** The release's roles by name, and then the aggregated ones that they may feed, narrowest first. */
export const roleChangesOf = memoize((upgrade: Upgrade): RoleChange[] => {
  if (!touchesRbac(upgrade)) return [];
  const access = accessIn(upgrade);
  const matters = effectiveIn(upgrade);
  const defaults = [...upgrade.old.resources, ...upgrade.new.resources].some(feedsDefaultRole)
    ? defaultObjects().values()
    : [];
  const fed = [...defaults, ...objectsBeforeAndAfter(upgrade).users.all].filter(isAggregated).toReversed();
  const roles = [...upgrade.new.resources.filter(isRole), ...fed].toSorted(
    (a, b) => Number(isAggregated(a)) - Number(isAggregated(b)),
  );
  return uniqueBy(roles, keyOf).map((role) => {
    const old = access.old.role(role);
    const predecessor = old ?? predecessorOf(upgrade, role);
    const before = predecessor ? access.old.permissionsOf(predecessor) : [];
    const after = access.new.permissionsOf(role);
    const inScope = (permission: Permission): boolean => matters({ ...permission, namespace: role.namespace });
    return {
      role,
      lost: old ? lostBetween(before, after).filter(inScope) : [],
      gained: gainedBetween(before, after).filter(inScope),
    };
  });
});

function feedsDefaultRole(resource: Resource): boolean {
  const label = (role: string): string => `rbac.authorization.k8s.io/aggregate-to-${role}`;
  return isRole(resource) && ['view', 'edit', 'admin'].some((role) => labelOf(resource, label(role)) === 'true');
}

/** The roles that a subject is bound to and whose rules nobody showed. */
export function unseenRolesOf(access: Access, subject: Subject): ResourceRef[] {
  return access
    .bindingsOf(subject)
    .map(roleRefOf)
    .filter((ref) => !access.role(ref));
}

/** A new wildcard counts even where every verb that exists today was allowed before. */
function gainedBetween<Held extends Permission>(before: readonly Permission[], after: readonly Held[]): Held[] {
  const wasAllowed = allowedBy(before);
  return after.filter((permission) => !wasAllowed(permission));
}

/** Each subject that is still there, with those whose rights it stands in for. */
function pairsOf(upgrade: Upgrade): [Subject, Subject[]][] {
  const { before, after, users } = objectsBeforeAndAfter(upgrade);
  const bound = [...before.all, ...after.all, ...users.all].filter(isBinding).flatMap(subjectsOf);
  const renames = before.all.flatMap((old) => {
    const successor = old.kind === 'ServiceAccount' && successorOf(upgrade, old);
    return successor ? [{ old, new: successor }] : [];
  });
  const moves = groupBy([...renames, ...accountChangesOf(upgrade)], (move) => subjectKey(move.new));
  const successors = [...moves.values()].map(([move]) => move.new);
  return uniqueBy([...bound, ...successors], subjectKey)
    .filter((subject) => !before.find(subject) || after.find(subject))
    .map((subject) => {
      const predecessors = moves.get(subjectKey(subject))?.map(({ old }) => old) ?? [];
      return [subject, uniqueBy([subject, ...predecessors], subjectKey)];
    });
}

/** A rule has no effect on a built-in resource that the cluster lacks, or from a namespace on one that has none. */
function effectiveIn({ cluster }: Upgrade): (permission: Permission) => boolean {
  const apis = new Map(cluster.apis.map((api) => [`${api.plural}.${groupOf(api.apiVersion)}`, api]));
  return (permission) => {
    const { group, namespace } = permission;
    const [plural = ''] = permission.resource.split('/');
    if (isUrl(permission)) return namespace === undefined;
    if (plural === '*' || UNLISTED_RESOURCES.has(plural)) return true;
    const api = apis.get(`${plural}.${group}`);
    if (!api) return !isBuiltInGroup(group);
    return api.namespaced || namespace === undefined || plural === 'namespaces' || permission.verb === 'bind';
  };
}
