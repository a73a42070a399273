import { changedStartsOf } from '../../../analysis/pods/starts';
import { isPlaceholder } from '../../../analysis/placeholders';
import { valuesKeyFor } from '../../../analysis/values-keys';
import type { Rule } from '../../rule';
import { podFinding } from './findings';

const LABEL_LENGTH = 63;

/** The hash of a revision spells a 32-bit number digit by digit: ten of them three times in four, and seldom under nine. */
const [LONGEST_HASH, SHORT_HASH] = [10, 9];

export const podNameTooLong: Rule = {
  id: 'pod-name-too-long',
  surface: 'manifest',
  effect: 'regression',
  title: "A StatefulSet's name is too long for its pods' labels",
  explanation:
    'The server accepts a name of 63 characters. Each pod then gets a label of that name, a dash and a hash of up to ' +
    'ten characters, and a label holds 63. At 53 characters it depends on the hash, which each new template changes.',
  example: 'A new StatefulSet gets a name of 57 characters from your release name.',
  remedy: "Shorten the name to 52 characters, as with the chart's fullnameOverride.",
  *check(upgrade) {
    for (const start of changedStartsOf(upgrade)) {
      const { workload } = start;
      const room = LABEL_LENGTH - workload.name.length - 1;
      if (workload.kind !== 'StatefulSet' || room >= LONGEST_HASH || isPlaceholder(workload.name)) continue;
      // One that was too long all along has never had a pod.
      if (start.pods !== 'created' && (room < SHORT_HASH || start.pods === 'kept')) continue;
      const isDoubtful = room === SHORT_HASH;
      const key = valuesKeyFor(upgrade, workload, 'fullnameOverride', 'nameOverride');
      const finding = podFinding(upgrade, start, {
        path: [],
        isDoubtful,
        cause: `Its name has ${workload.name.length} characters, so its pods are refused${isDoubtful ? ' three times in four' : ''}: their label controller-revision-hash passes ${LABEL_LENGTH}.`,
        fix: '',
      });
      yield {
        ...finding,
        path: ['metadata', 'name'],
        fix: `Shorten the name to ${LABEL_LENGTH - LONGEST_HASH - 1} characters${key ? ` with the value ${key}` : ''}.`,
      };
    }
  },
};
