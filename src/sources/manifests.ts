import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Resource } from '../model/resource';
import { compareText } from '../util/collections';
import { CheckError } from '../util/errors';
import { type Json, asArray, asObject } from '../util/json';
import { type Origin, locate, originBelow } from '../util/location';
import { didYouMean } from '../util/suggest';
import { parseDocuments } from '../yaml/documents';
import { resourcesIn } from '../yaml/manifests';
import {
  NEVER_ENTERED,
  displayName,
  exists,
  isFolder,
  isInside,
  onFile,
  readText,
  realPathOf,
  repositoryOf,
} from './files';
import { isChartFolder } from './helm/chart-files';
import { isKustomizationFile } from './kustomize/file';

const MANIFEST_FILE = /\.(?:ya?ml|json)$/i;

/** The objects in a file, in stdin, or in the YAML and JSON files below a folder. Charts in the folder are passed over. */
export function readManifests(path: string): Resource[] {
  return isFolder(path) ? filesBelow(path).flatMap(manifestsAmongOthers) : manifestsOfFile(path);
}

/** A file that is named on its own is meant as manifests, so anything else in it is a mistake. */
function manifestsOfFile(path: string): Resource[] {
  return parseDocuments(readText(path), displayName(path)).flatMap(({ value, origin, text }) =>
    manifestsIn(value, origin, text),
  );
}

/** The objects in one of a folder's files, which may be something else. A document that is nearly a manifest is an error. */
export function manifestsAmongOthers(file: string): Resource[] {
  const text = MANIFEST_FILE.test(file) ? readText(file) : '';
  if (!isMeantAsManifest([...text.matchAll(/(?:^|[{,])\s*["']?(\w+)["']?\s*:/gm)].map(([, key = '']) => key)))
    return [];
  return parseDocuments(text, file)
    .flatMap(({ value, origin, text }) =>
      isMeantAsManifest(Object.keys(asObject(value))) ? manifestsIn(value, origin, text) : [],
    )
    .filter(({ apiVersion }) => !apiVersion.startsWith('kustomize.config.k8s.io/'));
}

/** It has two of the three fields that every manifest has, in any case. */
function isMeantAsManifest(keys: readonly string[]): boolean {
  const written = new Set(keys.map((key) => key.toLowerCase()));
  return ['apiversion', 'kind', 'metadata'].filter((key) => written.has(key)).length >= 2;
}

function manifestsIn(value: Json, origin: Origin, text?: string): Resource[] {
  const body = asObject(value);
  const lacking = ['apiVersion', 'kind'].find((field) => typeof body[field] !== 'string');
  if (lacking) {
    const near = Object.keys(body).find(
      (key) => key !== lacking && didYouMean(key.toLowerCase(), [lacking.toLowerCase()]),
    );
    const hint = near ? `; it has ${near}, which must be spelt ${lacking}` : '';
    throw new CheckError(
      `not a Kubernetes manifest: it needs apiVersion and kind${hint}`,
      locate(origin, near ? [near] : []),
    );
  }
  if (body.kind !== 'List') return resourcesIn(value, origin, text);
  return asArray(body.items).flatMap((item, index) => manifestsIn(item, originBelow(origin, ['items', index])));
}

/** The files below a folder, but for those of charts. Links are followed, unless they leave the git checkout. */
export function filesBelow(top: string): string[] {
  const boundary = repositoryOf(realPathOf(resolve(top)));
  const seen = new Set<string>();
  const visit = (path: string): string[] => {
    if (!exists(path)) throw new CheckError('the link leads nowhere', { file: path });
    const isEntered = isFolder(path);
    if (!isEntered && !MANIFEST_FILE.test(path) && !isKustomizationFile(path)) return [];
    if (boundary && !isInside(boundary, path)) {
      throw new CheckError('the link leads out of the repository; name what it leads to instead', { file: path });
    }
    const real = realPathOf(resolve(path));
    if (seen.has(real) || (path !== top && isEntered && isChartFolder(path))) return [];
    seen.add(real);
    if (!isEntered) return [path];
    const names = onFile(path, () => readdirSync(path)).filter((name) => !NEVER_ENTERED.has(name));
    return names.sort(compareText).flatMap((name) => visit(join(path, name)));
  };
  return visit(top);
}
