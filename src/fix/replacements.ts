// A finding's edits as changes to the text of its file, for an editor or a forge to offer.
import { diffLines } from 'diff';
import type { Finding } from '../model/finding';
import type { KnownSecrets } from '../model/known-secrets';
import { destinationOf, sourcesOf } from '../model/values-edit';
import type { Position, Replacement } from '../report/options';
import { asObject } from '../util/json';
import { type FieldPath, valueAt } from '../util/path';
import { type Part, revisedAt } from './places';
import { revisionOf } from './revision';
import { holdsSecret } from './secrets';
import type { OpenFile } from './user-files';

/** Undefined unless one place holds all that the edits read, and the new text is safe to show. */
export function replacementsFor(
  { edits = [], location }: Finding,
  open: OpenFile,
  secrets: readonly KnownSecrets[],
): Replacement[] | undefined {
  const sources = edits.flatMap(sourcesOf);
  const file = location?.line && sources.length > 0 ? open(location.file) : undefined;
  if (!file || 'why' in file) return undefined;
  const isAtLocation = ({ origin }: Part, path: FieldPath): boolean =>
    path.some((_, index) => origin.lineOf?.(path.slice(0, index + 1)) === location?.line);
  const part = file.parts.find(
    (each) =>
      sources.every((path) => valueAt(each.value, path) !== undefined) &&
      sources.some((path) => isAtLocation(each, path)),
  );
  const values = asObject(part?.value);
  const text = part && revisedAt(file.text, part.address, revisionOf(values, edits));
  if (text === undefined) return undefined;

  const replacements = replacementsBetween(file.text, text);
  const inserted = replacements.map((replacement) => replacement.text).join('\n');
  const keys = edits.flatMap((edit) => destinationOf(edit) ?? []).flatMap((step) => wordsIn(String(step)));
  const isOnlyKeys = wordsIn(inserted).every((word) => keys.includes(word)) && !/[^\w\s:"'./-]/.test(inserted);
  // A comment may hold anything, such as the password before last.
  return isOnlyKeys || !(inserted.includes('#') || holdsSecret(values, sources, [], secrets))
    ? replacements
    : undefined;
}

function wordsIn(text: string): string[] {
  return text.match(/\w+/g) ?? [];
}

/** Each run of changed lines, without the words at its two ends that stay. */
function replacementsBetween(before: string, after: string): Replacement[] {
  const runs: { start: number; removed: string; added: string }[] = [];
  let offset = 0;
  for (const { value, added, removed } of diffLines(before, after)) {
    const last = runs.at(-1);
    if (added && last && last.start + last.removed.length === offset) last.added += value;
    else if (added || removed) runs.push({ start: offset, removed: removed ? value : '', added: added ? value : '' });
    if (!added) offset += value.length;
  }
  return runs.map(({ start, removed, added }) => {
    const [old = [], next = []] = [removed, added].map((text): string[] => text.match(/\w+|\r\n|[^]/gu) ?? []);
    let from = start;
    for (; old.length > 0 && old[0] === next[0]; next.shift()) from += old.shift()?.length ?? 0;
    while (old.length > 0 && old.at(-1) === next.at(-1)) [old, next].forEach((words) => words.pop());
    return {
      start: positionOf(before, from),
      end: positionOf(before, from + old.join('').length),
      text: next.join(''),
    };
  });
}

function positionOf(text: string, offset: number): Position {
  const lines = text.slice(0, offset).split('\n');
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}
