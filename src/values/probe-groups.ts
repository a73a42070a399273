import { groupBy } from '../util/collections';
import { type ChangedLine, identityOf } from './output';

/**
 * A boolean cannot carry a marker, so the renders that it takes part in serve as one. Every two groups share exactly
 * one item: ten renders tell 45 items apart.
 */
export function probeGroupsOf<Item>(items: readonly Item[]): Item[][] {
  const groups: Item[][] = [[]];
  let partner = 0;
  for (const item of items) {
    if (partner === 0) groups.push([]);
    groups[partner]?.push(item);
    groups.at(-1)?.push(item);
    partner = (partner + 1) % (groups.length - 1);
  }
  return groups;
}

/** A line that changed in both of an item's groups, and in no other, is that item's doing. */
export function linesByGroups<Item>(
  groups: readonly (readonly Item[])[],
  changes: readonly (readonly ChangedLine[])[],
): Map<Item, ChangedLine[]> {
  const memberships = groupBy(
    groups.flatMap((group, index) => group.map((item) => ({ item, index }))),
    ({ item }) => item,
  );
  const sightings = groupBy(
    changes.flatMap((lines, index) => lines.map((line) => ({ line, index }))),
    ({ line }) => `${line.added} ${identityOf(line)}`,
  );
  const bySignature = groupBy(sightings.values(), signatureOf);
  return new Map(
    [...memberships].flatMap(([item, places]) => {
      const seen = bySignature.get(signatureOf(places));
      return seen ? [[item, seen.map(([{ line }]) => line)] as const] : [];
    }),
  );
}

function signatureOf(entries: readonly { index: number }[]): string {
  return [...new Set(entries.map(({ index }) => index))].join();
}
