import type { Json } from '../util/json';
import type { FieldPath } from '../util/path';

/**
 * One change to the user's values. It names a value of theirs by its path and never quotes it, so that its text and
 * comments can be carried along, and no secret gets into a report.
 *
 * The edits of one fix take effect together. `from`, and the `path` of what is taken away, are places in the values as
 * they were. `to`, and the `path` of a `set`, are places in the result. Whatever an edit reads leaves its old place,
 * unless it says `keep`, and so does a map or a list that is left empty.
 */
export type ValuesEdit =
  | { readonly op: 'move'; readonly from: FieldPath; readonly to: FieldPath; readonly keep?: boolean }
  | {
      readonly op: 'convert';
      readonly from: readonly FieldPath[];
      readonly to: FieldPath;
      readonly as: Conversion;
      readonly keep?: boolean;
    }
  /** The value is a switch, a name, or a chart's own. */
  | { readonly op: 'set'; readonly path: FieldPath; readonly value: Json }
  /** What it said is now said otherwise, as the name of a list's item is by the key of a map. */
  | { readonly op: 'remove'; readonly path: FieldPath }
  | { readonly op: 'comment-out'; readonly path: FieldPath; readonly reason: string };

/** How a value is made of the user's. Only `join` reads more than one. */
export type Conversion =
  | { readonly kind: 'string' | 'number' | 'boolean' | 'negation' | 'to-yaml' | 'from-yaml' }
  /** The first group of a regular expression. */
  | { readonly kind: 'part'; readonly pattern: string; readonly number?: boolean }
  /** One separator before each value but the first. */
  | { readonly kind: 'join'; readonly separators: readonly string[] };

/** The places in the old values that an edit reads or takes away. */
export function sourcesOf(edit: ValuesEdit): readonly FieldPath[] {
  if (edit.op === 'set') return [];
  if (edit.op === 'convert') return edit.from;
  return [edit.op === 'move' ? edit.from : edit.path];
}

/** The place in the new values that an edit writes. */
export function destinationOf(edit: ValuesEdit): FieldPath | undefined {
  if (edit.op === 'set') return edit.path;
  return 'to' in edit ? edit.to : undefined;
}
