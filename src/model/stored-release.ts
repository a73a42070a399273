import type { JsonObject } from '../util/json';
import type { Chart } from './chart';
import type { RemoteChart } from './remote-chart';

/** One revision from Helm's storage. */
export interface StoredRelease {
  readonly name: string;
  readonly namespace: string;
  readonly revision: number;
  readonly status: string;
  /** Without subcharts; its values.yaml has their defaults folded in. */
  readonly chart: Chart;
  /** The chart's dependencies, as its Chart.lock had them. */
  readonly locked?: readonly RemoteChart[];
  /** The user's values. */
  readonly config: JsonObject;
  readonly manifest: string;
  readonly hooks: readonly { path: string; manifest: string }[];
  readonly serverSide: boolean;
}

export interface ReleaseHistory {
  readonly newest: StoredRelease;
  /** What `helm upgrade` starts from: the newest deployed revision, or the newest of all when none is deployed. */
  readonly baseline: StoredRelease;
}
