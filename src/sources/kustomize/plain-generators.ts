import { isUtf8 } from 'node:buffer';
import { basename, join } from 'node:path';
import { type Resource, toResource } from '../../model/resource';
import { mergeValues } from '../../model/values';
import { isDefined } from '../../util/collections';
import { type JsonObject, asObject, objectsIn, stringsIn } from '../../util/json';
import { generatedOrigin } from './origins';
import type { Stage } from './stage';

const PLAIN_FIELDS = new Set(['name', 'namespace', 'files', 'literals', 'options']);
const PLAIN_OPTIONS = new Set(['disableNameSuffixHash', 'labels', 'annotations']);

/**
 * The ConfigMaps that a kustomization generates, if each is new and keeps its name. Undefined for a name with a hash,
 * since Kustomize then rewrites the references to it, and for any doubt.
 */
export function plainConfigMaps(stage: Stage, id: string): Resource[] | undefined {
  const { configMapGenerator, generatorOptions } = stage.kustomizations.get(id)?.value ?? {};
  const maps = objectsIn(configMapGenerator).map((generator) => {
    const options = mergeValues(asObject(generatorOptions), asObject(generator.options));
    const { name, namespace } = generator;
    const { disableNameSuffixHash, ...marks } = options;
    const data = dataOf(stage, id, generator);
    if (!hasOnly(generator, PLAIN_FIELDS) || !hasOnly(options, PLAIN_OPTIONS)) return undefined;
    if (!data || disableNameSuffixHash !== true || typeof name !== 'string') return undefined;
    const metadata = { name, ...(namespace !== undefined && { namespace }), ...marks };
    return toResource({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data }, generatedOrigin(stage, id));
  });
  return maps.every(isDefined) ? maps : undefined;
}

function hasOnly(value: JsonObject, fields: ReadonlySet<string>): boolean {
  return Object.keys(value).every((field) => fields.has(field));
}

function dataOf(stage: Stage, id: string, { files, literals }: JsonObject): JsonObject | undefined {
  const fromFile = (entry: string): [string, string] | undefined => {
    const [key = '', path = key] = entry.split('=');
    const content = stage.files.get(join(id, path))?.content;
    return content && isUtf8(content) ? [basename(key), Buffer.from(content).toString()] : undefined;
  };
  const fromLiteral = (entry: string): [string, string] | undefined => {
    const [, key, value = ''] = /^([\w.-]+)=([^"']*)$/.exec(entry) ?? [];
    return key === undefined ? undefined : [key, value];
  };
  const entries = [...stringsIn(literals).map(fromLiteral), ...stringsIn(files).map(fromFile)];
  const data = Object.fromEntries(entries.filter(isDefined));
  return entries.length > 0 && Object.keys(data).length === entries.length ? data : undefined;
}
