import { describeSubject } from '../../analysis/rights/accounts';
import { isBinding, roleRefOf, subjectKey, subjectsOf } from '../../kubernetes/rbac/access';
import type { Permission } from '../../kubernetes/rbac/permissions';
import { describePermissions, permissionIds, phrasesOf } from '../../kubernetes/rbac/words';
import type { NotChecked } from '../../model/finding';
import { type ResourceRef, describeResource, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { listOf } from '../../model/words';
import { groupBy, unique } from '../../util/collections';
import { memoize } from '../../util/memoize';
import type { Rule } from '../rule';
import { type SubjectChange, accessIn, subjectChangesOf, unseenRolesOf } from './comparison';
import { dangerOf, widensScopeOf } from './dangers';
import { subjectRef, unreportedRoleChanges, whoIs } from './messages';

interface Gain {
  readonly resource: ResourceRef;
  readonly who: string;
  /** By what makes them dangerous; the ordinary ones are under undefined. */
  readonly byDanger: ReadonlyMap<string | undefined, readonly Permission[]>;
}

export const dangerousPermissionGained: Rule = {
  id: 'dangerous-permission-gained',
  surface: 'rbac',
  effect: 'breaking',
  title: 'A subject or a role gains a dangerous permission',
  explanation:
    'Some permissions lead to many more: wildcards, escalate, bind, impersonate, reading Secrets, running commands in ' +
    'pods, cluster-admin, and rights that spread from a namespace to the cluster. On a first install this is a note.',
  example: "The operator's Role becomes a ClusterRole, and now reads every Secret in the cluster.",
  remedy: 'Review it. Many charts have a value that limits them to a namespace, or lets you bring your own roles.',
  *check(upgrade) {
    for (const { resource, who, byDanger } of gainsOf(upgrade)) {
      const dangerous = [...byDanger].filter(([why]) => why !== undefined);
      if (dangerous.length === 0) continue;
      const permissions = dangerous.flatMap(([, some]) => some);
      yield {
        resource,
        effect: upgrade.operation === 'install' ? 'note' : undefined,
        message: `${who} can now ${describePermissions(permissions)}. That ${listOf(dangerous.flatMap(([why]) => why ?? []))}.`,
        fix: 'Review it, and look for a value that narrows or turns off these rules.',
        change: { after: phrasesOf(permissions) },
        parts: permissionIds(permissions),
      };
    }
    yield* unseenBindings(upgrade);
  },
};

export const permissionGained: Rule = {
  id: 'permission-gained',
  surface: 'rbac',
  effect: 'note',
  title: 'A subject or a role gains a permission',
  explanation:
    'The new version asks for more rights. Whoever runs the upgrade must hold them too, or be allowed to escalate.',
  example: 'The controller can now list leases.',
  remedy: 'Nothing, unless your policies limit what the release may do.',
  *check(upgrade) {
    if (upgrade.operation === 'install') return;
    for (const { resource, who, byDanger } of gainsOf(upgrade)) {
      const ordinary = byDanger.get(undefined);
      if (!ordinary) continue;
      yield {
        resource,
        message: `${who} can now ${describePermissions(ordinary)}.`,
        change: { after: phrasesOf(ordinary) },
        parts: permissionIds(ordinary),
      };
    }
  },
};

const gainsOf = memoize((upgrade: Upgrade): Gain[] => {
  const subjects = releasesSubjects(upgrade);
  const ofSubjects = subjects.map((change) => {
    const widensScope = widensScopeOf(change.before);
    const whyOf = (permission: Permission): string | undefined =>
      widensScope(permission) ? 'spreads from a namespace to the whole cluster' : dangerOf(permission);
    return { resource: subjectRef(change.subject), who: whoIs(change), byDanger: groupBy(change.gained, whyOf) };
  });
  // A bound role's gain is its subjects' gain, or it is none.
  const bound = new Set(upgrade.new.resources.filter(isBinding).map((binding) => keyOf(roleRefOf(binding))));
  const ofRoles = unreportedRoleChanges(upgrade, 'gained', subjects)
    .filter(({ role }) => !bound.has(keyOf(role)))
    .map(({ role, permissions }) => ({
      resource: role,
      who: 'Whoever is bound to it',
      byDanger: groupBy(permissions, (permission) => dangerOf({ ...permission, namespace: role.namespace })),
    }));
  return [...ofSubjects, ...ofRoles];
});

function releasesSubjects(upgrade: Upgrade): SubjectChange[] {
  const keys = new Set(upgrade.new.resources.filter(isBinding).flatMap(subjectsOf).map(subjectKey));
  return subjectChangesOf(upgrade).filter(({ subject }) => keys.has(subjectKey(subject)));
}

function* unseenBindings(upgrade: Upgrade): Generator<NotChecked> {
  for (const { subject, formerly } of releasesSubjects(upgrade)) {
    const access = accessIn(upgrade);
    const earlier = unseenRolesOf(access.old, formerly ?? subject).map(keyOf);
    const roles = unseenRolesOf(access.new, subject).filter((role) => !earlier.includes(keyOf(role)));
    if (roles.length === 0) continue;
    yield {
      what: `what ${describeSubject(subject)} gains through ${listOf(unique(roles.map(describeResource)))}`,
      why: 'the role is not in the release, among your objects or one of the defaults',
      limit: 'not-given',
    };
  }
}
