import { builtInApis } from '../../../src/kubernetes/discovery';
import { shapeOfKind } from '../../../src/kubernetes/schema/definitions';
import { groupKindOf } from '../../../src/model/resource';
import { isObject } from '../../../src/util/json';
import { parseDocuments } from '../../../src/yaml/documents';
import objects from './objects.yaml?raw';

/** The starting objects that a version serves. */
export function subjectsOf(minor) {
  const [pod, ...bodies] = parseDocuments(objects, 'objects.yaml').map(({ value }) => value);
  return bodies.flatMap(
    (body) => subjectOf(JSON.parse(JSON.stringify(body).replace('"POD"', JSON.stringify(pod))), minor) ?? [],
  );
}

/** An object with its endpoint and its address on the server, unless the version does not serve it. */
export function subjectOf(body, minor) {
  const api = builtInApis(`1.${minor}`).find(
    ({ apiVersion, kind }) => apiVersion === body.apiVersion && kind === body.kind,
  );
  if (!api) return undefined;
  const metadata = { name: 'NAME', ...(api.namespaced && { namespace: 'team' }), ...body.metadata };
  const scope = api.namespaced ? `/namespaces/${metadata.namespace}` : '';
  const collection = `/${body.apiVersion === 'v1' ? 'api' : 'apis'}/${body.apiVersion}${scope}/${api.plural}`;
  const endpoint = {
    groupKind: groupKindOf(body),
    shape: shapeOfKind(body, minor),
    minor,
    mayGrow: (name) => name === 'fast',
  };
  return { base: { ...body, metadata }, collection, endpoint };
}

/** With its name filled in, and the label that Helm puts on every object. */
export function named(object, name) {
  const copy = JSON.parse(JSON.stringify(object).replaceAll('NAME.', `${name}.`).replace('"NAME"', `"${name}"`));
  copy.metadata.labels ??= {};
  if (isObject(copy.metadata.labels)) copy.metadata.labels['app.kubernetes.io/managed-by'] = 'Helm';
  return copy;
}
