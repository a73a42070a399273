import type { ObjectChange } from '../../model/object-change';
import { counted, listOf } from '../../model/words';
import { groupBy, unique } from '../../util/collections';
import { highlightRows, shownChanges } from './overview';

const MOST_NAMED = 2;
const IN_BRIEF = new Set(['image', 'replicas', 'storage']);
const VERBS = { changed: 'changes', added: 'adds', removed: 'removes' };

/** A target's changes in a few clauses: `image shop:1 → 2`, `adds Service shop`. Those that are folded are left out. */
export function summaryOf(changes: readonly ObjectChange[]): string[] {
  const shown = shownChanges(changes);
  const rows = highlightRows(shown.filter(({ action }) => action === 'changed')).filter(({ topic }) =>
    IN_BRIEF.has(topic),
  );
  const highlights = [...groupBy(rows, ({ topic }) => topic)].map(([topic, same]) => {
    const briefly = same.map(({ change }) => change.replace(/(sha256:[\da-f]{7})[\da-f]{57}/g, '$1'));
    return `${topic} ${listOf(briefly, MOST_NAMED)}`;
  });
  const rest = shown.filter((change) => change.action !== 'changed' || otherFieldsOf(change).length > 0);
  const others = [...groupBy(rest, ({ action }) => action)].map(([action, same]) => {
    const objects = same.length > MOST_NAMED ? counted(same.length, 'object') : listOf(same.map(describeObject));
    return `${VERBS[action]} ${objects}`;
  });
  return [...highlights, ...others];
}

/** `ConfigMap settings (data.region)` */
function describeObject(change: ObjectChange): string {
  const fields = listOf(otherFieldsOf(change), MOST_NAMED);
  return `${change.resource.kind} ${change.resource.name}${fields && ` (${fields})`}`;
}

/** The fields that no highlight speaks for. A pod's start from the pod or the container. */
function otherFieldsOf({ fields = [], highlights = [] }: ObjectChange): string[] {
  const isSaid = (path: string): boolean =>
    highlights.some(({ topic }) => IN_BRIEF.has(topic) && path.endsWith(`.${topic}`));
  const paths = fields.filter(({ path, folded }) => !folded && !isSaid(path)).map(({ path }) => path);
  return unique(paths.map((path) => path.replace(/^.*?\btemplate\.spec\.(?:containers\[[^\]]*\]\.)?/, '')));
}
