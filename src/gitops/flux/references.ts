import type { Resource } from '../../model/resource';
import { type Json, asObject, asString, own } from '../../util/json';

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

export const NOT_IN_REPO = 'the repo does not define it';
export const ENCRYPTED = 'it is SOPS-encrypted';

export function isEncrypted(text: string): boolean {
  return text.startsWith('ENC[');
}

/** The entries of a ConfigMap or a Secret, decoded. An encrypted one stays as it is. */
export function entriesOf({ kind, body }: Resource): Map<string, string> {
  const read = (field: string, decode: boolean): [string, string][] =>
    Object.entries(asObject(own(body, field))).map(([key, value]) => {
      const text = typeof value === 'object' ? '' : String(value);
      return [key, decode && !isEncrypted(text) ? Buffer.from(text, 'base64').toString() : text];
    });
  return new Map(kind === 'Secret' ? [...read('data', true), ...read('stringData', false)] : read('data', false));
}
