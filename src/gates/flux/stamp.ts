// Flux runs a Job again only when its template changes, and the stamp is what changes it: a generated ConfigMap of the
// app's files, with their hash in its name. A file that the stamp lacks could change unchecked.
import { basename, join, relative } from 'node:path';
import { readHelmRelease } from '../../declarations/flux/helm-release';
import { type Reference, describeReference } from '../../declarations/flux/references';
import { HELM_RELEASE } from '../../declarations/kinds';
import type { NotChecked } from '../../model/finding';
import { type Resource, groupKindOf } from '../../model/resource';
import { listOf } from '../../model/words';
import { exists, isFolder, isInside, listFiles, readBytes, readText } from '../../sources/files';
import { kustomizationFile } from '../../sources/kustomize/file';
import { unique } from '../../util/collections';
import { asObject, objectsIn, stringsIn } from '../../util/json';
import { parseMap } from '../../yaml/documents';

export interface Stamp {
  /** Where the ConfigMap is mounted. */
  readonly mount: string;
  /** The top of the source. */
  readonly root: string;
  /** The folders of the Kustomizations that the app waits for. The gate's own is among them. */
  readonly awaited: readonly string[];
}

/** The files of the app's own source by whose change Flux upgrades a release: a chart's version, and its `valuesFiles`. */
export function chartFilesOf(objects: readonly Resource[], source: Reference, root: string): string[] {
  return objects
    .filter((object) => groupKindOf(object) === HELM_RELEASE)
    .flatMap((release) => readHelmRelease(release).chart ?? [])
    .filter(({ sourceRef }) => describeReference(sourceRef) === describeReference(source))
    .flatMap(({ chart, valuesFiles }) => [chart.endsWith('.tgz') ? chart : join(chart, 'Chart.yaml'), ...valuesFiles])
    .filter((file) => isInside(root, join(root, file)));
}

/** `files` are those that the app is built from, and count from the top of the source. */
export function gapsInStamp({ mount, root, awaited }: Stamp, files: readonly string[]): NotChecked[] {
  // The kubelet keeps the files in a hidden folder, and links to each from the top.
  const entries = listFiles(mount, () => false);
  // A remote resource is no file here, and a folder stands for a kustomization that Flux generates.
  const needed = unique(files.map((file) => join(root, file)))
    .filter((path) => exists(path))
    .map((path) => (isFolder(path) ? join(path, 'kustomization.yaml') : path));
  const keys = entries.map((entry) => basename(entry));
  const stamped =
    awaited.map((folder) => filesOfGenerator(folder, root, keys)).find(Boolean) ?? byContent(entries, needed);

  const missing = needed.filter((path) => !stamped.includes(path)).map((path) => relative(root, path));
  if (missing.length === 0) return [];
  const why = "it is not in the hash of the gate's configMapGenerator, so a change there would not run the gate again";
  return [{ what: `later changes to ${listOf(missing, 10)}`, why }];
}

/**
 * The files in the hash of the folder's generator that has just these keys. Their content would not tell: two files can
 * be alike, and Flux substitutes variables in the ConfigMap after it is named.
 */
function filesOfGenerator(folder: string, root: string, keys: readonly string[]): string[] | undefined {
  const file = kustomizationFile(folder);
  if (!file) return undefined;
  const { configMapGenerator, generatorOptions } = parseMap(readText(file), relative(root, file)).value;
  for (const { files, options } of objectsIn(configMapGenerator)) {
    const paths = new Map(stringsIn(files).map(keyAndPathOf));
    if (paths.size !== keys.length || !keys.every((key) => paths.has(key))) continue;
    const isHashed = [generatorOptions, options].every((given) => asObject(given).disableNameSuffixHash !== true);
    return isHashed ? [...paths.values()].map((path) => join(folder, path)) : [];
  }
  return undefined;
}

/** A generator's file is `key=path`, or a path whose last part is the key. */
function keyAndPathOf(entry: string): [string, string] {
  const at = entry.indexOf('=');
  return [at < 0 ? basename(entry) : entry.slice(0, at), entry.slice(at + 1)];
}

/** For a stamp that is made elsewhere: each entry stands for one file with its content, by choice one of its name. */
function byContent(entries: readonly string[], needed: readonly string[]): string[] {
  const open = new Map(needed.filter((path) => exists(path)).map((path) => [path, readBytes(path)]));
  return entries.flatMap((entry) => {
    const content = readBytes(entry);
    const alike = [...open].flatMap(([path, bytes]) => (bytes.equals(content) ? [path] : []));
    const path = alike.find((one) => basename(one) === basename(entry)) ?? alike[0];
    return path !== undefined && open.delete(path) ? [path] : [];
  });
}
