import { retiredCrds } from '../../analysis/retired-crds';
import { definitionOf } from '../../kubernetes/crd/definition';
import { type Resource, groupOf, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { uniqueBy } from '../../util/collections';
import { objectsIn } from '../../util/json';
import { valueAt } from '../../util/path';
import type { Rule } from '../rule';
import { shippedCrds } from './shipped';

export const crdObjectRetired: Rule = {
  id: 'crd-object-retired',
  surface: 'crd',
  effect: 'regression',
  title: 'One of your objects is of a kind that the new version gives up',
  explanation:
    'A CRD that leaves crds/, or is spared when it leaves the templates, stays in the cluster. The server goes on accepting its objects, and nothing acts on them. The rule is quiet where the chart only leaves the CRD for another to install: the new roles still name the kind, the new version has objects of it, or the old roles never allowed reading it.',
  example: 'A proxy moves its routes to a new API group, and ignores the IngressRoute that you have in the old one.',
  remedy:
    'Create the object in the group or kind that replaces it before the upgrade, and delete the old one afterwards.',
  *check(upgrade) {
    for (const crd of retiredCrds(upgrade)) {
      const { group, kind } = definitionOf(crd);
      const objects = upgrade.objects
        .filter((object) => object.kind === kind && groupOf(object.apiVersion) === group && !isGenerated(object))
        .toSorted((a, b) => Number(a.live ?? false) - Number(b.live ?? false));
      const heir = objects.length > 0 ? groupTakingOver(upgrade, kind) : undefined;
      const copies = new Set(upgrade.objects.filter(({ apiVersion }) => groupOf(apiVersion) === heir).map(keyOf));
      for (const resource of uniqueBy(objects, keyOf)) {
        if (copies.has(keyOf({ ...resource, apiVersion: `${heir}/` }))) continue;
        yield {
          resource,
          path: ['apiVersion'],
          message: `The new version no longer has ${crd.name}. That CRD stays in the cluster and so does this object, but the release stops acting on it.`,
          fix: heir
            ? `Create it in the API group ${heir} before the upgrade, and delete this one afterwards.`
            : "Replace it as the chart's upgrade notes say, or keep a controller for it running.",
        };
      }
    }
  },
};

/** What a controller made for itself is not the user's to move. */
function isGenerated({ body }: Resource): boolean {
  return objectsIn(valueAt(body, 'metadata.ownerReferences')).some(({ controller }) => controller === true);
}

function groupTakingOver(upgrade: Upgrade, kind: string): string | undefined {
  const alike = shippedCrds(upgrade).filter(({ crd }) => crd.name.startsWith(kind.toLowerCase().slice(0, -1)));
  return alike.map(({ crd }) => definitionOf(crd)).find((definition) => definition.kind === kind)?.group;
}
