import { dirname, join, relative } from 'node:path';
import type { FluxBehaviour } from '../../declarations/behaviour';
import { originAt } from '../../declarations/fields';
import { readKustomization } from '../../declarations/flux/kustomization';
import type { Reconciled } from '../../declarations/flux/reconciled';
import type { WrittenReference } from '../../declarations/flux/references';
import type { ApiResource } from '../../model/cluster';
import type { NotChecked } from '../../model/finding';
import type { Refusal } from '../../model/refusal';
import { type Resource, withBody } from '../../model/resource';
import type { Written } from '../../model/written';
import type { Sources } from '../../sources/cache';
import { isFolder, listFiles } from '../../sources/files';
import { buildStage } from '../../sources/kustomize';
import { kustomizationFile } from '../../sources/kustomize/file';
import { nameIn } from '../../sources/tree';
import { asObject } from '../../util/json';
import { originBelow } from '../../util/location';
import { withValueAt } from '../../util/path';
import type { Folder } from '../artifact';
import { type Staged, filesOf, stageFolder, withFields } from '../kustomize';
import type { Lookup } from './lookup';
import { ignoredFiles, invalidVariableNames, objectsWithoutNamespace, unsetVariables } from './refusals';
import { ignoredIn } from './source-ignore';
import { optsOut, readPostBuild, substitute } from './substitute';

export interface BuildContext {
  readonly sources: Sources;
  readonly flux: FluxBehaviour;
  /** The source's `spec.ignore`. */
  readonly ignore?: string;
  readonly lookup: Lookup;
  /** What the cluster serves, where that is known. */
  readonly apis?: readonly ApiResource[];
}

export interface Built {
  readonly resources: readonly Resource[];
  /** The names of the files that were read. */
  readonly files: readonly string[];
  readonly missing: readonly NotChecked[];
  readonly refusals: readonly Refusal[];
  /** The entries of `substituteFrom` whose object is needed, and was not found. */
  readonly absent: readonly WrittenReference[];
}

/** What a Kustomization applies. `folder` is its `path` in its source. `unresolvedIn` tells what is unknown in each object. */
export async function renderKustomization(
  kustomization: Resource,
  folder: Folder,
  context: BuildContext,
): Promise<Built> {
  return buildFluxKustomization(
    kustomization,
    folder,
    await stageFluxKustomization(kustomization, folder, context),
    context,
  );
}

export function stageFluxKustomization(
  kustomization: Resource,
  folder: Folder,
  context: BuildContext,
): Promise<Staged> {
  const { edits, components, ignoreMissingComponents } = readKustomization(kustomization);
  const wanted = components.filter((component) => !ignoreMissingComponents || isFolder(join(folder.path, component)));
  const fields = { ...edits, components: wanted };
  const settings = originBelow(originAt(kustomization, ['spec', 'patches']), ['spec']);
  return stageFolder(folder, context.sources, (found) =>
    withFields(found ?? generated(folder, context), fields, settings, context.flux.mergesImages),
  );
}

export async function buildFluxKustomization(
  kustomization: Resource,
  folder: Folder,
  { stage, missing }: Staged,
  context: BuildContext,
): Promise<Built> {
  const owner = readKustomization(kustomization);
  const written = (await buildStage(stage)).map((resource) => withMetadata(resource, owner));
  const postBuild = await readPostBuild(kustomization, ownObjectsFirst(written, context.lookup));
  const substituted = substitute(written, postBuild);
  const resources = substituted.map(({ resource }) => resource);
  const refusals = [
    ...ignoredFiles(kustomization, stage, folder, ignoredIn(folder, context.ignore)),
    ...(written.every(optsOut) ? [] : invalidVariableNames(kustomization, postBuild)),
    ...substituted.flatMap((each, index) =>
      unsetVariables(written[index] ?? each.resource, each, postBuild, context.flux),
    ),
    ...objectsWithoutNamespace(resources, context.apis),
  ];
  return {
    resources,
    files: filesOf(stage),
    missing,
    refusals,
    absent: postBuild.missing.filter(({ optional }) => !optional),
  };
}

/** A Kustomization may apply the very ConfigMap that holds its variables, which the cluster then has from before. */
function ownObjectsFirst(objects: readonly Resource[], lookup: Lookup): Lookup {
  if (lookup.isComplete) return lookup;
  return (wanted) =>
    objects.find(
      ({ kind, namespace, name }) => kind === wanted.kind && namespace === wanted.namespace && name === wanted.name,
    ) ?? lookup(wanted);
}

/** Without a kustomization.yaml, Flux lists every YAML file below the path, and each folder that has one. */
function generated(folder: Folder, { ignore }: BuildContext): Written {
  const isIgnored = ignoredIn(folder, ignore);
  const nested: string[] = [];
  const enter = (path: string): boolean => {
    const file = kustomizationFile(path);
    if (file) nested.push(file);
    return !file;
  };
  const files = listFiles(folder.path, enter, folder.tree.root).filter((file) => /\.ya?ml$/.test(file));
  const paths = [
    ...files.filter((file) => !isIgnored(file)),
    ...nested.filter((file) => !isIgnored(file)).map(dirname),
  ];
  const resources = paths.sort().map((path) => `./${relative(folder.path, path)}`);
  return { value: { resources }, origin: { file: nameIn(folder.tree, folder.path) } };
}

/** Adds `commonMetadata` and the owner's labels to the object itself, not to its templates or selectors. */
export function withMetadata(resource: Resource, { commonMetadata: common, ownerLabels }: Reconciled): Resource {
  const { labels, annotations } = asObject(resource.body.metadata);
  const body = withValueAt(resource.body, ['metadata', 'labels'], {
    ...asObject(labels),
    ...asObject(common.labels),
    ...ownerLabels,
  });
  if (!common.annotations) return withBody(resource, body);
  const added = { ...asObject(annotations), ...asObject(common.annotations) };
  return withBody(resource, withValueAt(body, ['metadata', 'annotations'], added));
}
