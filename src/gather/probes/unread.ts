import type { JsonObject } from '../../util/json';
import type { UnreadKey } from '../../model/unread-key';
import type { Renderer } from '../../sources/helm/renderer';
import { valueAt } from '../../util/path';
import { settingsOf } from '../../values/settings';
import { unreadPartOf } from '../../values/unread';
import { examine } from './examine';
import { createProber } from './prober';

/** Of the keys that are not among the `old` values, those that the chart has no way to read, and that no render answers to. */
export async function findUnreadKeys(renderer: Renderer, old: JsonObject = {}): Promise<UnreadKey[]> {
  const { chart, values } = renderer;
  const suspects = settingsOf(values.merged).flatMap((key) => {
    const unread = key.value !== null && valueAt(old, key.path) === undefined && unreadPartOf(chart, key.path);
    return unread ? [{ ...key, ...unread }] : [];
  });
  if (suspects.length === 0) return [];
  const results = await examine(createProber(renderer, chart, values.merged).unsliced(), suspects, 'silence');
  return suspects.filter((key) => results.get(key)?.state === 'inert');
}
