import type { Resource } from '../../model/resource';
import { type Json, asObject, asString } from '../../util/json';

export interface Reference {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

/** Finds a Flux source, a ConfigMap or a Secret: in a repo, or in a cluster. */
export type Lookup = (reference: Reference) => Resource | undefined | Promise<Resource | undefined>;

const DEFAULT_NAMESPACE = 'default';

export function namespaceOf({ namespace }: Resource): string {
  return namespace ?? DEFAULT_NAMESPACE;
}

/** A `sourceRef` or the like, as written in `holder`. */
export function referenceIn(holder: Resource, written: Json | undefined): Reference {
  const { kind, name, namespace } = asObject(written);
  return {
    kind: asString(kind) ?? '',
    name: asString(name) ?? '',
    namespace: asString(namespace) || namespaceOf(holder),
  };
}

export function describeReference({ kind, namespace, name }: Reference): string {
  return `${kind} ${namespace}/${name}`;
}

export const NOT_IN_REPO = { why: 'the repo does not define it', limit: 'not-given' } as const;
