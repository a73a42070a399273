import { partsAt, podTemplateOf } from '../../kubernetes/pods';
import { type Resource, groupKindOf } from '../../model/resource';
import { asString } from '../../util/json';
import { valueAt } from '../../util/path';

export function isStatefulSet(resource: Resource): boolean {
  return groupKindOf(resource) === 'StatefulSet.apps';
}

export function claimTemplatesOf(workload: Resource): string[] {
  if (!isStatefulSet(workload)) return [];
  return partsAt({ value: workload.body, path: [] }, ['spec', 'volumeClaimTemplates']).flatMap(
    ({ value }) => asString(valueAt(value, 'metadata.name')) ?? [],
  );
}

/** The claim that a template gives the first pod of a StatefulSet. */
export function firstClaimOf(statefulSet: Resource, template: string): string {
  const start = valueAt(statefulSet.body, 'spec.ordinals.start');
  return `${template}-${statefulSet.name}-${typeof start === 'number' ? start : 0}`;
}

/** The claims that a workload's first pod uses, by the name of their volume. */
export function claimsOf(workload: Resource): Map<string, string> {
  const named = partsAt(podTemplateOf(workload), ['spec', 'volumes']).flatMap(({ value }): [string, string][] => {
    const claim = asString(valueAt(value, 'persistentVolumeClaim.claimName'));
    return claim ? [[asString(value.name) ?? '', claim]] : [];
  });
  const templated = claimTemplatesOf(workload).map((name): [string, string] => [name, firstClaimOf(workload, name)]);
  return new Map([...named, ...templated]);
}

export function usesClaim(workload: Resource, claim: string): boolean {
  return [...claimsOf(workload).values()].includes(claim);
}
