import type { Upgrade } from '../../model/upgrade';
import { locateValue } from '../../model/values';
import type { UnreadKey } from '../../model/unread-key';
import { groupBy } from '../../util/collections';
import { formatPath, valueAt } from '../../util/path';
import { isBlank, listKeys } from '../../values/settings';
import type { Rule } from '../rule';

export const keyUnread: Rule = {
  id: 'values-key-unread',
  surface: 'values',
  effect: 'regression',
  title: 'A change adds a value that the chart never reads',
  explanation:
    'Under `audit --base`, a new key is not in values.yaml, no template has a way to read it, and changing it changes no render. Helm accepts it without a word. It is a warning where the key resembles none of the chart, and is in a file that other releases may share.',
  example: 'A HelmRelease gains `replicaCont: 3`, or `image.tag: 2.0` as one key.',
  remedy: 'Correct the key or its indentation, or take it out.',
  *check(upgrade) {
    for (const [path, keys] of groupBy(upgrade.evidence.unreadKeys ?? [], ({ root }) => formatPath(root))) {
      const [{ root, meant }] = keys;
      const isDotted = meant !== undefined && meant.length > root.length;
      yield {
        path,
        location: locateValue(upgrade.new.values, root),
        parts: keys.map((key) => formatPath(key.path)),
        effect: meant || !mayBeShared(upgrade, keys[0]) ? undefined : 'breaking',
        message: `The chart never reads ${path}, so the new ${listKeys(keys)} ${keys.length === 1 ? 'has' : 'have'} no effect.`,
        fix: isDotted
          ? `A dot does not nest keys in YAML. Write ${formatPath(meant)} with each part on a level of its own.`
          : meant
            ? `Did you mean ${formatPath(meant)}?`
            : "Check the key and its indentation against the chart's values.yaml.",
      };
    }
  },
};

/** The strongest values are the release's own. Weaker ones may be written for several charts. */
function mayBeShared({ new: { values } }: Upgrade, { path }: UnreadKey): boolean {
  return valueAt(values.layers.findLast((layer) => !isBlank(layer.values))?.values, path) === undefined;
}
