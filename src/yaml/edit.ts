import { isDefined, uniqueBy } from '../util/collections';
import { CheckError } from '../util/errors';
import { type Json, isObject, sameJson } from '../util/json';
import { type FieldPath, valueAt, withValueAt } from '../util/path';
import { moveKey } from './move';
import { parseYaml } from './parse';
import { type Splice, applySplices, respellerOf } from './splice';

export interface Edit {
  readonly path: FieldPath;
  readonly part: 'key' | 'value';
  readonly to: string;
  /** For a key that moves to another map. */
  readonly newParent?: FieldPath;
}

interface Edited {
  readonly text: string;
  /** The edits that were not made, with the reason. */
  readonly declined: ReadonlyMap<Edit, string>;
}

const SHARED = 'an anchor, a merge key or a block scalar spells it, so the rewrite would change too little or too much';
const UNMOVABLE = 'it has to move to another parent, and braces, an anchor or another value are in the way';

/** Makes those edits to one document for which a second parse shows that they mean just that. */
export function editDocument(text: string, edits: readonly Edit[]): Edited {
  // The deepest go first, while their paths still hold.
  const ordered = edits.toSorted((a, b) => b.path.length - a.path.length);
  // Edits under an anchor and under its aliases work only together; failing that, each must work by itself.
  const together = ordered.some(({ newParent }) => newParent) ? undefined : attempt(text, ordered);
  if (together) return together;
  const declined = new Map<Edit, string>();
  let current = text;
  for (const edit of ordered) {
    const edited = attempt(current, [edit]);
    const why = edited ? edited.declined.get(edit) : edit.newParent ? UNMOVABLE : SHARED;
    if (why) declined.set(edit, why);
    current = edited?.text ?? current;
  }
  return { text: current, declined };
}

function attempt(text: string, edits: readonly Edit[]): Edited | undefined {
  const declined = new Map<Edit, string>();
  let expected = parseYaml(text, '');
  for (const edit of edits) {
    if (edit.part === 'key' && valueAt(expected, destinationOf(edit)) !== undefined) {
      declined.set(edit, 'its replacement is set too, so one of the two must go');
    } else expected = meaningAfter(expected, edit);
  }
  const made = edits.filter((edit) => !declined.has(edit));
  const edited = applySplices(text, splicesFor(text, made));
  return reads(edited, expected) ? { text: edited, declined } : undefined;
}

function splicesFor(text: string, edits: readonly Edit[]): Splice[] {
  const move = edits.find(({ newParent }) => newParent);
  if (move) return moveKey(text, move.path, destinationOf(move));
  const respell = respellerOf(text);
  const splices = edits.map(({ path, part, to }) => respell(path, part, to));
  return uniqueBy(splices.filter(isDefined), ({ start }) => start);
}

function destinationOf({ path, to, newParent = path.slice(0, -1) }: Edit): FieldPath {
  return [...newParent, to];
}

function meaningAfter(document: Json, edit: Edit): Json {
  if (edit.part === 'value') return put(document, edit.path, edit.to);
  return without(put(document, destinationOf(edit), valueAt(document, edit.path)), edit.path);
}

/** The document without a key, and without the maps that held nothing else. */
function without(document: Json, path: FieldPath): Json {
  const rest = put(document, path, undefined);
  const parent = valueAt(rest, path.slice(0, -1));
  return isObject(parent) && Object.keys(parent).length === 0 ? without(rest, path.slice(0, -1)) : rest;
}

/** A document may be a list, and `withValueAt` takes only maps. */
function put(document: Json, path: FieldPath, value: Json | undefined): Json {
  return withValueAt({ document }, ['document', ...path], value).document ?? null;
}

function reads(text: string, expected: Json): boolean {
  try {
    return sameJson(parseYaml(text, ''), expected);
  } catch (error) {
    if (error instanceof CheckError) return false;
    throw error;
  }
}
