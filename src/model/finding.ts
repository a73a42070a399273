import { type CheckError, NotGiven } from '../util/errors';
import type { Json } from '../util/json';
import type { Location } from '../util/location';
import type { ResourceRef } from './resource';
import type { ValuesEdit } from './values-edit';

/** Worst first. */
export const EFFECTS = ['rejected', 'data-loss', 'regression', 'breaking', 'deprecated', 'note'] as const;
export type Effect = (typeof EFFECTS)[number];

/** Worst first. */
export const SEVERITIES = ['error', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

export type Surface = 'manifest' | 'values' | 'rbac' | 'crd' | 'registry' | 'policy';

export interface Finding {
  rule: string;
  surface: Surface;
  effect: Effect;
  severity: Severity;
  target: string;
  resource?: ResourceRef;
  path?: string;
  message: string;
  /** A sentence, then perhaps lines to paste: commands or YAML. */
  fix?: string;
  /** The same fix as data, where it changes the user's values and a render proved it. */
  edits?: readonly ValuesEdit[];
  location?: Location;
  /** The value at `path` on each side, redacted. */
  change?: { before?: Json; after?: Json };
  /** Where it sums up several things, such as permissions or keys: each of them, as data. A baseline accepts no others. */
  parts?: string[];
  /** When a deprecated surface goes, or went. */
  removal?: { project: string; version?: string; date?: string };
  /** Set when a waiver or a baseline accepts the finding; it then no longer counts towards the verdict. */
  waived?: { reason: string; expires?: string; added?: boolean };
  fingerprint: string;
}

/** The reasons for which a run may pass with something unchecked. A failure is never one. */
export type StandingLimit =
  /** Only a cluster could tell, and none was to be read. */
  | 'no-cluster'
  /** The user's rights do not allow reading it. */
  | 'forbidden'
  | 'encrypted'
  /** It lies outside what the check was given, as a Secret that is not in the repo does. */
  | 'not-given'
  /** All was read, and neither a render nor the model can tell. */
  | 'undecidable'
  /** It was so before, and the change does not touch it. */
  | 'unchanged'
  /** A finding says that the change is refused before it gets that far. It holds until that finding is waived. */
  | 'rejected'
  /** A flag or a waiver says to go on without it. */
  | 'accepted';

/** A gap: something that the verdict rests on, and that was not seen. Without a `limit`, the run cannot pass. */
export interface NotChecked {
  what: string;
  why: string;
  target?: string;
  limit?: StandingLimit;
}

export function gapFrom(error: CheckError, what: string): NotChecked {
  return { what, why: error.message, limit: error instanceof NotGiven ? 'not-given' : undefined };
}

/** A gap in a report. */
export interface JudgedGap extends NotChecked {
  /** The main question stays open, so the run cannot pass. */
  blocking?: boolean;
}
