import { groupBy } from '../../util/collections';
import { formatPath } from '../../util/path';
import { allDefaultsOf, isDefault, listKeys, settingsOf } from '../../values/settings';
import type { Rule } from '../rule';

export const valuesDropped: Rule = {
  id: 'values-dropped',
  surface: 'values',
  effect: 'regression',
  title: "The upgrade drops the release's earlier values",
  explanation:
    "helm upgrade keeps the release's values only when it is given none. One --set or -f, without a reuse flag, " +
    "puts every other key back to the chart's default. A key that equals the new default, or that the new chart " +
    'would ignore anyway, does not count.',
  example: 'helm upgrade shop ./chart --set image.tag=2.0 takes replicas from your 5 back to 1.',
  remedy: 'Add --reset-then-reuse-values to keep them, or --reset-values to say that you mean to drop them.',
  *check({ evidence, new: { chart } }) {
    if (!evidence.droppedValues || !chart) return;
    const ignored = new Set(evidence.values?.droppedInert.map(formatPath));
    const dropped = settingsOf(evidence.droppedValues).filter(
      (key) => !ignored.has(formatPath(key.path)) && !isDefault(key, allDefaultsOf(chart)),
    );
    for (const [top, keys] of groupBy(dropped, ({ path }) => formatPath(path.slice(0, 1)))) {
      yield {
        path: keys.length === 1 ? keys[0].path : top,
        message: `The release sets ${listKeys(keys)} and this command does not, so the chart's default takes over.`,
        fix: 'Add --reset-then-reuse-values to keep the earlier values, or --reset-values if you mean to drop them.',
      };
    }
  },
};
