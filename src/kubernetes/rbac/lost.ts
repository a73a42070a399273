import type { Resource } from '../../model/resource';
import { groupBy, unique } from '../../util/collections';
import { accessOf, isRole } from './access';
import { URL_GROUP, lostBetween } from './permissions';

export interface LostVerbs {
  /** The role that had them. */
  readonly role: Resource;
  /** Empty for the core group and for a non-resource URL. */
  readonly group: string;
  readonly resource: string;
  readonly verbs: readonly string[];
  readonly resourceNames?: readonly string[];
}

/**
 * The verbs that the roles in `before` grant and no role in `after` does, with wildcards and aggregation resolved.
 * A rule that moves to a new role, or whose role is renamed, is not lost. One that another role always had too is.
 */
export function lostPermissions(before: readonly Resource[], after: readonly Resource[]): LostVerbs[] {
  const [old, next] = [accessOf(before), accessOf(after)];
  const moved = after.filter(isRole).flatMap((role) => {
    const earlier = old.role(role);
    return lostBetween(next.permissionsOf(role), earlier ? old.permissionsOf(earlier) : []);
  });
  return before.filter(isRole).flatMap((role) => {
    const later = next.role(role);
    const lost = lostBetween(old.permissionsOf(role), [...(later ? next.permissionsOf(later) : []), ...moved]);
    const byThing = groupBy(lost, ({ group, resource, name }) => [group, resource, name === undefined].join('\0'));
    return [...byThing.values()].map((same) => {
      const [{ group, resource, name }] = same;
      return {
        role,
        group: group === URL_GROUP ? '' : group,
        resource,
        verbs: unique(same.map(({ verb }) => verb)),
        resourceNames: name === undefined ? undefined : unique(same.flatMap((one) => one.name ?? [])),
      };
    });
  });
}
