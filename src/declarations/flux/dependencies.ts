import type { Dependency } from '../../model/dependency';
import { type Resource, groupKindOf } from '../../model/resource';
import { valueAt } from '../../util/path';
import { locationOf } from '../fields';
import { readReconciled } from './reconciled';
import { type Reference, namespaceOf } from './references';

/** What a HelmRelease or a Kustomization is known by in its cluster, or another of its kind that it names. */
export function identityOf(resource: Resource, other?: Reference): string {
  return `${groupKindOf(resource)}/${other?.namespace ?? namespaceOf(resource)}/${other?.name ?? resource.name}`;
}

export function dependenciesOf(resource: Resource): Dependency[] {
  return readReconciled(resource)
    .dependsOn.filter(({ name }) => name)
    .map(({ path, ...target }) => ({
      identity: identityOf(resource, target),
      target,
      field: 'spec.dependsOn',
      location: () => locationOf(resource, [...path, 'name']),
      hasOwnCondition: valueAt(resource.body, [...path, 'readyExpr']) !== undefined,
    }));
}
