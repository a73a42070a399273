import type { JsonObject } from '../util/json';
import type { DeprecationCatalog } from './catalog';
import type { Circumstances } from './circumstances';
import type { ApiResource, FeatureGates } from './cluster';
import type { Engine } from './engine';
import type { Resource } from './resource';
import type { StoredRelease } from './stored-release';
import type { Evidence, Operation } from './upgrade';
import type { ValuesInput } from './values';

export const POST_RENDER_STRATEGIES = ['nohooks', 'combined', 'separate'] as const;
export type PostRenderStrategy = (typeof POST_RENDER_STRATEGIES)[number];

/** A chart to render. */
export interface ChartSide {
  readonly kind: 'chart';
  /** A folder or an archive on this machine; `fetchChart` brings others here. */
  readonly path: string;
  /** Links in a chart folder may not lead out of this one. Default: the git checkout that holds the chart. */
  readonly boundary?: string;
  readonly values?: readonly ValuesInput[];
  /** Stands in for the chart's values.yaml: `--reuse-values`, Flux's `valuesFiles`. */
  readonly defaults?: JsonObject;
  readonly skipCrds?: boolean;
  /** Helm may not fetch what the chart's schema refers to. */
  readonly offline?: boolean;
  /** More flags for `helm template`, such as `--post-renderer` or `--skip-schema-validation`. */
  readonly helmFlags?: readonly string[];
  /** Changes the rendered objects before they are applied, as a HelmRelease's post-renderers do. */
  readonly postRender?: (resources: readonly Resource[]) => Promise<Resource[]>;
  /** Whether hooks go through `postRender` too, with the other objects or apart. Default: `nohooks`. */
  readonly postRenderStrategy?: PostRenderStrategy;
  /** What follows a `+` in the version that the templates see, as Flux puts a digest there. */
  readonly buildMetadata?: string;
  /** Objects from an Application's sources before the chart. The chart's own copy of one wins. */
  readonly ahead?: readonly Resource[];
  /** Objects from its sources after the chart, which win over the chart's. */
  readonly alongside?: readonly Resource[];
}

/** Objects that need no rendering. An empty list is a release that does not exist. */
export interface ManifestsSide {
  readonly kind: 'manifests';
  readonly resources: readonly Resource[];
  readonly version?: string;
}

/** A revision that Helm stored. */
export interface StoredSide {
  readonly kind: 'stored';
  readonly release: StoredRelease;
  /** The deployed chart itself, for probes that need the subcharts which Helm does not store. */
  readonly chartPath?: string;
}

export type Side = ChartSide | ManifestsSide | StoredSide;

/** One comparison. */
export interface CheckRequest {
  /** The name in the report. */
  readonly target: string;
  readonly releaseName: string;
  readonly namespace: string;
  /** Absent for a first install. */
  readonly old?: Side;
  readonly new: Side;
  /** Default: an upgrade, or with no `old` an install. */
  readonly operation?: Operation;
  readonly engine: Engine;
  readonly kubeVersion?: string;
  /** Those of the API server that are not at their defaults. */
  readonly featureGates?: FeatureGates;
  /** As Helm's `--api-versions`: `group/version` or `group/version/Kind`. */
  readonly apiVersions?: readonly string[];
  /** Add-ons' APIs that a repo installs or uses. They count as served, like those that the charts mention. */
  readonly addOns?: readonly ApiResource[];
  /** `apiVersions` is the cluster's whole list, as Argo CD gives it: Helm gets it untouched, and no add-on is assumed. */
  readonly exactApis?: boolean;
  /** The user's own manifests. */
  readonly objects?: readonly Resource[];
  /** More of them, which only a chart's `lookup` sees. */
  readonly distantObjects?: readonly Resource[];
  readonly knowledge: DeprecationCatalog;
  /** What is known before anything is rendered. */
  readonly evidence?: Evidence;
  readonly circumstances?: Circumstances;
  /** The revision that the upgrade would get. Default: 2, or 1 for an install. */
  readonly revision?: number;
  readonly noHooks?: boolean;
  /** With a cluster: also send each changed object as a dry run. */
  readonly serverDryRun?: boolean;
  /** Also list every object's changes, as the target's `changes`. */
  readonly showDiff?: boolean;
}

/** The part of a request that rendering needs. */
export type RenderRequest = Omit<CheckRequest, 'target' | 'knowledge'> & Partial<Pick<CheckRequest, 'knowledge'>>;
