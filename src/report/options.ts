import type { Finding } from '../model/finding';

/** Both count from 1, and a column in UTF-16 code units. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** Puts `text` in place of what lies from `start` up to `end`. */
export interface Replacement {
  readonly start: Position;
  readonly end: Position;
  readonly text: string;
}

export interface FormatOptions {
  readonly color?: boolean;
  /** Nothing is folded away, notes included. */
  readonly verbose?: boolean;
  /** Text and Markdown show the targets' `changes`, and the change behind each finding. */
  readonly showDiff?: boolean;
  /** A file's path from the top of the repository, if it is there. Without this, paths are taken as they are. */
  readonly pathInRepository?: (file: string) => string | undefined;
  /** A finding's `edits`, as changes to the file at its location. They hold no secret. */
  readonly replacementsOf?: (finding: Finding) => readonly Replacement[] | undefined;
}
