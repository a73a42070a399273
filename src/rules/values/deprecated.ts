import { valuesEntryOf } from '../../deprecations/charts';
import { locateValue } from '../../model/values';
import { groupBy } from '../../util/collections';
import { formatPath } from '../../util/path';
import { markOn } from '../../values/marks';
import { allDefaultsOf, isDefault, listKeys, settingsOf } from '../../values/settings';
import type { Rule } from '../rule';

const LONGEST_QUOTE = 240;

export const keyMarkedDeprecated: Rule = {
  id: 'values-key-marked-deprecated',
  surface: 'values',
  effect: 'deprecated',
  title: 'The chart marks a value that you set as deprecated',
  explanation:
    "The new chart's values.schema.json, or the comment on the key in its values.yaml, says that the key is " +
    'deprecated. It works for now. A key that only repeats the default does not count.',
  example: 'You set logLevel, under the comment "DEPRECATED: use log.level".',
  remedy: 'Move to the key that the chart names before a later version drops this one.',
  *check({ new: { chart, values }, evidence, catalog }) {
    if (!chart) return;
    const ignored = new Set(evidence.values?.inert.map(({ path }) => formatPath(path)));
    const marked = settingsOf(values.merged).flatMap((key) => {
      const mark = ignored.has(formatPath(key.path)) ? undefined : markOn(chart, key.path);
      // The registry's own rule says more about a key that it lists.
      const counts = mark && !isDefault(key, allDefaultsOf(chart)) && !valuesEntryOf(catalog, chart, key.path);
      return counts ? [{ ...key, mark }] : [];
    });
    for (const [path, keys] of groupBy(marked, ({ mark }) => formatPath(mark.path))) {
      const { mark } = keys[0];
      const quote = mark.text.length > LONGEST_QUOTE ? `${mark.text.slice(0, LONGEST_QUOTE)}...` : mark.text;
      const subject = listKeys(keys) === path ? 'it' : path;
      yield {
        path,
        parts: keys.map((key) => formatPath(key.path)),
        location: locateValue(values, mark.path),
        message: `You set ${listKeys(keys)}, and the chart's ${mark.source} marks ${subject} deprecated${quote ? `: "${quote}"` : '.'}`,
      };
    }
  },
};
