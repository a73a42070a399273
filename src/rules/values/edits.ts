import type { ValuesEdit } from '../../model/values-edit';
import type { InertKey } from '../../model/values-evidence';
import { isDefined } from '../../util/collections';
import { sameJson } from '../../util/json';

/** The fix as data, where a render shows each value, as it is, at its old place. `--fix` searches further. */
export function editsFor(keys: readonly InertKey[]): ValuesEdit[] | undefined {
  const edits = keys.map(({ path, value, successor, needsSwitch }): ValuesEdit | undefined =>
    successor?.samePlace && !needsSwitch && sameJson(successor.value, value)
      ? { op: 'move', from: path, to: successor.path }
      : undefined,
  );
  return edits.every(isDefined) ? edits : undefined;
}
