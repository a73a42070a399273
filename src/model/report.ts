import type { Location } from '../util/location';
import type { EngineName } from './engine';
import type { Finding, JudgedGap, NotChecked } from './finding';
import type { FixSummary } from './fix-summary';
import type { KnownSecrets } from './known-secrets';
import type { ObjectChange } from './object-change';
import type { Waiver } from './waiver';

export const REPORT_VERSION = 1;

/** `incomplete`: nothing failed, but something that the answer depends on could not be checked. */
export type Verdict = 'pass' | 'fail' | 'incomplete';

export interface Target {
  name: string;
  from?: string;
  to?: string;
  engine?: EngineName;
  kubeVersion?: string;
  serverSide?: boolean;
  /** What was taken for granted because nothing said otherwise. */
  assumed?: string[];
  objects?: { added: number; changed: number; removed: number; unchanged: number };
  /** Under `scan --cluster`: how much was read. */
  scanned?: Scanned;
  /** Where the new chart lies, when the user named a folder. A template's `location` counts from it. */
  chartFolder?: string;
  pin?: Pin;
  /** Under `audit --base`: what the change does to it. */
  action?: 'added' | 'removed' | 'changed' | 'reinstalled';
  /** For one that is changed: how, in a line. */
  summary?: string;
  /** Under `audit --base`: nothing in the repo applies it, so its findings are warnings at most. */
  unapplied?: boolean;
  plan?: UpgradePlan;
  /** Under `--show-diff`. */
  changes?: ObjectChange[];
  notes?: UpgradeNote[];
  /** Under `--fix`. */
  fix?: FixSummary;
}

export interface Scanned {
  /** Absent for the whole cluster. */
  namespace?: string;
  releases: number;
  /** Those in the releases' records, and the other live ones. */
  objects: number;
  /** Read only for a target version of Kubernetes, and not for one namespace. */
  nodes?: number;
}

/** What a chart's authors wrote about a version that the upgrade crosses. */
export interface UpgradeNote {
  /** Its path in the new chart. */
  file: string;
  line?: number;
  heading: string;
  /** Markdown, as they wrote it. */
  text: string;
}

/** In an audit: where a repo pins a release, and to what. */
export interface Pin {
  chart?: string;
  version?: string;
  source: string;
  releaseName?: string;
  namespace?: string;
  /** A range or a branch: it can move without a commit. */
  floating: boolean;
  location: Location;
}

/** In `audit --to`: how far the pin can move. */
export interface UpgradePlan {
  newest: string;
  verdict: Verdict;
  highestPassing?: string;
  /** The version after the highest that passes, and the worst finding there. */
  blockedBy?: { version: string; rule?: string; message: string };
}

/** What a command found, before waivers and thresholds. */
export interface Results {
  targets: Target[];
  findings: Finding[];
  notChecked: NotChecked[];
  /** From annotations on the objects that were checked. */
  waivers?: Waiver[];
  /** What the other fields may still hold. `redact` hides these, once, on the way out. */
  secrets: KnownSecrets[];
}

/** What an audit was of. */
export interface AuditSubject {
  /** As on the command line: `--base`, `--list`, `--to minor`, or `scan` for none. */
  mode: string;
  /** The commit that the working tree stands on. */
  commit?: string;
  /** What `--base` named, and the commit that was compared with: their merge base. */
  base?: { ref: string; commit: string };
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

/** One share of an audit. */
export interface Shard {
  index: number;
  count: number;
  /** As in `AuditSubject`. */
  mode?: string;
  /** Of what was audited, and the flags that choose among it. All the shards of one audit have the same. */
  digest?: string;
  /** Where the config's waivers that matched in this shard are written. */
  usedWaivers?: string[];
}

export interface Report extends Omit<Results, 'waivers' | 'secrets'> {
  schemaVersion: typeof REPORT_VERSION;
  verdict: Verdict;
  notChecked: JudgedGap[];
  /** The command that made it. */
  command: string;
  /** The least severity that fails the run. */
  failOn: 'error' | 'warning' | 'never';
  audit?: AuditSubject;
  shard?: Shard;
  /** Under `policy`: the smallest version bump that the changes need. */
  requiredBump?: 'none' | 'patch' | 'minor' | 'major';
}

export function joinResults(parts: readonly Partial<Results>[]): Results {
  return {
    targets: parts.flatMap((part) => part.targets ?? []),
    findings: parts.flatMap((part) => part.findings ?? []),
    notChecked: parts.flatMap((part) => part.notChecked ?? []),
    waivers: parts.flatMap((part) => part.waivers ?? []),
    secrets: parts.flatMap((part) => part.secrets ?? []),
  };
}
