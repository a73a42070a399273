import type { Setting } from '../../model/values-evidence';
import type { Comparison } from './comparison';
import { type Effect, unmetShare } from './effects';

/** One of the user's settings that may need carrying. A list is one setting, with an effect for each of its scalars. */
export interface Measured extends Setting {
  readonly effects: readonly Effect[];
  /** Where it stands, the new chart refuses it, ignores it, or misreads it. It is free to move. */
  readonly isStranded: boolean;
}

/** Whether an output lacks an effect. A switch that still works where it stands is given the benefit of the doubt. */
export function isLost(effect: Effect, isStranded: boolean, comparison: Comparison): boolean {
  const share = unmetShare(effect, comparison);
  if (effect.kind === 'prints') return share === 1 || (isStranded && share > 0);
  return share > (isStranded ? 0.3 : 0.75);
}
