import { builtInApis } from '../../../../src/kubernetes/discovery';
import { pathOf } from '../../../../src/sources/cluster/client';

const APIS = builtInApis('1.34.3');

export function pathFor(kind, namespace = undefined, name = undefined) {
  return pathOf(
    APIS.find((api) => api.kind === kind),
    namespace,
    name,
  );
}

export function send(cluster, namespace, object, query = '') {
  return cluster.request('POST', pathFor(object.kind, namespace) + query, object);
}

export async function create(cluster, namespace, object) {
  const { status, body } = await send(cluster, namespace, object);
  if (status !== 201) throw new Error(`could not create ${JSON.stringify(object)}: ${body.message}`);
  return body;
}

export async function list(cluster, kind, namespace = undefined) {
  const { body } = await cluster.request('GET', pathFor(kind, namespace));
  return body.items.map((item) => ({
    ...item,
    apiVersion: body.apiVersion,
    kind,
    metadata: { ...item.metadata, managedFields: undefined },
  }));
}
