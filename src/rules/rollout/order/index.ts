import type { Rule } from '../../rule';
import { claimAwaitsPod } from './claim-awaits-pod';
import { hookDeletesState } from './hook-deletes-state';
import { hookLeftOver } from './hook-left-over';
import { hookRunsTooEarly } from './hook-too-early';
import { neededObjectNotThere } from './needed-object';

export const orderRules: readonly Rule[] = [
  neededObjectNotThere,
  hookRunsTooEarly,
  claimAwaitsPod,
  hookLeftOver,
  hookDeletesState,
];
