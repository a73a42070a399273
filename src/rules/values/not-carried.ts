import { locateValue } from '../../model/values';
import { type ValuesEdit, destinationOf, sourcesOf } from '../../model/values-edit';
import { type FieldPath, formatPath, startsWithPath } from '../../util/path';
import type { Detection, Rule } from '../rule';

export const keyNotCarried: Rule = {
  id: 'values-key-not-carried',
  surface: 'values',
  effect: 'regression',
  title: 'A value could not be carried to the new chart',
  explanation:
    'The new chart refuses the key, and no render showed one that takes its place, so --fix commented it out. Or it ' +
    'is a field of a list that moved, and has no effect there. The chart now renders, without your setting. This is ' +
    'a warning where the value did nothing that the new chart lacks.',
  example: "The new chart's schema allows no podSecurityPolicy, and you set podSecurityPolicy.enabled.",
  remedy: "See the chart's upgrade notes for what replaces it. A later run no longer sees a key that is commented out.",
  *check({ evidence: { carried }, old, new: next }) {
    if (!carried) return;
    const edits = carried.rewrites.flatMap((rewrite) => rewrite.edits);
    const isLost = (key: FieldPath): boolean => carried.left.some((path) => startsWithPath(path, key));
    for (const edit of edits) {
      if (edit.op !== 'comment-out') continue;
      const loss = isLost(edit.path) ? 'What it did is lost.' : 'No render shows that anything is lost.';
      yield {
        path: edit.path,
        effect: isLost(edit.path) ? undefined : 'breaking',
        location: locateValue(old.values, edit.path),
        message: `${edit.reason}. No key was found that takes over, so it is commented out. ${loss}`,
        edits: [edit],
      };
    }
    yield* carried.left.flatMap((path): Detection[] => {
      const to = placeAfter(edits, path);
      const message = to && `${formatPath(path)} moved to ${formatPath(to)}, where it does not do what it did.`;
      return to && message ? [{ path, location: locateValue(next.values, to), message }] : [];
    });
  },
};

function placeAfter(edits: readonly ValuesEdit[], path: FieldPath): FieldPath | undefined {
  const [place] = edits.flatMap((edit) => {
    const [to, from] = [destinationOf(edit), sourcesOf(edit).find((source) => startsWithPath(path, source))];
    return to && from ? [[...to, ...(edit.op === 'move' ? path.slice(from.length) : [])]] : [];
  });
  return place;
}
