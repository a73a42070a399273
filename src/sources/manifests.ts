import type { Resource } from '../model/resource';
import { CheckError } from '../util/errors';
import { isObject } from '../util/json';
import { locate } from '../util/location';
import { parseDocuments } from '../yaml/documents';
import { looksLikeManifest, parseManifests, resourcesIn } from '../yaml/manifests';
import { displayName, isFolder, listFiles, readText } from './files';
import { isChartFolder } from './helm/chart-files';

const MANIFEST_FILE = /\.(?:ya?ml|json)$/i;

/** The objects in a file, in stdin, or in the YAML and JSON files below a folder. Charts in the folder are passed over. */
export function readManifests(path: string): Resource[] {
  if (!isFolder(path)) return manifestsOfFile(path);
  const files = listFiles(path, (folder) => !isChartFolder(folder)).filter((file) => MANIFEST_FILE.test(file));
  const found = files.flatMap((file) => {
    const text = readText(file);
    return looksLikeManifest(text) ? parseManifests(text, file) : [];
  });
  return found.filter(({ apiVersion }) => !apiVersion.startsWith('kustomize.config.k8s.io/'));
}

/** A file that is named on its own is meant as manifests, so anything else in it is a mistake. */
function manifestsOfFile(path: string): Resource[] {
  const file = displayName(path);
  return parseDocuments(readText(path), file).flatMap(({ value, origin, text }) => {
    if (isObject(value) && typeof value.kind === 'string' && typeof value.apiVersion === 'string')
      return resourcesIn(value, origin, text);
    throw new CheckError('not a Kubernetes manifest: it needs apiVersion and kind', locate(origin));
  });
}
