import { builtInApis } from '../../src/kubernetes/discovery';
import { shapeOfKind } from '../../src/kubernetes/schema/definitions';
import { isObject } from '../../src/model/json';
import { groupKindOf } from '../../src/model/resource';
import { parseDocuments } from '../../src/yaml/documents';
import objects from './objects.yaml?raw';

/** The starting objects that a version serves, each with its endpoint and its address on the server. */
export function subjectsOf(minor) {
  const [pod, ...bodies] = parseDocuments(objects, 'objects.yaml').map(({ value }) => value);
  return bodies.flatMap((body) => {
    const api = builtInApis(`1.${minor}`).find(
      ({ apiVersion, kind }) => apiVersion === body.apiVersion && kind === body.kind,
    );
    if (!api) return [];
    const metadata = { name: 'NAME', namespace: api.namespaced ? 'team' : undefined, ...body.metadata };
    const base = JSON.parse(JSON.stringify({ ...body, metadata }).replace('"POD"', JSON.stringify(pod)));
    const scope = api.namespaced ? `/namespaces/${metadata.namespace}` : '';
    const collection = `/${body.apiVersion === 'v1' ? 'api' : 'apis'}/${body.apiVersion}${scope}/${api.plural}`;
    const endpoint = {
      groupKind: groupKindOf(body),
      shape: shapeOfKind(body, minor),
      minor,
      mayGrow: (name) => name === 'fast',
    };
    return [{ base, collection, endpoint }];
  });
}

/** With its name filled in, and the label that Helm puts on every object. */
export function named(object, name) {
  const copy = JSON.parse(JSON.stringify(object).replaceAll('NAME.', `${name}.`).replace('"NAME"', `"${name}"`));
  copy.metadata.labels ??= {};
  if (isObject(copy.metadata.labels)) copy.metadata.labels['app.kubernetes.io/managed-by'] = 'Helm';
  return copy;
}
