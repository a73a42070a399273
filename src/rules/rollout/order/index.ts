import type { Rule } from '../../rule';
import { claimAwaitsPod } from './claim-awaits-pod';
import { hookDeletesState } from './hook-deletes-state';
import { hookLeftOver } from './hook-left-over';
import { hookRunsTooEarly } from './hook-too-early';
import { neededObjectNotThere } from './needed-object';
import { podWaitsForLaterJob } from './waits-for-job';

export const orderRules: readonly Rule[] = [
  neededObjectNotThere,
  hookRunsTooEarly,
  podWaitsForLaterJob,
  claimAwaitsPod,
  hookLeftOver,
  hookDeletesState,
];
