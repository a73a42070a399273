import type { Setting } from '../../model/values-evidence';
import { uniqueBy } from '../../util/collections';
import { type FieldPath, formatPath, valueAt } from '../../util/path';
import { mentionsOf } from '../../values/mentions';
import { wordMarker } from '../../values/probes';
import { allDefaultsOf, parentsOf } from '../../values/settings';
import type { Prober } from './prober';
import { search } from './search';

/**
 * For each inert key, the highest key above it that the chart does not read at all. Such a key can be replaced by a
 * word, with no change to the output. `working` are the user's keys that may well be read.
 */
export async function findRoots(
  prober: Prober,
  inert: readonly Setting[],
  working: readonly Setting[],
): Promise<Map<Setting, FieldPath>> {
  const [mentions, defaults] = [mentionsOf(prober.chart), allDefaultsOf(prober.chart)];
  const aboveWorking = new Set(working.flatMap(({ path }) => parentsOf(path).map(formatPath)));
  // A branch that these values switch off would read it, though no render shows that.
  const looksRead = (path: FieldPath): boolean =>
    aboveWorking.has(formatPath(path)) ||
    mentions.actionsOn(path).length > 0 ||
    (valueAt(defaults, path) !== undefined && mentions.names(path));

  const roots = new Map<Setting, FieldPath>();
  let pending = inert.map((key) => ({ key, parents: parentsOf(key.path) }));
  while (pending.length > 0) {
    const trials = pending.flatMap(({ key, parents }) => {
      const [path, ...lower] = parents.slice(parents.findLastIndex(looksRead) + 1);
      return path ? [{ key, path, lower }] : [];
    });
    const probes = uniqueBy(trials, ({ path }) => formatPath(path)).map(({ path }, id) => {
      const text = wordMarker(id);
      return { path, value: text, marker: { text } };
    });
    const outcomes = [...(await search(prober, probes))];
    const unread = new Set(outcomes.filter(([, { state }]) => state === 'inert').map(([{ path }]) => formatPath(path)));
    for (const { key, path } of trials) if (unread.has(formatPath(path))) roots.set(key, path);
    pending = trials.filter(({ key }) => !roots.has(key)).map(({ key, lower }) => ({ key, parents: lower }));
  }
  return roots;
}
