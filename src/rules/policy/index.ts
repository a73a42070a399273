import { removalUnrecorded } from './bookkeeping';
import { breakAllowed, breakingChange, frozenFieldChanged, unreadKeyRemoved } from './breaks';
import { deprecationIncomplete, removalPromisedEarly, tableRowUnmatched } from './deprecations';
import {
  majorBeforeLeadTime,
  removalAllowed,
  removalTooEarly,
  removalUndeprecated,
  removalWrongRelease,
  renameWithoutOverlap,
} from './removals';
import type { PolicyRule } from './rule';

export const policyRules: readonly PolicyRule[] = [
  frozenFieldChanged,
  breakingChange,
  removalUndeprecated,
  removalTooEarly,
  removalWrongRelease,
  renameWithoutOverlap,
  removalUnrecorded,
  deprecationIncomplete,
  removalPromisedEarly,
  majorBeforeLeadTime,
  breakAllowed,
  unreadKeyRemoved,
  tableRowUnmatched,
  removalAllowed,
];
