import type { Upgrade } from '../../model/upgrade';
import { listOf } from '../../model/words';
import { memoize } from '../../util/memoize';
import { formatPath, valueAt } from '../../util/path';
import { type DefaultChange, defaultChanges, movesImageVersion } from '../../values/default-changes';
import { typeOf } from '../../values/settings';
import type { Detection, Rule } from '../rule';
import { mayBeSecret } from './wording';

const LONGEST_VALUE = 24;

/** A key that the user sets is judged by rendering instead. */
const changesToUnsetKeys = memoize(({ old, new: next, evidence }: Upgrade): DefaultChange[] => {
  if (!old.chart || !next.chart || evidence.reusesOldDefaults || evidence.renderFailure !== undefined) return [];
  return defaultChanges(old.chart, next.chart).filter(({ path }) => valueAt(next.values.merged, path) === undefined);
});

/** One note for all the changes of a kind. */
function summary(
  lead: string,
  changes: readonly DefaultChange[],
  describe: (change: DefaultChange) => string,
): Detection[] {
  if (changes.length === 0) return [];
  const path = changes.length === 1 ? changes[0]?.path : undefined;
  return [{ path, message: `${lead}: ${listOf(changes.map(describe))}.` }];
}

export const defaultRemoved: Rule = {
  id: 'values-default-removed',
  surface: 'values',
  effect: 'note',
  title: 'Keys that you do not set leave values.yaml or change type',
  explanation: 'Nothing of yours depends on these keys, but values for another release of the same chart may.',
  example: 'agentImage leaves values.yaml, and extraEnv turns from a map into a list.',
  remedy: 'Check each of your other values files for this chart.',
  check: (upgrade) =>
    summary(
      'Keys that you do not set leave values.yaml or change type',
      changesToUnsetKeys(upgrade).filter(({ kind }) => kind !== 'changed'),
      ({ kind, path, after }) =>
        kind === 'removed' ? formatPath(path) : `${formatPath(path)} (now a ${typeOf(after)})`,
    ),
};

export const defaultChanged: Rule = {
  id: 'values-default-changed',
  surface: 'values',
  effect: 'note',
  title: 'Defaults that you rely on change',
  explanation:
    'You do not set these keys, so the upgrade brings their new defaults. Switches are listed first, and image ' +
    'versions are left out. Where a new default does harm, another rule reports that.',
  example: 'metrics.enabled was false by default, and is now true.',
  remedy: 'To keep an old default, set it in your values.',
  check(upgrade) {
    const isSwitch = ({ after }: DefaultChange): number => Number(typeof after === 'boolean');
    const changes = changesToUnsetKeys(upgrade).filter(
      (change) => change.kind === 'changed' && !movesImageVersion(change),
    );
    return summary(
      'Defaults change',
      changes.sort((a, b) => isSwitch(b) - isSwitch(a)),
      describeChange,
    );
  },
};

function describeChange({ path, before, after }: DefaultChange): string {
  const canShow = [before, after].every(
    (value) => JSON.stringify(value).length <= LONGEST_VALUE && !mayBeSecret({ path, value }),
  );
  return canShow ? `${formatPath(path)} (${JSON.stringify(before)} to ${JSON.stringify(after)})` : formatPath(path);
}
