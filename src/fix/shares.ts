// Shares out edits to the merged values among the places that those values come from.
import type { Rewrite } from '../model/carried-values';
import { mergeValues } from '../model/values';
import { type ValuesEdit, sourcesOf } from '../model/values-edit';
import { type JsonObject, sameJson } from '../util/json';
import { type FieldPath, valueAt } from '../util/path';
import { applyEdits, convert } from '../values/carry/edits';
import type { Holder } from './holders';
import type { Locked } from './user-files';

export interface Share {
  readonly holder: Holder;
  readonly edit: ValuesEdit;
}

/** `holders` are weakest first. */
export function sharesOf({ edits }: Rewrite, holders: readonly Holder[]): Share[] | Locked {
  const sources = edits.flatMap(sourcesOf);
  const involved = holders.filter((holder) => sources.some((path) => holds(holder, path)));
  const shares = edits.flatMap((edit) => takersOf(edit, holders, involved).map((holder) => ({ holder, edit })));
  const locked = shares.map(({ holder }) => holder).find((holder) => holder.kind === 'locked');
  if (locked) return { why: locked.why };
  if (edits.some((edit) => !shares.some((share) => share.edit === edit)))
    return { why: 'it is not written out where the values are' };
  for (const { holder, edit } of shares) {
    if (edit.op === 'comment-out' && 'file' in holder && holder.file.name.endsWith('.json'))
      return { why: 'it has to be commented out, and JSON has no comments' };
    const read = sourcesOf(edit).map((path) => valueAt(holder.values, path));
    if (read.includes(undefined)) return { why: 'it has to be joined with a value that is written elsewhere' };
    if (edit.op === 'convert' && convert(read, edit.as) === undefined)
      return { why: 'it has to be converted, and a variable or an overridden value stands in the way' };
  }
  return shares;
}

function holds({ values }: Holder, path: FieldPath): boolean {
  return valueAt(values, path) !== undefined;
}

/** A value that is overridden moves too, or it would come to light under its old key. */
function takersOf(edit: ValuesEdit, holders: readonly Holder[], involved: readonly Holder[]): Holder[] {
  const sources = sourcesOf(edit);
  const places = edit.op === 'set' ? [edit.path] : sources;
  const takers = holders.filter((holder) => places.some((path) => holds(holder, path)));
  if (edit.op === 'set') {
    const inFile = (among: readonly Holder[]): Holder | undefined => among.findLast((holder) => 'file' in holder);
    const isItem = edit.path.some((step) => typeof step === 'number');
    const taker =
      takers.at(-1) ?? (isItem ? undefined : inFile(involved)) ?? involved.at(-1) ?? inFile(holders) ?? holders.at(-1);
    return taker ? [taker] : [];
  }
  // Lists do not merge: an index means an item of the strongest.
  return sources.flat().some((step) => typeof step === 'number') ? takers.slice(-1) : takers;
}

export function editsFor(holder: Holder, shares: readonly Share[]): ValuesEdit[] {
  return shares.filter((share) => share.holder === holder).map(({ edit }) => edit);
}

/** Whether the places, each edited by itself, merge to what the edits make of the whole. */
export function addsUp(holders: readonly Holder[], rewrites: readonly Rewrite[], shares: readonly Share[]): boolean {
  const merged = (parts: readonly JsonObject[]): JsonObject => parts.reduce(mergeValues, {});
  const edits = rewrites.flatMap((rewrite) => rewrite.edits);
  const whole = applyEdits(merged(holders.map(({ values }) => values)), edits);
  return sameJson(whole, merged(holders.map((holder) => applyEdits(holder.values, editsFor(holder, shares)))));
}
