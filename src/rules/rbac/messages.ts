import { type Subject, isAggregated, roleRefOf } from '../../kubernetes/rbac/access';
import { type Permission, allowedBy } from '../../kubernetes/rbac/permissions';
import { type Resource, type ResourceRef, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { groupBy } from '../../util/collections';
import { type SubjectChange, roleChangesOf } from './comparison';

export function subjectRef({ kind, namespace, name }: Subject): ResourceRef {
  return { apiVersion: kind === 'ServiceAccount' ? 'v1' : 'rbac.authorization.k8s.io/v1', kind, namespace, name };
}

/** The start of a sentence about a subject. */
export function whoIs({ formerly }: SubjectChange): string {
  return formerly ? `Compared with ${formerly.name}, whose pods it takes over, it` : 'It';
}

/** What each role loses or gains beyond what is already said of its subjects, or of the roles that feed it. */
export function unreportedRoleChanges(
  upgrade: Upgrade,
  direction: 'lost' | 'gained',
  told: readonly SubjectChange[],
): { role: Resource; permissions: Permission[] }[] {
  const grants = told.flatMap((change) => change[direction]);
  const toldByRole = groupBy(grants, ({ binding }) => keyOf(roleRefOf(binding)));
  const ofEarlierRoles: (readonly Permission[])[] = [];
  return roleChangesOf(upgrade).flatMap(({ role, [direction]: changed }) => {
    const ofSubjects = (toldByRole.get(keyOf(role)) ?? []).map((grant) => ({ ...grant, namespace: undefined }));
    const isTold = allowedBy([...ofSubjects, ...(isAggregated(role) ? ofEarlierRoles.flat() : [])]);
    const permissions = changed.filter((permission) => !isTold(permission));
    ofEarlierRoles.push(changed);
    return permissions.length > 0 ? [{ role, permissions }] : [];
  });
}
