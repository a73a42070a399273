import type { ApiResource } from './cluster';
import type { Resource } from './resource';
import type { StoredRelease } from './stored-release';

/** A cluster before an upgrade of Kubernetes itself. */
export interface Readiness {
  readonly current: ClusterVersion;
  readonly target: ClusterVersion;
  readonly releases: readonly ReleaseRenders[];
  readonly nodes: readonly Resource[];
}

export interface ClusterVersion {
  /** Without a vendor's suffix. */
  readonly version: string;
  readonly apis: readonly ApiResource[];
}

/** What a `helm upgrade` that changes nothing would render, before and after Kubernetes is upgraded. */
export interface ReleaseRenders {
  readonly release: StoredRelease;
  /** The objects of its record. */
  readonly stored: readonly Resource[];
  readonly atTarget: NextRender;
  /** Made only where the render at the target has a fault. */
  readonly atCurrent?: NextRender;
  /** The user's rights kept a `lookup` from finding what the deployer's would. */
  readonly isLookupForbidden: boolean;
}

export interface NextRender {
  /** Why the chart does not render. */
  readonly failure?: string;
  /** The objects of Kubernetes' own APIs that the version does not serve. */
  readonly unserved: readonly Resource[];
}
