import { decode } from '../kubernetes/schema/decode';
import { shapeOfKind } from '../kubernetes/schema/definitions';
import { SERVER_MINORS, minorOf } from '../kubernetes/version';
import { type Resource, isCrd } from '../model/resource';
import type { Cluster } from '../sources/cluster/client';
import { unique } from '../util/collections';
import type { JsonObject } from '../util/json';

/** Where no server of the cluster's version went into the model, the cluster is asked about the fields that it lacks. */
export async function serverSchemasFor(
  objects: readonly Resource[],
  kubeVersion: string,
  cluster: Cluster,
): Promise<Map<string, JsonObject>> {
  const minor = minorOf(kubeVersion);
  if (SERVER_MINORS.includes(minor) || minor !== minorOf(await cluster.gitVersion())) return new Map();
  const hasUnknownField = (object: Resource): boolean => {
    const shape = !isCrd(object) && shapeOfKind(object, minor);
    return Boolean(shape && decode(object.body, shape).problems.some(({ kind }) => kind === 'unknown'));
  };
  const served = new Set((await cluster.apis()).map(({ apiVersion }) => apiVersion));
  const versions = unique(objects.filter(hasUnknownField).map(({ apiVersion }) => apiVersion)).filter((version) =>
    served.has(version),
  );
  return new Map(
    await Promise.all(versions.map(async (version) => [version, await cluster.schemas(version)] as const)),
  );
}
