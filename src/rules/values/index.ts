import type { Rule } from '../rule';
import { defaultChanged, defaultRemoved } from './defaults';
import { keyMarkedDeprecated } from './deprecated';
import { valuesDropped } from './dropped';
import { keyLeftOver, keyLost, keyUnproven, keyUnused } from './inert-keys';
import { renderFailed } from './render-failed';

export const valuesRules: readonly Rule[] = [
  renderFailed,
  keyLost,
  valuesDropped,
  keyUnproven,
  keyMarkedDeprecated,
  keyLeftOver,
  keyUnused,
  defaultRemoved,
  defaultChanged,
];
