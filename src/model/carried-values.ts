import type { FieldPath } from '../util/path';
import type { ValuesEdit } from './values-edit';

/** Edits that were proven together. Leaving some of them out proves nothing. */
export interface Rewrite {
  /** The user's keys that it carries over, or comments out. */
  readonly keys: readonly FieldPath[];
  readonly edits: readonly ValuesEdit[];
}

/** What the search for the new chart's values found. */
export interface CarriedValues {
  /** A render with all of them in place was the last step of the proof. */
  readonly rewrites: readonly Rewrite[];
  /** The keys whose effect is lost, in whole or in part, even after the rewrites. */
  readonly left: readonly FieldPath[];
  /** Whether the new chart renders with the rewritten values. */
  readonly renders: boolean;
  /** How many sets of values were rendered. */
  readonly trials: number;
  /** The search reached its limit, so a key in `left` may still have a successor. */
  readonly stopped: boolean;
}
