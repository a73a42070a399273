import { relative } from 'node:path';
import picomatch from 'picomatch';
import { textOf } from '../../declarations/fields';
import type { Resource } from '../../model/resource';
import { listFiles, readText } from '../../sources/files';
import { type Place, nameIn } from '../../sources/tree';
import { NotGiven } from '../../util/errors';
import type { JsonObject } from '../../util/json';
import { objectsInFile } from './directory-file';

/** Argo CD enters `node_modules` like any folder, and prunes whatever a plugin leaves out. */
const PASSED_OVER = new Set(['.git']);

/** The manifests of a directory source. */
export function readDirectory({ tree, path }: Place, { recurse, include, exclude }: JsonObject): Resource[] {
  const isIncluded = matcherOf(textOf(include) ?? '*');
  const isExcluded = matcherOf(textOf(exclude) ?? '/');
  return listFiles(path, () => recurse === true, tree.root, PASSED_OVER)
    .filter((file) => /\.(?:ya?ml|json|jsonnet)$/.test(file))
    .filter((file) => isIncluded(relative(path, file)) && !isExcluded(relative(path, file)))
    .flatMap((file) => {
      if (file.endsWith('.jsonnet')) throw new NotGiven('Jsonnet is not evaluated', { file: nameIn(tree, file) });
      return objectsInFile(readText(file), nameIn(tree, file));
    });
}

/** In these patterns `*` matches `/` too, so both sides get a character in its place that is nothing special. */
function matcherOf(pattern: string): (path: string) => boolean {
  const flat = (text: string): string => text.replaceAll('/', '\u2215');
  const matches = picomatch(flat(pattern).replace(/\{([^,{}]*)\}/g, '$1'), { dot: true });
  return (path) => matches(flat(path));
}
