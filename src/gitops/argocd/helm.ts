import { relative } from 'node:path';
import picomatch from 'picomatch';
import { expandEnvironment } from '../../declarations/argocd/environment';
import { helmOptions, helmSettings, inlineValues, splitValueFile } from '../../declarations/argocd/helm';
import type { HelmParameter } from '../../declarations/argocd/plugin';
import type { ArgoSource } from '../../declarations/argocd/source';
import { locationIn } from '../../declarations/fields';
import type { ValuesInput } from '../../model/values';
import { exists, isFolder, listFiles, readBytes, readText } from '../../sources/files';
import { scratchFile } from '../../sources/scratch';
import { type Place, pathIn } from '../../sources/tree';
import { uniqueBy } from '../../util/collections';
import { CheckError } from '../../util/errors';
import { once } from '../../util/memoize';
import type { Folder } from '../artifact';
import { asInputs, readValuesFile } from '../values-files';
import type { SourceContext } from './source';

/** Where a source's files are: its own folder, or with `$name/` the top of another source. */
export interface FileFinder extends SourceContext {
  readonly folder: Folder | undefined;
  /** Leaves out the files that would have to be fetched. */
  readonly localOnly?: boolean;
}

/** The values in Argo CD's order: files, then inline values, then parameters. */
export async function helmValues(source: ArgoSource, finder: FileFinder): Promise<ValuesInput[]> {
  const settings = helmSettings(source, finder.app);
  const { valueFiles, parameters } = settings;
  const mayBeMissing = helmOptions(source).ignoreMissingValueFiles;
  const found = await Promise.all(valueFiles.map((written) => findFiles(written, source, finder, mayBeMissing)));
  // Each file counts once: where it is named, or else where a pattern first matches it.
  const named = new Set(found.flat().flatMap(({ path, isMatch }) => (isMatch ? [] : path)));
  const files = found.flat().filter(({ path, isMatch }) => !isMatch || !named.has(path));
  const layers = [...uniqueBy(files, ({ path }) => path).flatMap(readValuesFile), ...inlineValues(settings)];
  const flags = await Promise.all(parameters.map((parameter) => flagOf(parameter, source, finder)));
  return [...asInputs(layers), ...flags.flat()];
}

/** The text of each values file that is there. */
export async function valueFileTexts(source: ArgoSource, finder: FileFinder): Promise<string[]> {
  const { valueFiles } = helmSettings(source, finder.app);
  const found = await Promise.all(valueFiles.map((written) => findFiles(written, source, finder, true)));
  return found.flat().map(({ path }) => readText(path));
}

async function flagOf(
  { flag, name, value, origin }: HelmParameter,
  source: ArgoSource,
  finder: FileFinder,
): Promise<ValuesInput[]> {
  const input = (text: string): ValuesInput => ({
    kind: 'flag',
    flag,
    expression: `${name}=${text}`,
    get location() {
      return locationIn(origin);
    },
  });
  if (flag !== 'set-file') {
    // The plugin's parameters reach it as they are written.
    const text = source.value.plugin ? value : expandEnvironment(value, finder.app, source.value);
    return [input(/^\{.*\}$/s.test(text) ? text : text.replace(/(?<!\\),/g, '\\,'))];
  }
  // Helm would take the rest of such a name for another file to read.
  if (/[=,]/.test(name)) throw new CheckError(`${name} is not the name of a value`, locationIn(origin));
  return (await findFiles(value, source, finder, false)).map(({ path }) => input(copyOf(path)));
}

const copies = new Map<string, string>();

/** Equal content gets the same path, so that two revisions can be compared by their flags. */
function copyOf(path: string): string {
  const content = readBytes(path);
  return once(copies, content.toString('base64'), () => scratchFile('parameter', content));
}

interface FoundFile extends Place {
  /** A pattern found it. */
  readonly isMatch?: boolean;
}

async function findFiles(
  written: string,
  source: ArgoSource,
  finder: FileFinder,
  mayBeMissing: boolean,
): Promise<FoundFile[]> {
  if (/^https?:\/\//.test(written)) return finder.localOnly ? [] : [await finder.sources.file(written)];
  if (written.includes('://'))
    throw new CheckError(`the values file ${written} needs a Helm plugin, and none is run`, locationIn(source.origin));
  const { ref, path: rest } = splitValueFile(written);
  const open = ref === undefined ? undefined : finder.refs?.get(ref);
  if (ref && !open && !ref.startsWith('ARGOCD_'))
    throw new CheckError(`no source has the ref ${ref}`, locationIn(source.origin));

  const path = expandEnvironment(open ? rest : written, finder.app, source.value);
  const folder = open ? await open(path, !finder.localOnly) : finder.folder;
  if (!folder) return [];
  const start = open || path.startsWith('/') ? folder.root : folder.path;
  const found = matchingFiles({ tree: folder.tree, path: start }, path.replace(/^\/+/, ''));
  if (found.length === 0 && !mayBeMissing)
    throw new CheckError(`the file ${written} does not exist`, locationIn(source.origin));
  return found;
}

function matchingFiles({ tree, path: start }: Place, pattern: string): FoundFile[] {
  const exact = pathIn(tree, start, pattern);
  if (exists(exact)) return [{ tree, path: exact }];
  const { base, glob, isGlob } = picomatch.scan(pattern);
  const folder = pathIn(tree, start, base);
  if (!isGlob || !isFolder(folder)) return [];
  const matches = picomatch(glob, { dot: true });
  return listFiles(folder, undefined, tree.root)
    .filter((file) => matches(relative(folder, file)))
    .map((path) => ({ tree, path, isMatch: true }));
}
