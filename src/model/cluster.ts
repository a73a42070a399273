import type { Resource } from './resource';

/** One row of a server's discovery. */
export interface ApiResource {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
}

export interface TargetCluster {
  /** `1.34.3`: no `v`, no vendor suffix. */
  readonly kubeVersion: string;
  /**
   * What it serves before the upgrade. Without `live`: the built-in APIs of its version, `--api-versions`, the old
   * release's CRDs, and the add-ons that either side uses. A kind that only a new CRD defines is not here.
   */
  readonly apis: readonly ApiResource[];
  readonly live?: LiveState;
}

export interface LiveState {
  /**
   * By `keyOf`: the objects that either release names (hooks and `crds/` too), the CRDs of their custom resources,
   * claims, storage classes, the roles that their bindings name, and every live member of `Upgrade.objects`.
   */
  readonly objects: ReadonlyMap<string, Resource>;
  /** The kinds, by `groupKindOf`, that could not be read. Absence from `objects` proves nothing for these. */
  readonly unreadable: ReadonlySet<string>;
}
