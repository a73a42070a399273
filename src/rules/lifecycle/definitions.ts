import { apisDefinedBy } from '../../kubernetes/served-apis';
import { type Resource, type ResourceRef, groupKindOf, groupOf } from '../../model/resource';

/** A CRD's name ends in its group, which spares reading the others. */
export function defines(crd: Resource, object: ResourceRef): boolean {
  return (
    crd.name.endsWith(`.${groupOf(object.apiVersion)}`) &&
    apisDefinedBy([crd]).some((api) => groupKindOf(api) === groupKindOf(object))
  );
}
