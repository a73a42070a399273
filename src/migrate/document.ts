import { isDefined, uniqueBy } from '../model/collections';
import { CheckError } from '../model/errors';
import { type Json, isObject, sameJson } from '../model/json';
import { type FieldPath, valueAt, withValueAt } from '../model/path';
import { parseYaml } from '../yaml/parse';
import { type Splice, applySplices, respellerOf } from '../yaml/splice';

export interface Edit {
  readonly path: FieldPath;
  readonly part: 'key' | 'value';
  readonly to: string;
}

export interface Edited<Wanted extends Edit> {
  readonly splices: readonly Splice[];
  /** The edits that were not made, with the reason. */
  readonly declined: ReadonlyMap<Wanted, string>;
}

const SHARED = 'an anchor, a merge key or a block scalar spells it, so the rewrite would change too little or too much';

/** The splices that make the edits to one document, once a second parse shows that they mean just that. */
export function editDocument<Wanted extends Edit>(text: string, edits: readonly Wanted[]): Edited<Wanted> {
  const respell = respellerOf(text);
  const before = parseYaml(text, '');
  const attempt = (wanted: readonly Wanted[]): Edited<Wanted> | undefined => {
    const { expected, clashes } = meaningOf(before, wanted);
    const made = wanted.filter((edit) => !clashes.has(edit)).map(({ path, part, to }) => respell(path, part, to));
    const splices = uniqueBy(made.filter(isDefined), ({ start }) => start);
    return reads(applySplices(text, splices), expected) ? { splices, declined: clashes } : undefined;
  };
  // Edits under an anchor and under its aliases work only together; failing that, each must work by itself.
  const together = attempt(edits);
  if (together) return together;
  const sound = edits.filter((edit) => attempt([edit]));
  const { splices, declined } = attempt(sound) ?? {
    splices: [],
    declined: new Map(sound.map((edit) => [edit, SHARED])),
  };
  return {
    splices,
    declined: new Map([
      ...edits.filter((edit) => !sound.includes(edit)).map((edit) => [edit, SHARED] as const),
      ...declined,
    ]),
  };
}

/** What the document must mean afterwards. The deepest edits go first, while their paths still hold. */
function meaningOf<Wanted extends Edit>(
  document: Json,
  edits: readonly Wanted[],
): { expected: Json; clashes: Map<Wanted, string> } {
  const clashes = new Map<Wanted, string>();
  let holder = { document };
  const put = (path: FieldPath, value: Json | undefined): void => {
    holder = { document: withValueAt(holder, ['document', ...path], value).document ?? null };
  };
  for (const edit of edits.toSorted((a, b) => b.path.length - a.path.length)) {
    const { path, part, to } = edit;
    const parent = valueAt(holder.document, path.slice(0, -1));
    if (part === 'value') put(path, to);
    else if (isObject(parent) && Object.hasOwn(parent, to))
      clashes.set(edit, `${to} is set too, so one of the two must go`);
    else {
      put([...path.slice(0, -1), to], valueAt(holder.document, path));
      put(path, undefined);
    }
  }
  return { expected: holder.document, clashes };
}

function reads(text: string, expected: Json): boolean {
  try {
    return sameJson(parseYaml(text, ''), expected);
  } catch (error) {
    if (error instanceof CheckError) return false;
    throw error;
  }
}
