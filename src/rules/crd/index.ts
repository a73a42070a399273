import type { Rule } from '../rule';
import { customResourcePruned, customResourceRejected } from './chart-objects';
import { crdDefaultReachesObject } from './default-reach';
import { crdDeprecatedUse } from './deprecated-use';
import { crdNotApplied, crdObjectNeedsUpdate } from './not-applied';
import { crdObjectInvalid, crdObjectPruned, crdObjectVersionUnserved } from './object-fit';
import { crdInvalid, crdStoredVersionDropped } from './refused';
import { crdObjectRetired } from './retired';
import {
  crdDefaultChanged,
  crdDeprecationAdded,
  crdFeatureRemoved,
  crdFieldRemoved,
  crdFieldRequired,
  crdFieldTypeChanged,
  crdKeywordChanged,
  crdValidationTightened,
  crdVersionUnserved,
} from './schema-changes';

export const crdRules: readonly Rule[] = [
  crdInvalid,
  crdStoredVersionDropped,
  customResourceRejected,
  customResourcePruned,
  crdObjectPruned,
  crdObjectInvalid,
  crdObjectVersionUnserved,
  crdObjectRetired,
  crdObjectNeedsUpdate,
  crdDefaultReachesObject,
  crdDeprecatedUse,
  crdNotApplied,
  crdVersionUnserved,
  crdFieldRemoved,
  crdFieldTypeChanged,
  crdFieldRequired,
  crdValidationTightened,
  crdDefaultChanged,
  crdFeatureRemoved,
  crdKeywordChanged,
  crdDeprecationAdded,
];
