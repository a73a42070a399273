import { changesOf } from '../model/changes';
import { type Resource, isCrd, sameText } from '../model/resource';
import type { Upgrade } from '../model/upgrade';
import type { Setting } from '../model/values-evidence';
import { scalarsOf } from '../util/path';

/** A shorter value could stand in a field by chance. */
const SHORTEST_VALUE = 3;

/**
 * The deployed objects of a key's subchart that hold its value, and no longer will. Helm stores no
 * subchart to render, but its stored output shows that such a key worked.
 */
export function objectsThatHeld({ path, value }: Setting, upgrade: Upgrade): Resource[] {
  const text = typeof value === 'string' || typeof value === 'number' ? String(value) : '';
  if (text.length < SHORTEST_VALUE) return [];
  const holdsIt = ({ body }: Resource): boolean => scalarsOf(body).some(([, held]) => held === value || held === text);
  return changesOf(upgrade)
    .kept.filter(({ old }) => old.origin?.file.startsWith(`charts/${path[0]}/`) && !isCrd(old))
    .filter((pair) => !sameText(pair.old, pair.new) && holdsIt(pair.old) && !holdsIt(pair.new))
    .map(({ old }) => old);
}
