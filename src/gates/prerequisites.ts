// A controller applies more than the part of a change that one check sees.
import { apisDefinedBy, isAddOn } from '../kubernetes/served-apis';
import type { Finding } from '../model/finding';
import { type Resource, groupKindOf } from '../model/resource';
import { DEFAULT_SEVERITY } from '../model/severity';

export function lacksCrd({ rule, resource }: Finding): boolean {
  return rule === 'api-not-served' && resource !== undefined && isAddOn(resource);
}

export function lacksPrerequisite(finding: Finding): boolean {
  return lacksCrd(finding) || finding.rule === 'namespace-missing';
}

/** Whether the CRD or the Namespace that a finding misses is among `objects`. */
export function isSuppliedBy(objects: readonly Resource[], finding: Finding): boolean {
  const { resource } = finding;
  if (!resource || !lacksPrerequisite(finding)) return false;
  return lacksCrd(finding)
    ? apisDefinedBy(objects).some((api) => api.apiVersion === resource.apiVersion && api.kind === resource.kind)
    : objects.some((object) => groupKindOf(object) === 'Namespace' && object.name === resource.name);
}

/** A rejection that may not come to pass is a warning. `doubt` is a sentence that says why. */
export function asUncertain(finding: Finding, doubt: string): Finding {
  if (finding.effect !== 'rejected') return finding;
  const effect = 'breaking';
  return { ...finding, effect, severity: DEFAULT_SEVERITY[effect], message: `${finding.message} ${doubt}` };
}
