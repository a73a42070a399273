import { basename, dirname, join, relative } from 'node:path';
import picomatch from 'picomatch';
import { textOf } from '../../declarations/fields';
import { exists, isFolder, listFiles, readText } from '../../sources/files';
import { type Place, nameIn, pathIn } from '../../sources/tree';
import { compareText, unique } from '../../util/collections';
import { type JsonObject, isObject, objectsIn } from '../../util/json';
import { parseYaml } from '../../yaml/parse';
import { type Repo, fetchRoot, localRoot } from '../repo';
import { flattened } from './template';

/** The parameters of a git generator: one set for each folder, or for each entry of each file. */
export async function gitParameters(generator: JsonObject, repo: Repo, isGo: boolean): Promise<JsonObject[]> {
  const source = { url: textOf(generator.repoURL) ?? '', revision: textOf(generator.revision) ?? 'HEAD' };
  const isFiles = objectsIn(generator.directories).length === 0;
  const entries = objectsIn(isFiles ? generator.files : generator.directories);
  const patterns = (exclude: boolean): string[] =>
    entries.filter((entry) => (entry.exclude === true) === exclude).flatMap(({ path }) => textOf(path) ?? []);
  const bases = patterns(false).map((pattern) => picomatch.scan(pattern).base);
  const root = bases.map((base) => localRoot(repo, source, base)).find(Boolean) ?? (await fetchRoot(repo, source));

  // Unless its new globbing is on, Argo CD lets git match files, and there `*` crosses folders.
  // For folders not even `**` does.
  const options = { dot: isFiles, bash: isFiles, noglobstar: !isFiles };
  const [isIncluded, isExcluded] = [picomatch(patterns(false), options), picomatch(patterns(true), options)];
  const paths = unique(bases.flatMap((base) => pathsBelow(root, base, isFiles)))
    .filter((path) => isIncluded(path) && !isExcluded(path))
    .sort(compareText);

  const prefix = textOf(generator.pathParamPrefix);
  const about = (folder: string, file?: string): JsonObject => pathParameters(folder, file, prefix, isGo);
  if (!isFiles) return paths.map((path) => about(path));
  return paths.flatMap((path) => {
    const file = join(root.path, path);
    const content = parseYaml(readText(file), nameIn(root.tree, file)) ?? {};
    const sets = isObject(content) ? [content] : objectsIn(content);
    return sets.map((set) => ({ ...(isGo ? set : flattened(set)), ...about(dirname(path), basename(path)) }));
  });
}

function pathsBelow({ tree, path: root }: Place, base: string, isFiles: boolean): string[] {
  const start = pathIn(tree, root, base);
  if (!isFolder(start)) return isFiles && exists(start) ? [relative(root, start)] : [];
  const folders = [start];
  const files = listFiles(start, (folder) => folders.push(folder) > 0, tree.root);
  return (isFiles ? files : folders).map((path) => relative(root, path)).filter(Boolean);
}

function pathParameters(
  folder: string,
  file: string | undefined,
  prefix: string | undefined,
  isGo: boolean,
): JsonObject {
  const segments = folder.split('/');
  const names = {
    basename: basename(folder),
    basenameNormalized: normalized(basename(folder)),
    ...(file !== undefined && { filename: file, filenameNormalized: normalized(file) }),
  };
  if (isGo) {
    const path = { path: folder, segments, ...names };
    return prefix ? { [prefix]: { path } } : { path };
  }
  const key = prefix ? `${prefix}.path` : 'path';
  return {
    [key]: folder,
    ...flattened({ [key]: names }),
    ...Object.fromEntries(segments.map((step, index) => [`${key}[${index}]`, step])),
  };
}

/** As a DNS name. */
export function normalized(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^-a-z\d.]/g, '-')
    .slice(0, 253)
    .replace(/^[-.]+|[-.]+$/g, '');
}
