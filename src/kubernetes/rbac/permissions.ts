import { type JsonObject, stringsIn } from '../../util/json';

/** One verb on one thing. Each part but `name` and `namespace` may be the wildcard `*`. */
export interface Permission {
  readonly verb: string;
  readonly group: string;
  /** `pods`, `pods/exec`, or a non-resource URL such as `/metrics`. */
  readonly resource: string;
  /** Absent for every object of the resource. */
  readonly name?: string;
  /** Absent for the whole cluster. */
  readonly namespace?: string;
}

/** No API group has this name, so it keeps URLs apart from resources. */
export const URL_GROUP = '/';

const STANDARD_VERBS = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete', 'deletecollection'];

/** The verbs beyond the standard ones that the API server asks about, by resource. */
const SPECIAL_VERBS = new Map([
  ['roles', ['bind', 'escalate']],
  ['clusterroles', ['bind', 'escalate']],
  ['users', ['impersonate']],
  ['groups', ['impersonate']],
  ['serviceaccounts', ['impersonate']],
  ['signers', ['approve', 'sign', 'attest']],
  ['podsecuritypolicies', ['use']],
  ['securitycontextconstraints', ['use']],
]);

export function isUrl({ group }: Permission): boolean {
  return group === URL_GROUP;
}

export function permissionsOfRule(rule: JsonObject): Permission[] {
  const names = stringsIn(rule.resourceNames);
  const onResources = stringsIn(rule.apiGroups).flatMap((group) =>
    stringsIn(rule.resources).flatMap((resource) =>
      names.length > 0 ? names.map((name) => ({ group, resource, name })) : [{ group, resource }],
    ),
  );
  const onUrls = stringsIn(rule.nonResourceURLs).map((resource) => ({ group: URL_GROUP, resource }));
  return [...onResources, ...onUrls].flatMap((thing) => stringsIn(rule.verbs).map((verb) => ({ verb, ...thing })));
}

export function permissionKey({ verb, group, resource, name, namespace }: Permission): string {
  return `${verb}\0${group}\0${resource}\0${name}\0${namespace ?? ''}`;
}

/** A test for whether `held` allows all that a permission stands for. A wildcard is covered only by a wildcard. */
export function allowedBy(held: readonly Permission[]): (wanted: Permission) => boolean {
  const keys = new Set(held.map(permissionKey));
  const urls = held.filter(isUrl);
  return (wanted) => {
    if (keys.has(permissionKey(wanted))) return true;
    if (isUrl(wanted)) return urls.some((url) => coversUrl(url, wanted));
    for (const wider of widenings(wanted)) if (keys.has(permissionKey(wider))) return true;
    return false;
  };
}

/** Those of `held` that allow one of these permissions on resources. */
export function thoseAllowing<Held extends Permission>(wanted: readonly Permission[], held: readonly Held[]): Held[] {
  const keys = new Set(wanted.flatMap((permission) => Array.from(widenings(permission), permissionKey)));
  return held.filter((permission) => keys.has(permissionKey(permission)));
}

function coversUrl(held: Permission, wanted: Permission): boolean {
  if (held.verb !== '*' && held.verb !== wanted.verb) return false;
  const prefix = held.resource.replace(/\*+$/, '');
  return prefix === held.resource ? wanted.resource === prefix : wanted.resource.startsWith(prefix);
}

/** The permission itself, and every other that includes it. */
function* widenings(wanted: Permission): Generator<Permission> {
  const subresource = wanted.resource.split('/')[1];
  const resources = [wanted.resource, '*', ...(subresource ? [`*/${subresource}`] : [])];
  for (const namespace of wanted.namespace ? [wanted.namespace, undefined] : [undefined])
    for (const name of wanted.name ? [wanted.name, undefined] : [undefined])
      for (const resource of resources)
        for (const group of [wanted.group, '*'])
          for (const verb of [wanted.verb, '*']) yield { verb, group, resource, name, namespace };
}

/** Leaves out each permission that another in the list includes. */
export function withoutImplied(permissions: readonly Permission[]): Permission[] {
  const keys = new Set(permissions.map(permissionKey));
  return permissions.filter((permission) => {
    const wider = Array.from(widenings(permission), permissionKey).filter((key) => key !== permissionKey(permission));
    return isUrl(permission) || !wider.some((key) => keys.has(key));
  });
}

/** What `before` allows and `after` does not. A wildcard verb that is only spelt out loses nothing. */
export function lostBetween<Held extends Permission>(before: readonly Held[], after: readonly Permission[]): Held[] {
  const stillAllowed = allowedBy(after);
  return before
    .filter((permission) => !stillAllowed(permission))
    .flatMap((permission) => {
      if (permission.verb !== '*' || isUrl(permission)) return [permission];
      const verbs = [...STANDARD_VERBS, ...(SPECIAL_VERBS.get(permission.resource) ?? [])];
      const lost = verbs.map((verb) => ({ ...permission, verb })).filter((spelt) => !stillAllowed(spelt));
      return lost.length === verbs.length ? [permission] : lost;
    });
}
