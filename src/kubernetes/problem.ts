import type { FieldPath } from '../util/path';

export type ProblemKind =
  /** A value cannot be read as the field's type. */
  | 'type'
  | 'unknown'
  /** Server-side apply cannot tell two list entries apart. */
  | 'duplicate'
  | 'invalid'
  /** The manifest is valid, but not once merged with what stays on the live object. */
  | 'leftover'
  | 'immutable'
  /** A claim's size cannot change in this way. */
  | 'resize'
  /** Another field manager owns the field. */
  | 'conflict'
  /** The client-side patch cannot be made or applied. */
  | 'patch'
  /** The copy of the manifest that client-side apply keeps does not fit in an annotation. */
  | 'size';

/** A reason for the API server, or an engine, to refuse an object. */
export interface Problem {
  readonly kind: ProblemKind;
  readonly path: FieldPath;
  /** Completes a sentence that starts with the field's name. It never quotes a value that could be a secret. */
  readonly says: string;
  /** Other fields that take part, such as the first of two duplicates. */
  readonly related?: readonly FieldPath[];
  /** The server stores the object, and refuses the pods or claims that are made from it. */
  readonly deferred?: boolean;
  /** The feature gate with which the server accepts it. */
  readonly liftedBy?: string;
}

/** The same for one fault in two versions of an object, even when list entries have moved. */
export function signatureOf({ path, says }: Problem): string {
  return JSON.stringify([path.filter((step) => typeof step === 'string'), says]);
}
