export interface FormatOptions {
  readonly color?: boolean;
  /** Nothing is folded away, notes included. */
  readonly verbose?: boolean;
  /** Each finding comes with the change behind it. */
  readonly showDiff?: boolean;
}
