import type { ValuesEvidence } from '../../model/values-evidence';
import type { Renderer } from '../helm/renderer';

export interface ProbeInput {
  /** Absent when the old side is no chart. */
  readonly old?: Renderer;
  readonly new: Renderer;
  /** What the new chart renders to with the user's values, `crds/` included. */
  readonly newOutput: string;
}

export function gatherValuesEvidence(input: ProbeInput): Promise<ValuesEvidence> {
  const notChecked = Object.keys(input.new.values.merged).length > 0 ? [{ what: 'values', why: 'no probes yet' }] : [];
  return Promise.resolve({ notChecked });
}
