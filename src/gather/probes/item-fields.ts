import type { Setting } from '../../model/values-evidence';
import { groupBy } from '../../util/collections';
import { startsWithPath } from '../../util/path';
import { itemFieldsOf } from '../../values/settings';
import { type ProbeResults, examine } from './examine';
import type { Sides } from './history';
import type { Prober } from './prober';

/** A list may work while a field of its items does not. Where the list itself is silent, it speaks for them. */
export async function examineWithItemFields(
  prober: Prober,
  keys: readonly Setting[],
  isCopied: Sides['isCopied'],
): Promise<ProbeResults> {
  const fields = keys.flatMap((key) => (isCopied(key) ? [] : itemFieldsOf(key)));
  const [ofKeys, ofFields] = await Promise.all([examine(prober, keys), examineFields(prober, fields)]);
  const all = [...ofKeys, ...ofFields];
  const silentLists = all.filter(
    ([{ value }, { state, ignored }]) => Array.isArray(value) && (state !== 'alive' || ignored),
  );
  return new Map(
    all.filter(([key]) => !silentLists.some(([list]) => list !== key && startsWithPath(key.path, list.path))),
  );
}

/** A list inside an item is probed apart from its own items' fields, since one probe would undo the other. */
async function examineFields(prober: Prober, fields: readonly Setting[]): Promise<ProbeResults> {
  const byDepth = groupBy(fields, ({ path }) => path.filter((step) => typeof step === 'number').length);
  const results = await Promise.all([...byDepth.values()].map((level) => examine(prober, level)));
  return new Map(results.flatMap((level) => [...level]));
}
