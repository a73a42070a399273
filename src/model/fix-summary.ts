import type { Location } from '../util/location';
import type { ValuesEdit } from './values-edit';

/** What `--fix` did for one target. Lines count in the files as they were. */
export interface FixSummary {
  /** Under `--dry-run`: nothing was written. */
  dryRun?: boolean;
  /** Each edit, once for each place that it changed. */
  changed: { edit: ValuesEdit; location: Location }[];
  /** In `audit --to`: the pin that was moved. */
  pin?: { version: string; location: Location };
  /** What `--set` gave, or the release stored, is in no file. The user has to `add` flags, and `drop` those of some keys. */
  flags?: { add: string[]; drop: string[] };
  /** What still needs a change, and why it was not made. */
  left: { path?: string; why: string; location?: Location }[];
}
