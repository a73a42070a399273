import type { Setting } from '../../model/values-evidence';
import { groupBy } from '../../util/collections';
import { formatPath, valueAt } from '../../util/path';
import { allDefaultsOf, isDefault, listKeys, settingsOf } from '../../values/settings';
import type { Rule } from '../rule';

const REUSE = 'Add --reset-then-reuse-values to keep the earlier values, or --reset-values if you mean to drop them.';
/** A reuse flag would bring back the values that the new chart refuses too. */
const COPY =
  'Copy what you want to keep from `helm get values` into your values, in the form that the new chart takes, or add ' +
  '--reset-values if you mean to drop it.';

export const valuesDropped: Rule = {
  id: 'values-dropped',
  surface: 'values',
  effect: 'regression',
  title: "The upgrade drops the release's earlier values",
  explanation:
    "helm upgrade keeps the release's values only when it is given none. One --set or -f, without a reuse flag, " +
    "puts every other key back to the chart's default. A key that equals the new default, or that the new chart " +
    'would ignore anyway, does not count. One that it refuses, and no longer lists, is a note.',
  example: 'helm upgrade shop ./chart --set image.tag=2.0 takes replicas from your 5 back to 1.',
  remedy: 'Add --reset-then-reuse-values to keep them, or --reset-values to say that you mean to drop them.',
  *check({ evidence, new: { chart } }) {
    if (!evidence.droppedValues || !chart) return;
    const ignored = new Set(evidence.values?.droppedInert.map(formatPath));
    const dropped = settingsOf(evidence.droppedValues).filter(
      (key) => !ignored.has(formatPath(key.path)) && !isDefault(key, allDefaultsOf(chart)),
    );
    const refused = new Set(evidence.values?.droppedRefused.map(formatPath));
    const isRetired = ({ path }: Setting): boolean =>
      refused.has(formatPath(path)) && valueAt(allDefaultsOf(chart), path) === undefined;
    for (const [retired, group] of groupBy(dropped, isRetired)) {
      for (const [top, keys] of groupBy(group, ({ path }) => formatPath(path.slice(0, 1)))) {
        const path = keys.length === 1 ? keys[0].path : top;
        const isDropped = `The release sets ${listKeys(keys)} and this command does not`;
        const parts = keys.map((key) => formatPath(key.path));
        yield retired
          ? { path, effect: 'note', message: `${isDropped}. The new chart would refuse that setting.` }
          : {
              path,
              parts,
              message: `${isDropped}, so the chart's default takes over.`,
              fix: refused.size > 0 ? COPY : REUSE,
            };
      }
    }
  },
};
