import type { Resource, ResourceRef } from '../../model/resource';
import { type Json, asArray, asObject, asString } from '../../util/json';
import { type FieldPath, valueAt } from '../../util/path';

export interface Reference {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

const DEFAULT_NAMESPACE = 'default';

export function namespaceOf({ namespace }: ResourceRef): string {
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

/** A reference, and the field of its holder where it is written. */
export interface WrittenReference extends Reference {
  readonly path: FieldPath;
}

/** The reference at `path`. Some fields imply its kind, and some allow no other namespace. */
export function referenceAt(holder: Resource, path: FieldPath, implied: Partial<Reference> = {}): WrittenReference {
  return { ...referenceIn(holder, valueAt(holder.body, path)), ...implied, path };
}

/** One reference for each entry of the list at `path`. */
export function referencesAt(holder: Resource, path: FieldPath, implied?: Partial<Reference>): WrittenReference[] {
  return asArray(valueAt(holder.body, path)).map((_, index) => referenceAt(holder, [...path, index], implied));
}
