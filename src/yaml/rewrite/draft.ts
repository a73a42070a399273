import { isAlias } from 'yaml';
import { type Json, sameJson } from '../../util/json';
import { type FieldPath, startsWithPath } from '../../util/path';
import { indentOf, lineBreakOf } from './lines';
import { type Entry, type Span, entriesIn } from './outline';

/** What a document is to say, and how that came from what it says now. */
export interface Revision {
  readonly wanted: Json;
  /** The text at `from`, in the document as it is, serves for `to`, in `wanted`. */
  readonly moves?: readonly { readonly from: FieldPath; readonly to: FieldPath }[];
  /** What leaves its place. */
  readonly taken?: readonly FieldPath[];
  /** What stays as a comment, under a note. */
  readonly commentedOut?: readonly { readonly path: FieldPath; readonly note: string }[];
}

/** Comment lines that need a new place near `start`. */
export interface Remark {
  readonly start: number;
  readonly lines: readonly string[];
}

/** One pass of writing a document anew from the pieces of its text. */
export class Draft {
  readonly lineBreak: string;
  readonly indent: number;
  /** The pieces that were used. */
  readonly copied: Span[] = [];
  /** What each anchor that has been written stands for now. */
  readonly anchors = new Map<string, Json>();

  constructor(
    readonly text: string,
    readonly root: Entry,
    readonly revision: Revision,
    private remarks: readonly Remark[] = [],
  ) {
    this.lineBreak = lineBreakOf(text);
    this.indent = indentOf(text);
  }

  copy(start: number, end: number): string {
    this.copied.push({ start, end });
    return this.text.slice(start, end);
  }

  /** Whether an entry's text can stay as it is. An anchor or an alias in it has to be followed, so that one cannot. */
  isUntouched(entry: Entry, wanted: Json): boolean {
    return (
      sameJson(entry.value, wanted) &&
      !this.revision.taken?.some((path) => path.length > entry.path.length && startsWithPath(path, entry.path)) &&
      !entriesIn(entry).some(({ node }) => isAlias(node) || node?.anchor)
    );
  }

  /** Call it when an entry's anchor, if it has one, has been copied. */
  anchor({ node }: Entry, wanted: Json): void {
    if (node?.anchor) this.anchors.set(node.anchor, wanted);
  }

  /** The remarks that arose in an entry and have no place yet, as lines. */
  remarksIn({ leadStart, end }: Entry, column: number): string {
    const isInside = ({ start }: Remark): boolean => start >= leadStart && start < end;
    const lines = this.remarks.filter(isInside).flatMap((remark) => remark.lines);
    this.remarks = this.remarks.filter((remark) => !isInside(remark));
    return lines.map((line) => ' '.repeat(column) + line + this.lineBreak).join('');
  }
}
