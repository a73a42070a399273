import { readdirSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { CheckError } from '../util/errors';
import type { Location } from '../util/location';
import { didYouMean } from '../util/suggest';
import { exists, isFolder, isInside } from './files';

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

/** A file or folder is named, and its tree does not have it. */
export class PathMissing extends CheckError {}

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
  if (!exists(path)) throw new PathMissing(`${reference} does not exist${nearMissOf(path)}`, location);
  if (path !== tree.root && holdsNoFile(path))
    throw new PathMissing(`${reference} holds no file, so git does not have it`, location);
  return path;
}

function holdsNoFile(path: string): boolean {
  return isFolder(path) && readdirSync(path).every((name) => holdsNoFile(join(path, name)));
}

/** For the first step of a path that leads nowhere. */
function nearMissOf(path: string): string {
  const folder = dirname(path);
  if (!exists(folder)) return nearMissOf(folder);
  return isFolder(folder) ? didYouMean(basename(path), readdirSync(folder)) : '';
}
