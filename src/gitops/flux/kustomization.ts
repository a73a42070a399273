import { dirname, join, relative } from 'node:path';
import { originAt } from '../../declarations/fields';
import { readKustomization } from '../../declarations/flux/kustomization';
import type { Reconciled } from '../../declarations/flux/reconciled';
import type { NotChecked } from '../../model/finding';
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
import { ignoredIn } from './ignore';
import type { Lookup } from './lookup';
import { readPostBuild, substitute } from './substitute';

export interface BuildContext {
  readonly sources: Sources;
  /** The source's `spec.ignore`. */
  readonly ignore?: string;
}

export interface Built {
  readonly resources: readonly Resource[];
  /** The names of the files that were read. */
  readonly files: readonly string[];
  readonly missing: readonly NotChecked[];
}

/** What a Kustomization applies. `folder` is its `path` in its source. `unresolvedIn` tells what is unknown in each object. */
export async function renderKustomization(
  kustomization: Resource,
  folder: Folder,
  context: BuildContext & { readonly lookup: Lookup },
): Promise<Built> {
  const built = await buildFluxKustomization(
    kustomization,
    await stageFluxKustomization(kustomization, folder, context),
  );
  return { ...built, resources: substitute(built.resources, await readPostBuild(kustomization, context.lookup)) };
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
    withFields(found ?? generated(folder, context), fields, settings),
  );
}

/** The objects before variables are substituted. */
export async function buildFluxKustomization(kustomization: Resource, { stage, missing }: Staged): Promise<Built> {
  const owner = readKustomization(kustomization);
  const resources = (await buildStage(stage)).map((resource) => withMetadata(resource, owner));
  return { resources, files: filesOf(stage), missing };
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
