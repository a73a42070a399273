import { type Resource, groupKindOf } from '../../model/resource';
import { type Json, type JsonObject, asObject, asString } from '../../util/json';
import { type FieldPath, valueAt } from '../../util/path';
import { type Part, partsAt, podTemplateOf } from '../pods';
import { shapeOfKind } from '../schema/definitions';
import { normalize } from '../server/write';

/** A pod as the server sees it: decoded and defaulted. Its paths are those of its template. */
export interface Pod {
  readonly namespace: string;
  readonly labels: JsonObject;
  readonly annotations: JsonObject;
  readonly spec: JsonObject;
  /** The workload that makes it, or the Pod itself. */
  readonly owner: Resource;
  /** Its bound claims whose volumes only some nodes can reach, each with that volume's node selector. */
  readonly boundTo?: readonly { readonly claim: string; readonly selector: Json }[];
}

/** One thing about a pod that keeps it from running. */
export interface Fault {
  /** The same for the same fault in another version of the pod. */
  readonly id: string;
  readonly path: FieldPath;
  /** A clause: "container app is privileged". */
  readonly says: string;
}

/** The label by which each controller tells the pods of one template from those of another. */
const REVISION_LABELS: Record<string, string> = {
  'Deployment.apps': 'pod-template-hash',
  'StatefulSet.apps': 'controller-revision-hash',
  'DaemonSet.apps': 'controller-revision-hash',
};

/** The pod that a workload's controller sends to the server. `revision` stands in for the hash of its template. */
export function podOf(owner: Resource, minor: number, revision = 'new'): Pod {
  const { metadata, spec } = asObject(podTemplateOf(owner)?.value);
  const body = normalizedAs('Pod', { metadata, spec }, minor);
  const revisionLabel = REVISION_LABELS[groupKindOf(owner)];
  return {
    namespace: owner.namespace ?? '',
    labels: { ...asObject(valueAt(body, 'metadata.labels')), ...(revisionLabel && { [revisionLabel]: revision }) },
    annotations: asObject(valueAt(body, 'metadata.annotations')),
    spec: asObject(body.spec),
    owner,
  };
}

/** An object of a kind of the core group, with the server's defaults. */
export function normalizedAs(kind: string, body: JsonObject, minor: number): JsonObject {
  const type = { apiVersion: 'v1', kind };
  const shape = shapeOfKind(type, minor);
  if (!shape) return body;
  return normalize({ ...body, ...type }, { groupKind: kind, shape, minor, mayGrow: () => undefined }).object;
}

export function partsOf({ spec }: Pick<Pod, 'spec'>, ...path: FieldPath): Part[] {
  return partsAt({ value: spec, path: ['spec'] }, path);
}

export function containersOfPod(pod: Pick<Pod, 'spec'>): Part[] {
  return [...partsOf(pod, 'initContainers'), ...partsOf(pod, 'containers')];
}

export function describeContainer({ value, path }: Part): string {
  return `${path.includes('initContainers') ? 'init container' : 'container'} ${asString(value.name) ?? ''}`;
}

/** The claims that it mounts by name, each with its volume's path. */
export function namedClaimsOf(pod: Pick<Pod, 'spec'>): { name: string; path: FieldPath }[] {
  return partsOf(pod, 'volumes').flatMap(({ value, path }) => {
    const name = asString(valueAt(value, 'persistentVolumeClaim.claimName'));
    return name ? [{ name, path: [...path, 'persistentVolumeClaim', 'claimName'] }] : [];
  });
}
