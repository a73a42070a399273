import type { Json } from '../util/json';
import type { Location } from '../util/location';
import type { ResourceRef } from './resource';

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
  location?: Location;
  /** The value at `path` on each side, redacted. */
  change?: { before?: Json; after?: Json };
  /** When a deprecated surface goes, or went. */
  removal?: { project: string; version?: string; date?: string };
  /** Set when a waiver or a baseline accepts the finding; it then no longer counts towards the verdict. */
  waived?: { reason: string; expires?: string };
  fingerprint: string;
}

export interface NotChecked {
  what: string;
  why: string;
  target?: string;
  /** The main question stays open, so the run cannot pass. */
  blocking?: boolean;
}
