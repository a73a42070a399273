import type { Rule } from '../../rule';
import { secretGarbled } from './encoding';
import { falseOrZeroLost } from './false-or-zero';
import { valueMisprinted } from './misprinted';
import { namesRemovedDefault } from './removed-default';
import { variableNotExpanded } from './variables';

export const settingsRules: readonly Rule[] = [
  falseOrZeroLost,
  valueMisprinted,
  secretGarbled,
  variableNotExpanded,
  namesRemovedDefault,
];
