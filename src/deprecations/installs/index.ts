import { APPLICATION, APPLICATION_SET, HELM_RELEASE } from '../../declarations/kinds';
import type { NotChecked } from '../../model/finding';
import { type Resource, describeResource, groupKindOf } from '../../model/resource';
import { CheckError, attempt } from '../../util/errors';
import { memoize } from '../../util/memoize';
import type { Install, Inventory } from '../inventory';
import { applicationInstalls } from './argocd';
import { documentInstalls } from './documents';
import { helmReleaseInstalls } from './flux';
import { Lookup } from './lookup';
import { scriptInstalls } from './scripts';

export { installsOfChart, installsOfDocuments } from './values';

/** The charts that an inventory installs, as far as its text shows without building or fetching anything. */
export function installsOf(inventory: Inventory): Install[] {
  return readInstalls(inventory).installs;
}

/** The releases whose declaration cannot be read, and whose values may therefore hold anything. */
export function unreadableInstalls(inventory: Inventory): NotChecked[] {
  return readInstalls(inventory).unreadable;
}

const readInstalls = memoize((inventory: Inventory): { installs: Install[]; unreadable: NotChecked[] } => {
  const lookup = new Lookup(inventory);
  const unreadable: NotChecked[] = [];
  const declared = inventory.resources.flatMap((resource) => {
    const installs = attempt(() => resourceInstalls(resource, lookup));
    if (!(installs instanceof CheckError)) return installs;
    unreadable.push({ what: `the release of ${describeResource(resource)}`, why: installs.message });
    return [];
  });
  const installs = [
    ...(inventory.installs ?? []),
    ...declared,
    ...lookup.documents.flatMap((document) => documentInstalls(document, lookup)),
    ...(inventory.scripts ?? []).flatMap((script) => scriptInstalls(script, lookup)),
  ];
  return { installs, unreadable };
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
