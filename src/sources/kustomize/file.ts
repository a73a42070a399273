import { basename, join } from 'node:path';
import type { Written } from '../../model/written';
import { CheckError } from '../../util/errors';
import { type Json, isObject } from '../../util/json';
import { locate } from '../../util/location';
import type { FieldPath } from '../../util/path';
import { exists } from '../files';

const FILE_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** The fields whose entries are files, folders or addresses of manifests. */
export const RESOURCE_FIELDS = ['resources', 'bases', 'components'];

/** The fields whose entries configure plugins: in a file, in a folder, or in place. */
export const PLUGIN_FIELDS = ['generators', 'transformers', 'validators'];

const FIELDS = [
  ...RESOURCE_FIELDS,
  ...PLUGIN_FIELDS,
  ...['apiVersion', 'kind', 'metadata', 'openapi', 'namePrefix', 'nameSuffix', 'namespace', 'commonLabels', 'labels'],
  ...['commonAnnotations', 'patchesStrategicMerge', 'patchesJson6902', 'patches', 'images', 'imageTags', 'replicas'],
  ...['replacements', 'vars', 'sortOptions', 'crds', 'configMapGenerator', 'secretGenerator', 'generatorOptions'],
  ...['helmGlobals', 'helmCharts', 'configurations', 'buildMetadata'],
];

const FIELD_BY_LOWER_CASE = new Map(FIELDS.map((field) => [field.toLowerCase(), field]));

const GENERATOR_FILES = ['files.*', 'envs.*', 'env'];

/** Where a kustomization names single files. */
export const FILE_FIELDS = [
  ...['crds.*', 'configurations.*', 'openapi.path', 'replacements.*.path'],
  ...['patches.*.path', 'patchesJson6902.*.path', 'patchesStrategicMerge.*'],
  ...GENERATOR_FILES.flatMap((field) => [`configMapGenerator.*.${field}`, `secretGenerator.*.${field}`]),
];

/** Where the configuration of a built-in plugin does. */
export const PLUGIN_FILE_FIELDS = ['path', 'paths.*', 'replacements.*.path', 'targetFilePath', ...GENERATOR_FILES];

export function kustomizationFile(folder: string): string | undefined {
  return FILE_NAMES.map((name) => join(folder, name)).find((file) => exists(file));
}

export function isKustomizationFile(path: string): boolean {
  return FILE_NAMES.includes(basename(path));
}

export function isKustomization(folder: string): boolean {
  return kustomizationFile(folder) !== undefined;
}

/** Kustomize takes its fields in any case. With one spelling, none can name a file unseen. */
export function withKnownFields({ value, origin }: Written): Written {
  const entries = Object.entries(value).map(([key, item]): [string, Json | undefined] => {
    const field = FIELD_BY_LOWER_CASE.get(key.toLowerCase());
    if (!field) throw new CheckError(`${key} is no supported field of a kustomization`, locate(origin, [key]));
    return [field, item];
  });
  return { value: Object.fromEntries(entries), origin };
}

/** The strings at a dotted pattern, in which `*` stands for each item of a list. */
export function* stringsAt(root: Json | undefined, pattern: string): Generator<[FieldPath, string]> {
  let found: [FieldPath, Json | undefined][] = [[[], root]];
  for (const step of pattern.split('.')) {
    found = found.flatMap(([path, node]): typeof found => {
      if (step === '*') return Array.isArray(node) ? node.map((item, index) => [[...path, index], item]) : [];
      return isObject(node) ? [[[...path, step], node[step]]] : [];
    });
  }
  for (const [path, node] of found) if (typeof node === 'string' && node) yield [path, node];
}

/** Some fields take either a file's name or its content. */
export function isInline(entry: string): boolean {
  return /\n|^\s*[{[]/.test(entry);
}

export function isRemote(entry: string): boolean {
  return /^(?:[a-z][\w+.-]*:\/\/|git::|[\w.-]+@[\w.-]+:|github\.com[/:])/i.test(entry);
}
