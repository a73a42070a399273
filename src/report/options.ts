export interface FormatOptions {
  readonly color?: boolean;
  /** Nothing is folded away, notes included. */
  readonly verbose?: boolean;
  /** Text and Markdown show the targets' `changes`, and the change behind each finding. */
  readonly showDiff?: boolean;
  /** A file's path from the top of the repository, if it is there. Without this, paths are taken as they are. */
  readonly pathInRepository?: (file: string) => string | undefined;
}
