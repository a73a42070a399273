import { type JsonObject, asObject, asString } from '../util/json';
import type { Origin } from '../util/location';
import { valueAt } from '../util/path';

export interface ResourceRef {
  readonly apiVersion: string;
  readonly kind: string;
  /** Inside an Upgrade this is resolved: set for every namespaced object, and for no other. */
  readonly namespace?: string;
  readonly name: string;
}

export interface Resource extends ResourceRef {
  /** The object as written. Large documents are parsed on first use, so test `kind` and `sameText` first. */
  readonly body: JsonObject;
  /** For such a document, its `apiVersion`, `kind` and `metadata`, which cost nothing to read. */
  readonly head?: JsonObject;
  /** The document's text, when it holds this object alone. */
  readonly text?: string;
  readonly origin?: Origin;
  /** Read from a cluster: it carries the server's defaults, `status` and `managedFields`. */
  readonly live?: boolean;
}

/** Undefined for a document that is no manifest. */
export function toResource(body: JsonObject, origin?: Origin): Resource | undefined {
  const { apiVersion, kind } = body;
  if (typeof apiVersion !== 'string' || typeof kind !== 'string') return undefined;
  const metadata = asObject(body.metadata);
  // Some policy formats, which never reach a cluster, keep the name at the top.
  const name = metadata.name ?? metadata.generateName ?? body.name;
  const namespace = asString(metadata.namespace) || undefined;
  return { apiVersion, kind, namespace, name: typeof name === 'object' ? '' : String(name ?? ''), body, origin };
}

export function withBody(resource: Resource, body: JsonObject): Resource {
  return { ...refOf(resource), origin: resource.origin, live: resource.live, body };
}

/** The same object, placed in a namespace or in none. Its body stays unparsed. */
export function inNamespace(resource: Resource, namespace: string | undefined): Resource {
  if (resource.namespace === namespace) return resource;
  const { apiVersion, kind, name, head, text, origin, live } = resource;
  return {
    apiVersion,
    kind,
    namespace,
    name,
    head,
    text,
    origin,
    live,
    get body() {
      return resource.body;
    },
  };
}

export function refOf({ apiVersion, kind, namespace, name }: ResourceRef): ResourceRef {
  return namespace === undefined ? { apiVersion, kind, name } : { apiVersion, kind, namespace, name };
}

/** The API group; empty for the core group. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(apiVersion.lastIndexOf('/'), 0));
}

export function versionOf(apiVersion: string): string {
  return apiVersion.slice(apiVersion.lastIndexOf('/') + 1);
}

/** As kubectl spells it: `Service`, `Deployment.apps`. */
export function groupKindOf({ apiVersion, kind }: Pick<ResourceRef, 'apiVersion' | 'kind'>): string {
  const group = groupOf(apiVersion);
  return group ? `${kind}.${group}` : kind;
}

/** An object's identity in a cluster, which a change of API version keeps. */
export function keyOf(ref: ResourceRef): string {
  return `${groupKindOf(ref)}/${ref.namespace ?? ''}/${ref.name}`;
}

export function indexByKey(resources: Iterable<Resource>): Map<string, Resource> {
  return new Map(Array.from(resources, (resource) => [keyOf(resource), resource]));
}

/** For people: `Deployment team/shop`. */
export function describeResource({ kind, namespace, name }: ResourceRef): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`.trimEnd();
}

export function isCrd(ref: Pick<ResourceRef, 'apiVersion' | 'kind'>): boolean {
  return groupKindOf(ref) === 'CustomResourceDefinition.apiextensions.k8s.io';
}

/** True only when the two are certainly the same, without parsing either. */
export function sameText(a: Resource, b: Resource): boolean {
  return a.text !== undefined && a.text === b.text;
}

export function annotationOf(resource: Resource, name: string): string | undefined {
  return asString(valueAt(resource.head ?? resource.body, ['metadata', 'annotations', name]));
}

export function labelOf(resource: Resource, name: string): string | undefined {
  return asString(valueAt(resource.head ?? resource.body, ['metadata', 'labels', name]));
}
