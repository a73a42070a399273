import { isAbsolute, join, relative, resolve } from 'node:path';
import { CheckError } from '../util/errors';
import type { Location } from '../util/location';
import { exists, isInside } from './files';

/** A folder whose content others wrote, and which nothing in it may lead out of. */
export interface Tree {
  readonly root: string;
  /** What stands for `root` in a report. */
  readonly label: string;
  /** For files that were copied here: their names where they came from. */
  readonly names?: ReadonlyMap<string, string>;
}

/** A file or folder, and the tree that holds it. */
export interface Place {
  readonly tree: Tree;
  readonly path: string;
}

/** The name of one of a tree's files in a report. */
export function nameIn({ root, label, names }: Tree, path: string): string {
  const name = names?.get(path) ?? join(label, relative(root, path));
  return isAbsolute(name) ? name : relative('', name) || '.';
}

/** Where `reference`, written in `folder`, leads. The file need not exist. */
export function pathIn(tree: Tree, folder: string, reference: string, location?: Location): string {
  const path = resolve(folder, reference);
  if (isAbsolute(relative(tree.root, path)) || !isInside(tree.root, path)) {
    throw new CheckError(`${reference} leads outside the repository, so it is not read`, location);
  }
  return path;
}

export function existingPathIn(tree: Tree, folder: string, reference: string, location?: Location): string {
  const path = pathIn(tree, folder, reference, location);
  if (!exists(path)) throw new CheckError(`${reference} does not exist`, location);
  return path;
}
