import type { ObjectChange } from '../../model/object-change';
import { describeResource } from '../../model/resource';
import { groupBy } from '../../util/collections';
import { hunksOf } from './lines';
import { shownChanges } from './overview';

/** A block of a diff: one object's changes, or those that several objects share. */
export interface DiffEntry {
  readonly action: ObjectChange['action'];
  readonly title: string;
  readonly lines: readonly string[];
}

const UNTRACKED = { hook: 'hook', crds: 'in crds/' };
/** A hunk that stands in this many objects, as a new label does, is shown once. */
const LEAST_SHARED = 3;

export function diffEntries(changes: readonly ObjectChange[]): DiffEntry[] {
  const hunks = shownChanges(changes).flatMap((change) => hunksOf(change).map((lines) => ({ change, lines })));
  const alike = [
    ...groupBy(hunks, ({ change, lines }) => (change.action === 'changed' ? lines.join('\n') : change)).values(),
  ];
  const placed = alike.flatMap((same) =>
    same.length >= LEAST_SHARED ? [same] : same.map((hunk): typeof same => [hunk]),
  );
  const byObjects = groupBy(placed, (same) => same.map(({ change }) => describeObject(change)).join(', '));
  return [...byObjects].map(([objects, here]) => {
    const [[{ change }, ...others]] = here;
    const lines = here.flatMap(([hunk]) => hunk.lines);
    return others.length === 0
      ? { action: change.action, title: objects, lines }
      : { action: change.action, title: `${others.length + 1} objects alike`, lines: [...lines, `  in ${objects}`] };
  });
}

/** `Job team/migrate (hook)` */
function describeObject({ resource, untracked }: ObjectChange): string {
  return describeResource(resource) + (untracked ? ` (${UNTRACKED[untracked]})` : '');
}
