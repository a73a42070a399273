import { workloadPairs } from '../../../analysis/removals';
import { runsOnce } from '../../../analysis/sequence/stages';
import { mountsOf } from '../../../analysis/storage/mounts';
import type { ResourcePair } from '../../../model/changes';
import type { Upgrade } from '../../../model/upgrade';
import { memoize } from '../../../util/memoize';

/** The lasting workloads that had storage, each with what it becomes. */
export const statefulPairs = memoize((upgrade: Upgrade): ResourcePair[] =>
  workloadPairs(upgrade).filter(({ old }) => !runsOnce(old) && mountsOf(old).some(({ storage }) => storage)),
);

/** Commands that carry files from one place to another. */
export const MOVES_FILES = /\b(?:mv|rsync|cp)\s|migrat/i;
