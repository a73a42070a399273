import type { FieldPath } from '../util/path';
import type { Setting } from './values-evidence';

/** One of the user's keys that no template has a way to read. */
export interface UnreadKey extends Setting {
  /** The highest key above it that the chart does not know, or else the key itself. */
  readonly root: FieldPath;
  /** The chart's key of which `root` is a near miss. */
  readonly meant?: FieldPath;
}
