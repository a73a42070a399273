// Keys that a chart's text shows no way of reading. A render has the last word.
import type { Chart } from '../model/chart';
import type { UnreadKey } from '../model/unread-key';
import { unique } from '../util/collections';
import { type Json, asObject } from '../util/json';
import { type FieldPath, valueAt } from '../util/path';
import { isSlip } from '../util/suggest';
import { mentionsOf } from './mentions';
import { allDefaultsOf, isBlank, parentsOf } from './settings';

/** Keys that hold YAML anchors, and those that are meant for whichever chart reads them. */
const NOT_FOR_THE_CHART = /^(?:global$|x-|[._])/;

/** Undefined if the chart lists or spells out the key, or takes a map above it whole and has no key like it. */
export function unreadPartOf(chart: Chart, path: FieldPath): Pick<UnreadKey, 'root' | 'meant'> | undefined {
  const [mentions, defaults] = [mentionsOf(chart), allDefaultsOf(chart)];
  const isKnown = (key: FieldPath): boolean =>
    valueAt(defaults, key) !== undefined || mentions.actionsOn(key).length > 0;
  const root = [...parentsOf(path), path].find((key) => !isKnown(key));
  if (!root) return undefined;
  const [parent, name] = [root.slice(0, -1), String(root.at(-1))];
  const fallback: Json | undefined = valueAt(defaults, parent);
  if (parent.length > 0 && fallback !== undefined && isBlank(fallback) && !spellsOutBelow(chart, parent))
    return undefined;

  const spelt = mentions
    .keys()
    .filter((key) => key.length === root.length && parent.every((step, index) => step === key[index]));
  const siblings = unique([...Object.keys(asObject(fallback)), ...spelt.map((key) => String(key.at(-1)))]);
  const candidates = [
    ...(name.includes('.')
      ? [[...parent, ...name.split('.')]].filter((key) => isKnown(key.slice(0, parent.length + 1)))
      : []),
    ...siblings
      .filter((sibling) => isSlip(name, sibling) && !mentions.names([name]))
      .map((sibling) => [...parent, sibling]),
  ];
  const [meant] = candidates;
  if (meant) return { root, meant };
  if (NOT_FOR_THE_CHART.test(String(root[0]))) return undefined;
  const isTakenWhole = parentsOf(root).some((key) => takesWhole(chart, key));
  return isTakenWhole || (takesAllValues(chart) && mentions.names([name])) ? undefined : { root };
}

function takesAllValues(chart: Chart): boolean {
  return mentionsOf(chart).hasAction(/\.Values(?![\w.])/);
}

function spellsOutBelow(chart: Chart, key: FieldPath): boolean {
  return mentionsOf(chart).actionsOn(key).length > 0 && !takesWhole(chart, key);
}

/** A key that no action spells out may be reached through a variable or a helper, and so be taken whole too. */
function takesWhole(chart: Chart, key: FieldPath): boolean {
  const actions = mentionsOf(chart).actionsOn(key);
  const whole = new RegExp(`\\.${String(key.at(-1)).replace(/\W/g, '.')}(?![\\w.])`);
  return actions.length === 0 || actions.some(({ text }) => whole.test(text));
}
