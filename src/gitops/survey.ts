// The first pass over a repo: its manifests, kustomizations and charts as they are written.
import { basename, dirname, resolve } from 'node:path';
import { MAY_DECLARE } from '../declarations/kinds';
import type { Resource } from '../model/resource';
import { listFiles, readHead, readText, statOf, tooLarge } from '../sources/files';
import { isChartFolder } from '../sources/helm/chart-files';
import { RESOURCE_FIELDS, isKustomizationFile } from '../sources/kustomize/file';
import { nameIn } from '../sources/tree';
import { groupBy } from '../util/collections';
import { CheckError, badInputOnly } from '../util/errors';
import { stringsIn } from '../util/json';
import { LIMITS } from '../util/limits';
import { lazy } from '../util/memoize';
import { parseMap } from '../yaml/documents';
import { looksLikeManifest, parseManifests } from '../yaml/manifests';
import { type PluginDefinition, pluginsDefinedIn } from './argocd/plugins';
import type { Repo } from './repo';
import { textsIn } from './unresolved-inputs';

/** A file's name in a report, and its text. */
export interface NamedText {
  readonly name: string;
  readonly text: string;
}

/** A file of manifests as it is written. */
export interface ManifestFile {
  readonly path: string;
  /** Its name in a report. */
  readonly name: string;
  readonly text: string;
  readonly mayDeclare: boolean;
  readonly parsed: () => Resource[] | CheckError;
}

/** Somewhere that applying could start: a kustomization that no other includes, or files that none does. */
export interface Entry {
  readonly folder: string;
  readonly kustomization?: string;
  /** The files that it lists, however deep. */
  readonly files: readonly ManifestFile[];
}

export interface Survey {
  /** Every file that is audited, but for the insides of charts. */
  readonly paths: readonly string[];
  readonly files: readonly ManifestFile[];
  readonly kustomizations: readonly NamedText[];
  readonly entries: readonly Entry[];
  readonly plugins: readonly PluginDefinition[];
  /** The folders of the charts that are part of no other. */
  readonly charts: readonly string[];
}

interface Listing {
  readonly file: string;
  readonly isComponent: boolean;
  readonly included: readonly string[];
  /** Every path that it may name, patches and generators' files too. */
  readonly named: readonly string[];
}

/** A Flux Kustomization may be saved as kustomization.yaml too. */
const FLUX_OBJECT = /^apiVersion: *["']?kustomize\.toolkit/m;

const INSIDE_CHART = new Set(['templates', 'charts', 'crds', 'ci', 'tests', 'files']);

/** What the repo holds, before anything is built. */
export function survey({ tree, scope }: Repo, isExcluded: (name: string) => boolean): Survey {
  const enter = (folder: string): boolean => !(INSIDE_CHART.has(basename(folder)) && isChartFolder(dirname(folder)));
  const paths = listFiles(scope, enter, tree.root).filter((path) => !isExcluded(nameIn(tree, path)));
  const files = new Map<string, ManifestFile>();
  const listings = new Map<string, Listing>();
  const plugins: PluginDefinition[] = [];
  for (const path of paths) {
    if (isKustomizationFile(path) && !FLUX_OBJECT.test(readText(path))) listings.set(dirname(path), listingOf(path));
    else if (/\.(?:ya?ml|json)$/i.test(path)) {
      const isTooLarge = statOf(path).size > LIMITS.fileBytes;
      const text = isTooLarge ? readHead(path) : readText(path);
      plugins.push(...pluginsDefinedIn(text));
      if (looksLikeManifest(text)) files.set(path, manifestFile(path, nameIn(tree, path), text, isTooLarge));
    }
  }
  const charts = paths.filter((path) => basename(path) === 'Chart.yaml').map(dirname);
  const kustomizations = [...listings.values()].map(({ file }) => ({ name: nameIn(tree, file), text: readText(file) }));
  plugins.push(...kustomizations.flatMap(({ text }) => pluginsDefinedIn(text)));
  return { paths, files: [...files.values()], kustomizations, entries: entriesOf(files, listings), plugins, charts };
}

/** Of a file that is too large, `text` is only the start. */
function manifestFile(path: string, name: string, text: string, isTooLarge: boolean): ManifestFile {
  const parsed = lazy(() => {
    if (isTooLarge) return tooLarge(name);
    try {
      return parseManifests(text, name);
    } catch (error) {
      return badInputOnly(error);
    }
  });
  return { path, name, text, mayDeclare: MAY_DECLARE.test(text), parsed };
}

export function writtenObjects(files: readonly ManifestFile[]): Resource[] {
  return files.flatMap(({ parsed }) => {
    const objects = parsed();
    return objects instanceof CheckError ? [] : objects;
  });
}

function listingOf(file: string): Listing {
  try {
    const { value } = parseMap(readText(file), file);
    const included = RESOURCE_FIELDS.flatMap((field) => stringsIn(value[field])).map((entry) =>
      resolve(dirname(file), entry),
    );
    return {
      file,
      included,
      isComponent: value.kind === 'Component',
      named: textsIn(value).map((text) => resolve(dirname(file), text.replace(/^.*=/, ''))),
    };
  } catch (error) {
    // Building it reports the fault.
    badInputOnly(error);
    return { file, included: [], isComponent: false, named: [] };
  }
}

function entriesOf(files: ReadonlyMap<string, ManifestFile>, listings: ReadonlyMap<string, Listing>): Entry[] {
  const included = new Set([...listings.values()].flatMap((listing) => listing.included));
  const named = new Set([...listings.values()].flatMap((listing) => listing.named));
  const filesBelow = (folder: string): ManifestFile[] => {
    const paths = new Set([folder]);
    for (const path of paths) for (const each of listings.get(path)?.included ?? []) paths.add(each);
    return [...paths].flatMap((path) => files.get(path) ?? []);
  };
  const tops = [...listings].filter(([folder, { isComponent }]) => !included.has(folder) && !isComponent);
  const loose = groupBy(
    [...files.values()].filter(({ path }) => !named.has(path)),
    ({ path }) => dirname(path),
  );
  return [
    ...tops.map(([folder, { file }]) => ({ folder, kustomization: file, files: filesBelow(folder) })),
    ...[...loose].map(([folder, members]) => ({ folder, files: members })),
  ];
}
