import { join } from 'node:path';
import { isBuiltInGroup } from '../../kubernetes/discovery';
import { type Resource, groupOf, keyOf, toResource } from '../../model/resource';
import { asString, stringsIn } from '../../util/json';
import { withValueAt } from '../../util/path';
import { parseDocuments } from '../../yaml/documents';
import { resourcesIn } from '../../yaml/manifests';
import { plainConfigMaps } from './plain-generators';
import { applyPlainPatches, needsKustomize } from './plain-patches';
import { type Stage, stagedText } from './stage';

const PLAIN_FIELDS = new Set([
  ...['apiVersion', 'kind', 'metadata', 'resources', 'components', 'patches', 'namespace'],
  ...['configMapGenerator', 'generatorOptions'],
]);

/** Built-in kinds on which `namespace` sets that field and does nothing else, as it does on any custom resource. */
const SIMPLY_NAMESPACED = new Set([
  ...['ConfigMap', 'Secret', 'Service', 'ServiceAccount', 'PersistentVolumeClaim', 'Ingress', 'NetworkPolicy'],
  ...['Deployment', 'StatefulSet', 'DaemonSet', 'Job', 'CronJob', 'HorizontalPodAutoscaler', 'PodDisruptionBudget'],
]);

/**
 * The build of a kustomization that only gathers files, sets a namespace and has plain patches and generators, or
 * undefined when it does anything else. Most in a large repo are such, and Kustomize takes a process for each, and
 * time that grows with the square of their objects.
 */
export function buildPlain(stage: Stage): Resource[] | undefined {
  const resources = gather(stage, '0');
  return resources && new Set(resources.map(keyOf)).size === resources.length ? resources : undefined;
}

/** A component is built on top of `inherited`. */
function gather(stage: Stage, id: string, inherited?: readonly Resource[]): Resource[] | undefined {
  const { value = {} } = stage.kustomizations.get(id) ?? {};
  if (Object.entries(value).some(([field, item]) => item !== undefined && !PLAIN_FIELDS.has(field))) return undefined;
  if (inherited ? value.kind !== 'Component' : value.kind === 'Component' || !Array.isArray(value.resources))
    return undefined;

  const listed = stringsIn(value.resources).map((entry) =>
    entry.startsWith('../') ? gather(stage, entry.slice(3)) : readObjects(stage, join(id, entry)),
  );
  const parts = [...listed, plainConfigMaps(stage, id)];
  let resources = parts.every((part) => part !== undefined) ? [...(inherited ?? []), ...parts.flat()] : undefined;
  for (const component of stringsIn(value.components)) resources &&= gather(stage, component.slice(3), resources);
  resources &&= applyPlainPatches(stage, id, resources);

  const namespace = asString(value.namespace);
  if (!resources || !namespace) return resources;
  const moved = resources.map((resource) => movedTo(namespace, resource));
  return moved.every((resource) => resource !== undefined) ? moved : undefined;
}

function movedTo(namespace: string, { apiVersion, kind, body, origin }: Resource): Resource | undefined {
  if (apiVersion === 'v1' && kind === 'Namespace')
    return toResource(withValueAt(body, ['metadata', 'name'], namespace), origin);
  if (isBuiltInGroup(groupOf(apiVersion)) && !SIMPLY_NAMESPACED.has(kind)) return undefined;
  return toResource(withValueAt(body, ['metadata', 'namespace'], namespace), origin);
}

function readObjects(stage: Stage, path: string): Resource[] | undefined {
  const text = stagedText(stage, path);
  if (needsKustomize(text)) return undefined;
  const documents = parseDocuments(text, stage.files.get(path)?.name ?? path);
  const objects = documents.map(({ value, origin, text }) => resourcesIn(value, origin, text));
  return objects.every((found) => found.length > 0 && found.every(({ name }) => name)) ? objects.flat() : undefined;
}
