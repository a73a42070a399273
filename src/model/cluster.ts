import type { JsonObject } from '../util/json';
import { type Resource, keyOf } from './resource';

/** One row of a server's discovery. */
export interface ApiResource {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
}

/** By name, as the API server's `--feature-gates` sets them. */
export type FeatureGates = Readonly<Record<string, boolean>>;

export interface TargetCluster {
  /** `1.34.3`: no `v`, no vendor suffix. */
  readonly kubeVersion: string;
  /**
   * What it serves before the upgrade. Without `live`: the built-in APIs of its version, `--api-versions`, the old
   * release's CRDs, and the add-ons that either side uses. A kind that only a new CRD defines is not here.
   */
  readonly apis: readonly ApiResource[];
  readonly featureGates?: FeatureGates;
  /** By `apiVersion`: the cluster's own OpenAPI schemas, where an object has a field that the model lacks. */
  readonly schemas?: ReadonlyMap<string, JsonObject>;
  readonly live?: LiveState;
}

export interface LiveState {
  /**
   * By `keyOf`: the objects that either release names (hooks and `crds/` too), the CRDs of their custom resources,
   * claims, storage classes, the roles that their bindings name, and every live member of `Upgrade.objects`, and
   * what the rules need. Of Secrets it has only those that are in play (analysis/secrets-in-play.ts) or needed.
   */
  readonly objects: ReadonlyMap<string, Resource>;
  /** The kinds, by `groupKindOf`, that could not be read. Absence from `objects` proves nothing for these. */
  readonly unreadable: ReadonlySet<string>;
  /** By `queryKey`: what the cluster was asked for and answered. */
  readonly answered: ReadonlySet<string>;
}

/** One object, or without `name` all of a kind: in a namespace, or without `namespace` in the whole cluster. */
export interface Query {
  readonly kind: string;
  /** Needed only for a kind that is not built in. */
  readonly apiVersion?: string;
  readonly namespace?: string;
  readonly name?: string;
}

export function queryKey({ apiVersion, kind, namespaced }: ApiResource, namespace?: string, name = ''): string {
  return keyOf({ apiVersion, kind, namespace: namespaced ? namespace : undefined, name });
}

/** Whether the cluster answered this query, or one that takes it in. */
export function isAnswered({ answered }: LiveState, api: ApiResource, { namespace, name }: Query): boolean {
  return [queryKey(api), queryKey(api, namespace), queryKey(api, namespace, name)].some((key) => answered.has(key));
}
