import type { Chart } from '../model/chart';
import type { ApiResource } from '../model/cluster';
import type { NotChecked } from '../model/finding';
import type { Resource } from '../model/resource';
import type { Json, JsonObject } from '../util/json';
import type { Location, Origin } from '../util/location';
import type { FieldPath } from '../util/path';

/** One state: everything in which a use of a deprecated surface is looked for. */
export interface Inventory {
  readonly resources: readonly Resource[];
  /** YAML and JSON that is no manifest: values, dashboards, rule files, a Chart.yaml. */
  readonly documents?: readonly Document[];
  /** Whole files that may hold commands: scripts, Makefiles, CI jobs. */
  readonly scripts?: readonly TextFile[];
  /** Releases beyond those that `resources` and `documents` declare. */
  readonly installs?: readonly Install[];
  /** Charts at hand. They give their component's version, and may carry a registry file. */
  readonly charts?: readonly Chart[];
  /** For objects from no file: "revision 3 of the Helm release team/shop". */
  readonly seenIn?: ReadonlyMap<Resource, string>;
  /** What the cluster serves now, when there is one. */
  readonly servedApis?: readonly ApiResource[];
  /** The files and folders that it was read from, as `migrate` would be given them. */
  readonly paths?: readonly string[];
  /** The flags without which `migrate` would not see the same uses. */
  readonly flags?: readonly string[];
}

export interface Document {
  readonly value: Json;
  readonly origin: Origin;
}

export interface TextFile {
  readonly file: string;
  readonly text: string;
}

/** A chart as the user installs it. */
export interface Install {
  readonly chart: string;
  readonly version?: string;
  readonly appVersion?: string;
  /** What is known of where it comes from: URLs and repository names. */
  readonly source?: string;
  readonly atHand?: Chart;
  /** Only the name of a values file, or of its folder, suggests the chart. */
  readonly isGuess?: boolean;
  /** Where the version is pinned. */
  readonly locate?: () => Location | undefined;
  readonly values: readonly WrittenValues[];
}

/** A chart's values in one place. */
export interface WrittenValues {
  readonly values: JsonObject;
  readonly origin?: Origin;
  /** Where they lie below `origin`. */
  readonly prefix?: FieldPath;
  readonly resource?: Resource;
  readonly seenIn?: string;
  /** Set, with no `values`, when they could not be read. */
  readonly unread?: NotChecked;
}

/** The user's values for every chart in an inventory. */
export function valuesOfInstalls({ installs = [] }: Inventory): Install['values'] {
  return installs.flatMap(({ values }) => values);
}
