import { partsAt } from '../../kubernetes/pods';
import { groupOf } from '../../model/resource';
import { asArray, stringsIn } from '../../util/json';
import type { Inventory } from '../inventory';
import { fitsWildcard } from '../patterns';
import { type Listed, type Use, useInResource } from './use';

/** Copies of a project's roles that the user keeps. Their own roles may grant the same verb for their own reasons. */
export function* rbacVerbUses({ resources }: Inventory, listed: readonly Listed[]): Generator<Use> {
  const roles = resources.filter(
    ({ apiVersion, kind }) => groupOf(apiVersion) === 'rbac.authorization.k8s.io' && kind.endsWith('Role'),
  );
  for (const item of listed) {
    const { name, group, resources: grantedOn = [], roles: names = [`*${item.project.name}*`] } = item.entry;
    for (const role of roles.filter((candidate) => names.some((pattern) => fitsWildcard(candidate.name, pattern)))) {
      for (const { value, path } of partsAt({ value: role.body, path: [] }, ['rules'])) {
        const index = asArray(value.verbs).indexOf(name);
        const inGroup = group === undefined || stringsIn(value.apiGroups).includes(group);
        if (index >= 0 && inGroup && stringsIn(value.resources).some((resource) => grantedOn.includes(resource))) {
          yield { ...useInResource(item, role, [...path, 'verbs', index]), path: `${name} ${grantedOn.join(',')}` };
        }
      }
    }
  }
}
