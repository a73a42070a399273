import { type Resource, groupKindOf } from '../../model/resource';
import { memoize } from '../../util/memoize';
import type { Install, Inventory } from '../inventory';
import { applicationInstalls } from './argocd';
import { documentInstalls } from './documents';
import { helmReleaseInstalls } from './flux';
import { Lookup } from './lookup';
import { scriptInstalls } from './scripts';

export { installsOfChart, installsOfDocuments } from './values';

/** The charts that an inventory installs, as far as its text shows without building or fetching anything. */
export const installsOf = memoize((inventory: Inventory): Install[] => {
  const lookup = new Lookup(inventory);
  return [
    ...(inventory.installs ?? []),
    ...inventory.resources.flatMap((resource) => resourceInstalls(resource, lookup)),
    ...lookup.documents.flatMap((document) => documentInstalls(document, lookup)),
    ...(inventory.scripts ?? []).flatMap((script) => scriptInstalls(script, lookup)),
  ];
});

function resourceInstalls(resource: Resource, lookup: Lookup): Install[] {
  switch (groupKindOf(resource)) {
    case 'HelmRelease.helm.toolkit.fluxcd.io':
      return helmReleaseInstalls(resource, lookup);
    case 'Application.argoproj.io':
      return applicationInstalls(resource, ['spec'], lookup);
    case 'ApplicationSet.argoproj.io':
      return applicationInstalls(resource, ['spec', 'template', 'spec'], lookup);
    default:
      return [];
  }
}
