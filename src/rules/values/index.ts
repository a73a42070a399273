import type { Rule } from '../rule';
import { defaultChanged, defaultRemoved } from './defaults';
import { keyMarkedDeprecated } from './deprecated';
import { valuesDropped } from './dropped';
import { keyLeftOver, keyLost, keyUnproven, keyUnused } from './inert-keys';
import { keyNotCarried } from './not-carried';
import { renderFailed } from './render-failed';
import { keyUnread } from './unread';

export const valuesRules: readonly Rule[] = [
  renderFailed,
  keyLost,
  keyNotCarried,
  keyUnread,
  valuesDropped,
  keyUnproven,
  keyMarkedDeprecated,
  keyLeftOver,
  keyUnused,
  defaultRemoved,
  defaultChanged,
];
