import type { Json } from '../util/json';
import type { FieldPath } from '../util/path';
import type { NotChecked } from './finding';

/** A key with its value. Maps are opened; a list counts as one value. */
export interface Setting {
  readonly path: FieldPath;
  readonly value: Json;
}

/** One of the user's keys that makes no difference to what the new chart renders. */
export interface InertKey extends Setting {
  /** Whether it made a difference to the old chart. */
  readonly before: 'alive' | 'inert' | 'unproven';
  /** The old chart printed the value. The new one tests the key, and drops the value. */
  readonly stillTested?: boolean;
  /** The value is only the old chart's default. */
  readonly copied: boolean;
  /** The highest key above it that the new chart does not read at all, or else the key itself. */
  readonly root: FieldPath;
  /** The objects that it shaped, such as `Deployment shop`. */
  readonly shaped: readonly string[];
  readonly successor?: Successor;
  /** It works again once this key is true. */
  readonly needsSwitch?: FieldPath;
}

/** The setting that does in the new chart what a lost key did in the old, as a render confirmed. */
export interface Successor extends Setting {
  /** It feeds the same place in the output. Otherwise it works, and its name or the chart's authors point to it. */
  readonly samePlace: boolean;
  /** The user has moved to it already. */
  readonly adopted: boolean;
}

/** What rendering showed about the user's values. */
export interface ValuesEvidence {
  readonly inert: readonly InertKey[];
  /** Of the release's values that the command line drops, those that the new chart would have ignored anyway. */
  readonly droppedInert: readonly FieldPath[];
  /** And those that it would refuse. */
  readonly droppedRefused: readonly FieldPath[];
  readonly notChecked: readonly NotChecked[];
}

/** A key for which the new chart does not render. */
export interface Fault {
  readonly path: FieldPath;
  /** Helm's error, from a render in which no other key was in the way. */
  readonly failure: string;
  /** `value`: the chart has the key in this shape, and a template refuses what it holds. `missing`: it must be set. */
  readonly cause: 'schema' | 'template' | 'value' | 'missing';
}
