import { couldBeSecret } from '../model/secret-values';
import type { Json } from '../util/json';
import { type DefaultChange, defaultChanges, movesImageVersion } from '../values/default-changes';
import { nameOf } from '../values/settings';
import type { Break } from './changes';
import { type ProjectContents, surfaceKey } from './release';
import { describe } from './surfaces';

const LONGEST_VALUE = 40;

/** The values keys whose default changes, where both charts read the key. */
export function changedDefaults(old: ProjectContents, next: ProjectContents): Break[] {
  return next.charts.flatMap((chart) => {
    const earlier = old.charts.find(({ name }) => name === chart.name);
    if (!earlier) return [];
    return defaultChanges(earlier.source, chart.source).flatMap((change): Break[] => {
      const key = chart.keys.find(({ name }) => name === change.path.join('.'));
      if (!key || !isOtherValue(change) || !earlier.reads(key.name) || !chart.reads(key.name)) return [];
      const summary = `${describe(key)} changes its default${fromAndTo(change)}`;
      return [{ kind: 'default-changed', id: surfaceKey(key), summary, location: key.locate() }];
    });
  });
}

/** A map or a list that becomes something else is a change of type, and templates print 80 as they do "80". */
function isOtherValue(change: DefaultChange): boolean {
  const { kind, before, after } = change;
  if (kind !== 'retyped') return kind === 'changed' && !movesImageVersion(change);
  return typeof before !== 'object' && typeof after !== 'object' && String(before) !== String(after);
}

function fromAndTo({ path, before, after }: DefaultChange): string {
  const canShow = (value: Json): boolean =>
    (value === null || typeof value !== 'object') &&
    String(value).length <= LONGEST_VALUE &&
    !couldBeSecret(nameOf(path), value);
  return canShow(before) && canShow(after) ? ` from ${JSON.stringify(before)} to ${JSON.stringify(after)}` : '';
}
