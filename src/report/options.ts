export interface FormatOptions {
  readonly color?: boolean;
  /** Nothing is folded away, notes included. */
  readonly verbose?: boolean;
  /** Each finding comes with the change behind it. */
  readonly showDiff?: boolean;
  /** A file's path from the top of the repository, if it is there. Without this, paths are taken as they are. */
  readonly pathInRepository?: (file: string) => string | undefined;
}
