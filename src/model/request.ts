import type { Knowledge } from '../registry/knowledge';
import type { Engine } from './engine';
import type { JsonObject } from './json';
import type { Resource } from './resource';
import type { ValuesInput } from './values';

/** A chart to render. */
export interface ChartSide {
  readonly kind: 'chart';
  /** A folder or an archive on this machine; `fetchChart` brings others here. */
  readonly path: string;
  readonly values?: readonly ValuesInput[];
  /** Stands in for the chart's values.yaml: `--reuse-values`, Flux's `valuesFiles`. */
  readonly defaults?: JsonObject;
  readonly skipCrds?: boolean;
  /** More flags for `helm template`, such as `--post-renderer` or `--skip-schema-validation`. */
  readonly helmFlags?: readonly string[];
  /** Changes the rendered objects before they are applied, as a HelmRelease's post-renderers do. */
  readonly postRender?: (resources: readonly Resource[]) => Promise<Resource[]>;
  /** Objects that are applied along with the chart's, from an Application's other sources. */
  readonly alongside?: readonly Resource[];
}

/** Objects that need no rendering. An empty list is a release that does not exist. */
export interface ManifestsSide {
  readonly kind: 'manifests';
  readonly resources: readonly Resource[];
  readonly version?: string;
}

export type Side = ChartSide | ManifestsSide;

/** One comparison. */
export interface CheckRequest {
  /** The name in the report. */
  readonly target: string;
  readonly releaseName: string;
  readonly namespace: string;
  /** Absent for a first install. */
  readonly old?: Side;
  readonly new: Side;
  readonly engine: Engine;
  readonly kubeVersion?: string;
  /** As Helm's `--api-versions`: `group/version` or `group/version/Kind`. */
  readonly apiVersions?: readonly string[];
  /** The user's own manifests. */
  readonly objects?: readonly Resource[];
  readonly knowledge: Knowledge;
}
