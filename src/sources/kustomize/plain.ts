import { join } from 'node:path';
import { asString, stringsIn } from '../../model/json';
import { withValueAt } from '../../model/path';
import { type Resource, groupKindOf, keyOf, toResource } from '../../model/resource';
import { parseDocuments } from '../../yaml/documents';
import { resourcesIn } from '../../yaml/manifests';
import { type Stage, stagedText } from './stage';

const PLAIN_FIELDS = new Set(['apiVersion', 'kind', 'metadata', 'resources', 'namespace']);

/** Kinds on which `namespace` sets that field and does nothing else. */
const SIMPLY_NAMESPACED = /^(?:ConfigMap|Secret)$|\.(?:toolkit\.fluxcd|argoproj)\.io$/;

/** Words that YAML 1.1 reads as booleans and Kustomize as text, and annotations that it acts on. */
const NEEDS_KUSTOMIZE = /(?:[:,[-]\s+|\[|^\s*)(?:y|n|yes|no|on|off)\s*(?:[:#,\]}]|$)|config\.kubernetes\.io\//im;

/**
 * The build of a kustomization that only gathers files, or undefined when it does more. Most in a large repo are
 * such, and Kustomize takes a process for each and time that grows with the square of their objects.
 */
export function buildPlain(stage: Stage): Resource[] | undefined {
  const resources = gather(stage, '0');
  return resources && new Set(resources.map(keyOf)).size === resources.length ? resources : undefined;
}

function gather(stage: Stage, id: string): Resource[] | undefined {
  const { value = {} } = stage.kustomizations.get(id) ?? {};
  if (Object.entries(value).some(([field, item]) => item !== undefined && !PLAIN_FIELDS.has(field))) return undefined;
  if (value.kind === 'Component' || !Array.isArray(value.resources)) return undefined;
  const parts = stringsIn(value.resources).map((entry) =>
    entry.startsWith('../') ? gather(stage, entry.slice(3)) : readObjects(stage, join(id, entry)),
  );
  if (!parts.every((part) => part !== undefined)) return undefined;
  const resources = parts.flat();
  const namespace = asString(value.namespace);
  if (!namespace) return resources;
  if (!resources.every((resource) => SIMPLY_NAMESPACED.test(groupKindOf(resource)))) return undefined;
  return resources.flatMap(
    ({ body, origin }) => toResource(withValueAt(body, ['metadata', 'namespace'], namespace), origin) ?? [],
  );
}

function readObjects(stage: Stage, path: string): Resource[] | undefined {
  const text = stagedText(stage, path);
  if (NEEDS_KUSTOMIZE.test(text)) return undefined;
  const documents = parseDocuments(text, stage.files.get(path)?.name ?? path);
  const objects = documents.map(({ value, origin, text }) => resourcesIn(value, origin, text));
  return objects.every((found) => found.length > 0 && found.every(({ name }) => name)) ? objects.flat() : undefined;
}
