import type { DeprecationCatalog } from '../../model/catalog';
import type { SurfaceType } from '../../model/registry';
import { groupBy } from '../../util/collections';
import type { Inventory } from '../inventory';
import { entriesFor, versionsOf } from '../status';
import { apiUses } from './api';
import { finalizerUses, shortNameUses, warningUses } from './commands';
import { conditionUses } from './conditions';
import { annotationUses, fieldUses, volumeUses } from './fields';
import { flagUses } from './flags';
import { labelUses } from './labels';
import { metricLabelUses, metricUses } from './queries';
import { rbacVerbUses } from './rbac';
import type { Finder, Listed, Use } from './use';
import { valuesKeyUses } from './values';

const FINDERS: Record<SurfaceType, Finder> = {
  api: apiUses,
  field: fieldUses,
  label: labelUses,
  annotation: annotationUses,
  volume: volumeUses,
  'values-key': valuesKeyUses,
  'rbac-verb': rbacVerbUses,
  condition: conditionUses,
  reason: conditionUses,
  metric: metricUses,
  'metric-label': metricLabelUses,
  flag: flagUses,
  warning: warningUses,
  finalizer: finalizerUses,
  'short-name': shortNameUses,
};

export function listedIn(catalog: DeprecationCatalog): Listed[] {
  return catalog
    .projects()
    .flatMap((project) => entriesFor(project, versionsOf(project, catalog)).map((entry) => ({ project, entry })));
}

/** Every place where an inventory leans on a surface that the registry lists, whatever its stage. */
export function usesIn(inventory: Inventory, catalog: DeprecationCatalog): Use[] {
  return [...groupBy(listedIn(catalog), ({ entry }) => entry.surface)]
    .flatMap(([surface, listed]) => [...FINDERS[surface](inventory, listed)])
    .map((use) => ({ ...use, seenIn: use.seenIn ?? (use.resource && inventory.seenIn?.get(use.resource)) }));
}
