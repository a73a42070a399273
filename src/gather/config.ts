import { dirname, join, relative, resolve } from 'node:path';
import { exists, readText, repositoryOf } from '../sources/files';
import { existingPathIn } from '../sources/tree';
import { CheckError } from '../util/errors';
import { locate } from '../util/location';
import { CONFIG_FILE, type Config, parseConfig } from '../verdict/config';

/** The nearest config file at or above `folder`, within its git checkout. */
export function findConfig(folder: string, top = repositoryOf(folder) ?? resolve(folder)): string | undefined {
  const file = join(folder, CONFIG_FILE);
  if (exists(file)) return relative('', existingPathIn({ root: top, label: top }, folder, CONFIG_FILE));
  return resolve(folder) === top ? undefined : findConfig(dirname(resolve(folder)), top);
}

/** Reads a config and resolves its paths. A pull request may have written it, so none may leave its repository. */
export function loadConfig(file: string): Config {
  const { config, origin } = parseConfig(readText(file), file);
  const root = repositoryOf(file) ?? resolve(dirname(file));
  const resolved = (key: 'registries' | 'objects'): string[] | undefined =>
    config[key]?.map(
      (path, index) =>
        relative('', existingPathIn({ root, label: root }, dirname(file), path, locate(origin, [key, index]))) || '.',
    );

  const local = Object.entries(config.mirrors ?? {}).find(([, to]) => !/^(?:https?|oci|ssh):\/\//.test(to));
  if (local)
    throw new CheckError(
      'a mirror here must be an http, https, oci or ssh address; use --mirror for a folder',
      locate(origin, ['mirrors', local[0]]),
    );
  return { ...config, registries: resolved('registries'), objects: resolved('objects') };
}
