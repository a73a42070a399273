import { asString, objectsIn } from '../../../model/json';
import { valueAt } from '../../../model/path';
import { type Resource, type ResourceRef, groupKindOf, groupOf, isCrd } from '../../../model/resource';

/** The kind that a CRD defines, as `groupKindOf` spells it. */
export function kindDefinedBy(crd: Resource): string {
  return ['spec.names.kind', 'spec.group'].map((path) => asString(valueAt(crd.body, path))).join('.');
}

/** The CRD of an object among some resources. A CRD's name ends in its group, which spares parsing the others. */
export function definitionOf(object: ResourceRef, resources: readonly Resource[]): Resource | undefined {
  const suffix = `.${groupOf(object.apiVersion)}`;
  return resources.find((crd) => crd.name.endsWith(suffix) && isCrd(crd) && kindDefinedBy(crd) === groupKindOf(object));
}

export function apiVersionsServedBy(crd: Resource): string[] {
  const served = objectsIn(valueAt(crd.body, 'spec.versions')).filter((version) => version.served !== false);
  // `spec.version` is how apiextensions.k8s.io/v1beta1 spelt a single version.
  const names = [...served.map(({ name }) => name), valueAt(crd.body, 'spec.version')];
  return names.flatMap((name) =>
    typeof name === 'string' ? [`${asString(valueAt(crd.body, 'spec.group'))}/${name}`] : [],
  );
}
