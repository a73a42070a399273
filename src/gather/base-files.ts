// The files that set up a check, as the base of a change has them. The change may have edited any of them.
import { basename, dirname, join, relative, resolve } from 'node:path';
import { exists, readText, realPathOf } from '../sources/files';
import { exportRevision, git } from '../sources/git';
import { pathIn } from '../sources/tree';
import { CheckError, expectedOnly } from '../util/errors';
import { CONFIG_FILE, type Config, parseConfig } from '../verdict/config';
import { findConfig, loadConfig } from './config';

export interface Base {
  readonly checkout: string;
  readonly ref: string;
}

/**
 * The version of a file or folder that the change had no hand in: the base's copy, or itself if git does not track it.
 * There is none of what the change adds.
 */
export async function beforeChange(base: Base, path: string): Promise<string | undefined> {
  const name = nameIn(base, path);
  if (name.startsWith('../')) return path;
  const isBelow = (file: string): boolean => name === '' || file === name || file.startsWith(`${name}/`);
  const copy = join(await exportRevision(base.checkout, base.ref, (files) => files.filter(isBelow)), name);
  if (exists(copy)) return copy;
  const tracked = await git(`could not look for ${path}`, base.checkout, ['ls-files', '--', name]);
  return tracked.length === 0 && exists(path) ? path : undefined;
}

/** The config that `--config` names, or else the one nearest to `folder`. Its paths lead into the working tree. */
export async function configBeforeChange(base: Base, folder: string, named?: string): Promise<Config> {
  if (named !== undefined) {
    const copy = await beforeChange(base, named);
    if (copy === named) return loadConfig(named);
    return copy ? readCopy(base, copy, nameIn(base, named)) : {};
  }
  const root = await exportRevision(base.checkout, base.ref, (files) =>
    files.filter((file) => basename(file) === CONFIG_FILE),
  );
  const copy = findConfig(join(root, relative(base.checkout, realPathOf(folder))), root);
  return copy ? readCopy(base, copy, relative(root, resolve(copy))) : {};
}

/** A config that is broken in the base leaves the defaults, or no change could mend it. */
function readCopy({ checkout }: Base, copy: string, name: string): Config {
  const config = parsed(readText(copy), name);
  if (config instanceof CheckError) return {};
  const inWorkingTree = (path: string): string =>
    relative('', pathIn({ root: checkout, label: '.' }, join(checkout, dirname(name)), path)) || '.';
  return { ...config, registries: config.registries?.map(inWorkingTree), objects: config.objects?.map(inWorkingTree) };
}

function parsed(text: string, file: string): Config | CheckError {
  try {
    return parseConfig(text, file).config;
  } catch (error) {
    return expectedOnly(error);
  }
}

function nameIn({ checkout }: Base, path: string): string {
  const folder = dirname(resolve(path));
  return relative(checkout, join(exists(folder) ? realPathOf(folder) : folder, basename(resolve(path))));
}
