import { APPLICATION, APPLICATION_SET, HELM_RELEASE } from '../../declarations/kinds';
import { type Resource, describeResource, groupKindOf } from '../../model/resource';
import { CheckError, attempt } from '../../util/errors';
import { memoize } from '../../util/memoize';
import type { Install, Inventory } from '../inventory';
import { applicationInstalls } from './argocd';
import { documentInstalls } from './documents';
import { helmReleaseInstalls } from './flux';
import { Lookup } from './lookup';
import { scriptInstalls } from './scripts';
import { unreadValues } from './values';

export { installsOfChart, installsOfDocuments } from './values';

/** The charts that an inventory installs, as far as its text shows without building or fetching anything. */
export const installsOf = memoize((inventory: Inventory): Install[] => {
  const lookup = new Lookup(inventory);
  const declaredBy = (resource: Resource): Install[] => {
    const installs = attempt(() => resourceInstalls(resource, lookup));
    if (!(installs instanceof CheckError)) return installs;
    return [
      { chart: '', values: [unreadValues(`the release of ${describeResource(resource)}`, { why: installs.message })] },
    ];
  };
  return [
    ...(inventory.installs ?? []),
    ...inventory.resources.flatMap(declaredBy),
    ...lookup.documents.flatMap((document) => documentInstalls(document, lookup)),
    ...(inventory.scripts ?? []).flatMap((script) => scriptInstalls(script, lookup)),
  ];
});

function resourceInstalls(resource: Resource, lookup: Lookup): Install[] {
  switch (groupKindOf(resource)) {
    case HELM_RELEASE:
      return helmReleaseInstalls(resource, lookup);
    case APPLICATION:
      return applicationInstalls(resource, ['spec'], lookup);
    case APPLICATION_SET:
      return applicationInstalls(resource, ['spec', 'template', 'spec'], lookup);
    default:
      return [];
  }
}
