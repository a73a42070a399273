import type { Rule } from '../rule';
import { bindingMissesAccount } from './accounts';
import { keyMissing } from './key-missing';
import { metricRemoved } from './metric-removed';
import { ownReferenceBroken, referenceBroken } from './reference-broken';
import { selectorBroken } from './selector-broken';
import { servicePortRemoved } from './service-port';

export const referenceRules: readonly Rule[] = [
  referenceBroken,
  bindingMissesAccount,
  selectorBroken,
  keyMissing,
  ownReferenceBroken,
  servicePortRemoved,
  metricRemoved,
];
