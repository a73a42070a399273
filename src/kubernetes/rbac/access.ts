import { type Resource, type ResourceRef, groupOf, indexByKey, keyOf, toResource } from '../../model/resource';
import { groupBy, uniqueBy } from '../../util/collections';
import { type JsonObject, asObject, asString, objectsIn } from '../../util/json';
import { lazy, memoize } from '../../util/memoize';
import { valueAt } from '../../util/path';
import { meetsAll, requirementsOf } from '../label-selector';
import generated from './defaults.generated.json?raw';
import { type Permission, isUrl, permissionKey, permissionsOfRule } from './permissions';

const RBAC_GROUP = 'rbac.authorization.k8s.io';
const ACCOUNT_USER = /^system:serviceaccount:([^:]+):([^:]+)$/;

export interface Subject {
  /** `ServiceAccount`, `User` or `Group`. */
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
}

/** A permission, and the binding through which a subject holds it. */
export interface Grant extends Permission {
  readonly binding: Resource;
}

/** Who may do what, given some roles and bindings on top of those that Kubernetes brings. */
export interface Access {
  readonly role: (ref: ResourceRef) => Resource | undefined;
  /** With aggregation resolved, and without a namespace: the binding gives that. */
  readonly permissionsOf: (role: Resource) => readonly Permission[];
  readonly bindingsOf: (subject: Subject) => readonly Resource[];
  readonly grantsOf: (subject: Subject) => Grant[];
}

/** Kubernetes' own roles, and the bindings that apply to every account. */
export const defaultObjects = lazy(() =>
  indexByKey((JSON.parse(generated) as JsonObject[]).flatMap((body) => toResource(body) ?? [])),
);

export function isRole({ apiVersion, kind }: ResourceRef): boolean {
  return (kind === 'Role' || kind === 'ClusterRole') && groupOf(apiVersion) === RBAC_GROUP;
}

export function isBinding({ apiVersion, kind }: ResourceRef): boolean {
  return (kind === 'RoleBinding' || kind === 'ClusterRoleBinding') && groupOf(apiVersion) === RBAC_GROUP;
}

export function isAggregated(role: Resource): boolean {
  return role.kind === 'ClusterRole' && Boolean(role.body.aggregationRule);
}

export function roleRefOf(binding: Resource): ResourceRef {
  const { kind, name } = asObject(binding.body.roleRef);
  const ref = { apiVersion: `${RBAC_GROUP}/v1`, name: asString(name) ?? '' };
  return kind === 'Role' ? { ...ref, kind, namespace: binding.namespace } : { ...ref, kind: 'ClusterRole' };
}

/** In the order written. A user name that stands for a service account is read as that account. */
export function subjectsOf(binding: Resource): Subject[] {
  return objectsIn(binding.body.subjects).map((subject) => {
    const kind = asString(subject.kind) ?? '';
    const name = asString(subject.name) ?? '';
    if (kind === 'ServiceAccount') return { kind, namespace: asString(subject.namespace) || binding.namespace, name };
    const [, namespace, account] = (kind === 'User' && ACCOUNT_USER.exec(name)) || [];
    return account ? { kind: 'ServiceAccount', namespace, name: account } : { kind, name };
  });
}

export function subjectKey({ kind, namespace = '', name }: Subject): string {
  return `${kind}/${namespace}/${name}`;
}

/** Of two objects with one name, the later counts. */
export function accessOf(resources: readonly Resource[]): Access {
  const given = resources.filter((resource) => isRole(resource) || isBinding(resource));
  const objects = indexByKey([...defaultObjects().values(), ...given]);
  const clusterRoles = [...objects.values()].filter(({ kind }) => kind === 'ClusterRole');
  const memberships = groupBy(
    [...objects.values()].filter(isBinding).flatMap((binding) => subjectsOf(binding).map((to) => ({ binding, to }))),
    ({ to }) => subjectKey(to),
  );
  const role = (ref: ResourceRef): Resource | undefined => objects.get(keyOf(ref));
  const permissionsOf = memoize((of: Resource) => resolve(of, clusterRoles));
  const bindingsOf = (subject: Subject): Resource[] =>
    identitiesOf(subject).flatMap((identity) => memberships.get(subjectKey(identity))?.map((m) => m.binding) ?? []);
  const grantsThrough = memoize((binding: Resource): Grant[] => {
    const bound = role(roleRefOf(binding));
    const namespace = binding.kind === 'RoleBinding' ? binding.namespace : undefined;
    return (bound ? permissionsOf(bound) : [])
      .filter((permission) => binding.kind === 'ClusterRoleBinding' || !isUrl(permission))
      .map((permission) => ({ ...permission, namespace, binding }));
  });
  return { role, permissionsOf, bindingsOf, grantsOf: (subject) => bindingsOf(subject).flatMap(grantsThrough) };
}

/** The subject, and the groups that the server puts it in. */
function identitiesOf(subject: Subject): Subject[] {
  if (subject.kind === 'Group') return [subject];
  const ofAccount = ['system:serviceaccounts', `system:serviceaccounts:${subject.namespace}`];
  const groups = ['system:authenticated', ...(subject.kind === 'ServiceAccount' ? ofAccount : [])];
  return [subject, ...groups.map((name) => ({ kind: 'Group', name }))];
}

/** The aggregation controller overwrites a role's own rules, so they count only when read back from a cluster. */
function resolve(role: Resource, clusterRoles: readonly Resource[]): Permission[] {
  const sources = new Set([role]);
  for (const source of sources) {
    for (const selector of objectsIn(valueAt(source.body, 'aggregationRule.clusterRoleSelectors'))) {
      const requirements = requirementsOf(selector);
      for (const candidate of clusterRoles) {
        if (meetsAll(asObject(valueAt(candidate.body, 'metadata.labels')), requirements)) sources.add(candidate);
      }
    }
  }
  const rules = [...sources]
    .filter((source) => !isAggregated(source) || (source.live && sources.size === 1))
    .flatMap((source) => objectsIn(source.body.rules));
  return uniqueBy(rules.flatMap(permissionsOfRule), permissionKey);
}
