// What edits to the values mean for the text that holds them.
import { type ValuesEdit, destinationOf, sourcesOf } from '../model/values-edit';
import { uniqueBy } from '../util/collections';
import type { JsonObject } from '../util/json';
import { type FieldPath, formatPath, startsWithPath, valueAt } from '../util/path';
import { applyEdits } from '../values/carry/edits';
import { leavesOf } from '../values/carry/effects';
import type { Revision } from '../yaml/rewrite';

type CommentOut = Extract<ValuesEdit, { op: 'comment-out' }>;

export function revisionOf(values: JsonObject, edits: readonly ValuesEdit[]): Revision {
  const leaving = edits.filter((edit) => !isCopy(edit));
  const moves = leaving.flatMap((edit) => {
    const [[from], to] = [sourcesOf(edit), destinationOf(edit)];
    return from && to ? [{ from, to }] : [];
  });
  return {
    wanted: applyEdits(values, edits),
    // A value that is split keeps its comments with the first part.
    moves: uniqueBy(moves, ({ from }) => formatPath(from)),
    taken: leaving.flatMap(sourcesOf),
    commentedOut: commentedOutBy(edits, values).map((edit) => ({ path: edit.path, note: noteOn(edit) })),
  };
}

/** Keys that go for one reason, and fill a map, go as that map. */
function commentedOutBy(edits: readonly ValuesEdit[], values: JsonObject): CommentOut[] {
  const all = edits.filter((edit) => edit.op === 'comment-out');
  const widened = all.map((edit) => {
    const alike = all.filter(({ reason }) => reason === edit.reason);
    const goesWhole = (path: FieldPath): boolean =>
      leavesOf(valueAt(values, path) ?? null, path).every((leaf) =>
        alike.some((each) => startsWithPath(leaf.path, each.path)),
      );
    const above = edit.path.map((_, index) => edit.path.slice(0, index + 1));
    return { ...edit, path: above.find(goesWhole) ?? edit.path };
  });
  return uniqueBy(widened, ({ path }) => formatPath(path));
}

export function isCopy(edit: ValuesEdit): boolean {
  return 'keep' in edit && edit.keep === true;
}

export function noteOn({ path, reason }: CommentOut): string {
  return `hermes-check took out ${formatPath(path)}: ${reason}`;
}
