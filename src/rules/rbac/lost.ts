import { objectsBeforeAndAfter } from '../../analysis/objects';
import { describeSubject } from '../../analysis/rights/accounts';
import { type Grant, roleRefOf } from '../../kubernetes/rbac/access';
import { type Permission, allowedBy } from '../../kubernetes/rbac/permissions';
import { describePermissions, permissionIds, phrasesOf } from '../../kubernetes/rbac/words';
import { describeResource, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { listOf } from '../../model/words';
import { groupBy, unique } from '../../util/collections';
import type { Rule } from '../rule';
import { type SubjectChange, accessIn, subjectChangesOf, unseenRolesOf } from './comparison';
import { subjectRef, unreportedRoleChanges, whoIs } from './messages';

const GRANT_IT = 'If it is still needed, grant it with a role and a binding of your own.';

export const boundRoleNarrowed: Rule = {
  id: 'bound-role-narrowed',
  surface: 'rbac',
  effect: 'regression',
  title: 'A role that you bind allows less',
  explanation:
    'One of your bindings uses a role that the release ships or adds to, and its subjects lose rights that nothing ' +
    'else gives them.',
  example: "Your RoleBinding gives a CI account the chart's role, which loses patch on deployments.",
  remedy: 'Grant what the subjects still need with a role of your own.',
  *check(upgrade) {
    const losses = subjectChangesOf(upgrade).flatMap(({ subject, lost }) =>
      lost.filter((grant) => isThroughUsersBinding(upgrade, grant)).map((grant) => ({ subject, grant })),
    );
    for (const [binding, through] of groupBy(losses, ({ grant }) => grant.binding)) {
      const { old, new: next } = accessIn(upgrade);
      const [before, after] = [old, next].map((access) => access.role(roleRefOf(binding)));
      // A role that goes altogether, and an account that moves on, are broken references.
      if (!before || !after) continue;
      const stillGives = allowedBy(next.permissionsOf(after));
      const lost = through.filter(({ grant }) => !stillGives(grant));
      if (lost.length === 0) continue;
      const subjects = listOf(unique(lost.map(({ subject }) => describeSubject(subject))));
      const grants = lost.map(({ grant }) => grant);
      yield {
        resource: binding,
        path: ['roleRef'],
        message: `${describeResource(after)} narrows, so ${subjects} can no longer ${describePermissions(grants)}.`,
        fix: GRANT_IT,
        change: { before: phrasesOf(grants) },
        parts: permissionIds(grants),
      };
    }
  },
};

export const permissionLost: Rule = {
  id: 'permission-lost',
  surface: 'rbac',
  effect: 'breaking',
  title: 'A subject or a role loses a permission',
  explanation:
    'Permissions are compared by their effect, so rules that are only reordered, split or merged are no change. A ' +
    'role is also compared by name, since others may bind it. The loss matters when you pin an older image, or use ' +
    'the account or the role for something of your own.',
  example: "The controller's Role loses patch on events.",
  remedy: 'Check that nothing of yours relies on it, or grant it with a role and a binding of your own.',
  *check(upgrade) {
    for (const change of subjectChangesOf(upgrade)) {
      const lost = change.lost.filter((grant) => !isThroughUsersBinding(upgrade, grant));
      const sentences = [...lossesInWords(change, lost), ...unbindingsOf(upgrade, change)];
      if (sentences.length === 0) continue;
      const message = sentences.map((words, index) => `${index === 0 ? whoIs(change) : 'It'} ${words}.`).join(' ');
      yield {
        resource: subjectRef(change.subject),
        message,
        fix: GRANT_IT,
        change: { before: phrasesOf(lost) },
        parts: permissionIds(lost),
      };
    }
    for (const { role, permissions } of unreportedRoleChanges(upgrade, 'lost', subjectChangesOf(upgrade))) {
      const message = `It no longer lets anyone ${describePermissions(permissions)}, which matters if you bind it yourself.`;
      yield {
        resource: role,
        message,
        fix: GRANT_IT,
        change: { before: phrasesOf(permissions) },
        parts: permissionIds(permissions),
      };
    }
  },
};

function isThroughUsersBinding(upgrade: Upgrade, { binding }: Grant): boolean {
  return objectsBeforeAndAfter(upgrade).users.find(binding) === binding;
}

function lossesInWords({ after }: SubjectChange, lost: readonly Grant[]): string[] {
  const isAllowed = allowedBy(after);
  const namespaces = unique(after.flatMap(({ namespace }) => namespace ?? []));
  const names = unique(after.flatMap(({ name }) => name ?? []));
  const remainderOf = (grant: Permission): string => {
    const inNamespaces = grant.namespace ? [] : namespaces.filter((namespace) => isAllowed({ ...grant, namespace }));
    if (inNamespaces.length > 0) return ` across the cluster, only in namespace ${listOf(inNamespaces)}`;
    const onNames = grant.name ? [] : names.filter((name) => isAllowed({ ...grant, name }));
    return onNames.length > 0 ? `, except for those named ${listOf(onNames)}` : '';
  };
  return [...groupBy(lost, remainderOf)].map(
    ([remainder, some]) => `can no longer ${describePermissions(some)}${remainder}`,
  );
}

function unbindingsOf(upgrade: Upgrade, { subject, formerly }: SubjectChange): string[] {
  const access = accessIn(upgrade);
  const stillBound = new Set(access.new.bindingsOf(subject).map((binding) => keyOf(roleRefOf(binding))));
  const roles = unseenRolesOf(access.old, formerly ?? subject).filter((role) => !stillBound.has(keyOf(role)));
  return roles.length > 0 ? [`is no longer bound to ${listOf(unique(roles.map(describeResource)))}`] : [];
}
