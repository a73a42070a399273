import { type Permission, allowedBy, isUrl } from '../../kubernetes/rbac/permissions';

const RBAC = 'rbac.authorization.k8s.io';

/** Permissions that lead to more than they say, and why. */
const DANGERS = [
  { why: 'reads Secrets', group: '', resources: ['secrets'], verbs: ['get', 'list', 'watch'] },
  {
    why: 'runs commands in pods',
    group: '',
    resources: ['pods/exec', 'pods/attach', 'nodes/proxy'],
    verbs: ['create', 'get'],
  },
  { why: 'runs commands in pods', group: '', resources: ['pods/ephemeralcontainers'], verbs: ['patch', 'update'] },
  { why: 'acts as other accounts', group: '', resources: ['serviceaccounts/token'], verbs: ['create'] },
  { why: 'acts as others', group: '', resources: ['users', 'groups', 'serviceaccounts'], verbs: ['impersonate'] },
  {
    why: 'grants rights that it does not hold',
    group: RBAC,
    resources: ['roles', 'clusterroles'],
    verbs: ['bind', 'escalate'],
  },
];

/** Why a new permission deserves a second look; undefined for an ordinary one. */
export function dangerOf(permission: Permission): string | undefined {
  const { verb, group, resource } = permission;
  if (isUrl(permission)) return resource === '*' ? 'is a wildcard' : undefined;
  if ([verb, group, resource].every((part) => part === '*')) {
    return permission.namespace === undefined ? 'makes it a cluster-admin' : 'is a wildcard';
  }
  if (verb === '*' || group === '*' || resource.startsWith('*')) return 'is a wildcard';
  return DANGERS.find((one) => one.group === group && one.resources.includes(resource) && one.verbs.includes(verb))
    ?.why;
}

/** A test for whether a permission on the whole cluster was held before in some namespace only. */
export function widensScopeOf(before: readonly Permission[]): (permission: Permission) => boolean {
  const wasAllowedSomewhere = allowedBy(before.map((permission) => ({ ...permission, namespace: undefined })));
  return (permission) => permission.namespace === undefined && wasAllowedSomewhere(permission);
}
