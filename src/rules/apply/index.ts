import type { Rule } from '../rule';
import { claimResizeRefused } from './claim-resize';
import { fieldManagerConflict } from './conflict';
import { removedFieldStays } from './field-stays';
import { immutableFieldChanged } from './immutable-field';
import { duplicateListKey, invalidObject, patchRefused, podsRefused } from './invalid';
import { liveFieldClash } from './live-field-clash';
import { listEntriesMerged } from './merged-entries';
import { objectRecreated } from './recreated';
import { replicasReset } from './replicas';
import { annotationTooLarge, applyOptionsClash } from './sync-options';
import { unknownField, unknownFieldDropped } from './unknown-field';

export const applyRules: readonly Rule[] = [
  immutableFieldChanged,
  claimResizeRefused,
  invalidObject,
  unknownField,
  duplicateListKey,
  liveFieldClash,
  fieldManagerConflict,
  patchRefused,
  annotationTooLarge,
  applyOptionsClash,
  objectRecreated,
  podsRefused,
  listEntriesMerged,
  replicasReset,
  removedFieldStays,
  unknownFieldDropped,
];
