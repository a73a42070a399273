import type { JsonObject } from '../util/json';
import type { FieldPath } from '../util/path';
import type { CarriedValues } from './carried-values';
import type { DeprecationCatalog } from './catalog';
import type { Chart } from './chart';
import type { Circumstances } from './circumstances';
import type { TargetCluster } from './cluster';
import type { Engine } from './engine';
import type { Resource } from './resource';
import type { UserValues } from './values';
import type { UnreadKey } from './unread-key';
import type { Fault, ValuesEvidence } from './values-evidence';

/** One side of an upgrade. */
export interface Release {
  readonly version?: string;
  /** Absent for plain manifests. A chart from a release record has no subcharts. */
  readonly chart?: Chart;
  readonly values: UserValues;
  /** What the engine applies and tracks. Argo CD treats `crds/` like any other object, so there they are in here. */
  readonly resources: readonly Resource[];
  /** Helm's hooks, tests included, and under Argo CD its own. */
  readonly hooks: readonly Resource[];
  /** The content of `crds/`, subcharts' too. */
  readonly crds: readonly Resource[];
}

export const EMPTY_RELEASE: Release = { values: { merged: {}, layers: [] }, resources: [], hooks: [], crds: [] };

/** What the engine is asked to do. `old` is empty in an install, and `new` in an uninstall. */
export type Operation = 'install' | 'upgrade' | 'rollback' | 'uninstall';

/** Everything that the rules may know. All I/O is over by the time one exists. */
export interface Upgrade {
  readonly releaseName: string;
  readonly namespace: string;
  readonly operation: Operation;
  readonly old: Release;
  /** Random output already equals the old release's here, except in Secret data. */
  readonly new: Release;
  readonly engine: Engine;
  readonly cluster: TargetCluster;
  /** The user's own objects: from their files, and (`live`) from the cluster. None belongs to the old release. */
  readonly objects: readonly Resource[];
  readonly evidence: Evidence;
  readonly circumstances: Circumstances;
  readonly catalog: DeprecationCatalog;
}

/** What running Helm and asking the server showed. */
export interface Evidence {
  /** Helm's error, when the new chart does not render. `new` then has no objects, and only a few rules run. */
  readonly renderFailure?: string;
  /** The keys behind that error, and behind those that it hides. */
  readonly faults?: readonly Fault[];
  /** The search for them reached its limit. */
  readonly mayHaveMoreFaults?: boolean;
  /** With `--fix`: how the values were rewritten before this check. */
  readonly carried?: CarriedValues;
  /** The status of the newest revision, when Helm refuses to upgrade from it. */
  readonly blockingStatus?: string;
  /** The deployed revision's values that this command line silently drops. */
  readonly droppedValues?: JsonObject;
  /** `--reuse-values`: the new chart is rendered with the old chart's defaults. */
  readonly reusesOldDefaults?: boolean;
  /** The size of the new release's record as Helm would store it; absent when it is far below the limit. */
  readonly recordBytes?: number;
  /** By `keyOf`: the places in a Secret's data that differ between two renders of the new chart. */
  readonly regenerated?: ReadonlyMap<string, readonly FieldPath[]>;
  /** By `keyOf`: the other fields that differ between two such renders. */
  readonly random?: ReadonlyMap<string, readonly FieldPath[]>;
  /** By `keyOf`: the objects with random output, before it was taken out of the comparison. */
  readonly asRendered?: ReadonlyMap<string, Resource>;
  /** By `keyOf`, with `--server-dry-run`: the server's reason for each object that it refused. */
  readonly dryRunRefusals?: ReadonlyMap<string, string>;
  /** By `permissionKey`: the rights that the operation takes and the caller lacks. Absent unless the caller deploys. */
  readonly deniedRights?: ReadonlySet<string>;
  /** What the new chart renders on an install alone. It is looked for only where it may matter. */
  readonly installOnly?: readonly Resource[];
  readonly values?: ValuesEvidence;
  /** The keys that a change under review adds, and that the chart never reads. */
  readonly unreadKeys?: readonly UnreadKey[];
}

/** Every object that a release brings, however it is applied. */
export function objectsOf({ resources, hooks, crds }: Pick<Release, 'resources' | 'hooks' | 'crds'>): Resource[] {
  return [...resources, ...hooks, ...crds];
}
