import { listOf } from '../../model/words';
import { compareText, groupBy, unique } from '../../util/collections';
import { type Permission, isUrl, withoutImplied } from './permissions';

/** `get and list pods and services in namespace team; patch events` */
export function describePermissions(permissions: readonly Permission[]): string {
  return phrasesOf(permissions).join('; ');
}

/** One phrase for each set of resources that have their verbs and their scope in common. */
export function phrasesOf(permissions: readonly Permission[]): string[] {
  const things = [...groupBy(withoutImplied(permissions), (one) => `${thingOf(one)}\0${one.namespace}`).values()].map(
    (same) => ({
      thing: thingOf(same[0]),
      verbs: verbsOf(same),
      scope: same[0].namespace === undefined ? '' : ` in namespace ${same[0].namespace}`,
    }),
  );
  return [...groupBy(things, ({ verbs, scope }) => verbs + scope).values()].map((alike) => {
    const names = alike.map(({ thing }) => thing).sort(compareText);
    return `${alike[0].verbs} ${listOf(names)}${alike[0].scope}`;
  });
}

/** One for each verb on each thing: `get secrets in team`, `* *.*`. Baselines record these, so keep their form. */
export function permissionIds(permissions: readonly Permission[]): string[] {
  return withoutImplied(permissions).map((permission) => {
    const { verb, group, resource, name, namespace } = permission;
    const thing = group && !isUrl(permission) ? `${resource}.${group}` : resource;
    return `${verb} ${thing}${name === undefined ? '' : ` named ${name}`}${namespace ? ` in ${namespace}` : ''}`;
  });
}

function verbsOf(permissions: readonly Permission[]): string {
  const verbs = unique(permissions.map(({ verb }) => verb)).sort(compareText);
  return verbs.includes('*') ? 'use any verb (*) on' : listOf(verbs);
}

function thingOf(permission: Permission): string {
  const { group, resource, name } = permission;
  if (isUrl(permission)) return `URL ${resource}`;
  const named = name === undefined ? '' : ` named ${name}`;
  const groupName = group === '*' ? 'any group' : group || 'the core group';
  if (resource === '*') return `every resource (*) of ${groupName}${named}`;
  if (group === '*') return `${resource} of any group (*)${named}`;
  // As `kubectl auth can-i` spells it: `deployments.apps/scale`.
  return resource.replace(/^[^/]*/, (base) => (group ? `${base}.${group}` : base)) + named;
}
