import type { NotChecked } from './finding';

/** What rendering showed about the user's values. */
export interface ValuesEvidence {
  readonly notChecked: readonly NotChecked[];
}
