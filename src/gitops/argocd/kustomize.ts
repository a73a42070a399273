import { join } from 'node:path';
import { type AppIdentity, expandEnvironment } from '../../declarations/argocd/environment';
import type { ArgoSource } from '../../declarations/argocd/source';
import { textOf } from '../../declarations/fields';
import type { Sources } from '../../sources/cache';
import { isFolder } from '../../sources/files';
import { type Place, nameIn } from '../../sources/tree';
import { CheckError } from '../../util/errors';
import { type Json, type JsonObject, asObject, objectsIn, stringsIn } from '../../util/json';
import { originBelow } from '../../util/location';
import { type Staged, stageFolder, withFields } from '../kustomize';

/** Stages a Kustomize source with what Argo CD sets through `kustomize edit`, where it expands its build environment. */
export function stageSource(
  { value, origin }: ArgoSource,
  folder: Place,
  { sources, app }: { sources: Sources; app: AppIdentity },
): Promise<Staged> {
  const options = asObject(value.kustomize);
  const { namePrefix, nameSuffix, namespace, patches, ignoreMissingComponents } = options;
  const expand = (text: string): string => expandEnvironment(text, app, value);
  const expanded = (map: Json | undefined): JsonObject =>
    Object.fromEntries(Object.entries(asObject(map)).map(([key, item]) => [key, expand(textOf(item) ?? '')]));
  const commonAnnotations =
    options.commonAnnotationsEnvsubst === true ? expanded(options.commonAnnotations) : options.commonAnnotations;
  const fields = {
    ...{ namePrefix, nameSuffix, namespace, commonAnnotations, patches },
    ...labelsOf({ ...options, commonLabels: options.commonLabels && expanded(options.commonLabels) }),
    images: stringsIn(options.images).map(expand).map(imageOf),
    replicas: objectsIn(options.replicas).map(({ name, count }) => ({ name, count: Number(count) })),
    components: stringsIn(options.components).filter(
      (path) => ignoreMissingComponents !== true || isFolder(join(folder.path, path)),
    ),
  };
  return stageFolder(folder, sources, (found) => {
    if (!found)
      throw new CheckError('the folder has no kustomization.yaml', { file: nameIn(folder.tree, folder.path) });
    return withFields(found, fields, originBelow(origin, ['kustomize']));
  });
}

function labelsOf({ commonLabels, labelWithoutSelector, labelIncludeTemplates }: JsonObject): JsonObject {
  if (!commonLabels || labelWithoutSelector !== true) return { commonLabels };
  return { labels: [{ pairs: commonLabels, includeTemplates: labelIncludeTemplates === true }] };
}

/** `[old=]name[:tag][@digest]`. */
function imageOf(written: string): JsonObject {
  const [, old, name, newTag, digest] = /^(?:([^=]+)=)?(.*?)(?::([^:/@]+))?(?:@(.+))?$/.exec(written) ?? [];
  return { name: old ?? name, newName: old && name, newTag, digest };
}
