// One file of a directory source, read as Argo CD's repo-server reads it. What is left out here gets pruned there.
import type { Resource } from '../../model/resource';
import { CheckError, attempt } from '../../util/errors';
import { type Json, asObject, asString, isObject } from '../../util/json';
import type { Location } from '../../util/location';
import { type DocumentText, splitDocuments } from '../../yaml/documents';
import { looksLikeManifest, resourcesIn } from '../../yaml/manifests';
import { parseYaml } from '../../yaml/parse';
import { originOf } from '../../yaml/positions';

const SKIP_MARK = '+argocd:skip-file-rendering';

/** Argo CD passes over a YAML file that fails at its first document, unless the text has all of these. */
const SIGNS = ['apiVersion:', 'kind:', 'metadata:'];

export function objectsInFile(text: string, file: string): Resource[] {
  if (text.includes(SKIP_MARK)) return [];
  if (file.endsWith('.json')) return objectsInJson(text, file);
  const objects: Resource[] = [];
  let isFirst = true;
  for (const document of splitDocuments(text)) {
    const value = attempt(() => valueOf(document, file));
    if (value === null) continue;
    if (isFirst && isUnrelated(text, value)) return [];
    if (value instanceof CheckError) throw value;
    isFirst = false;
    objects.push(...objectsOf(value, document, file));
  }
  return objects;
}

function valueOf({ text, offset, line }: DocumentText, file: string): Json {
  if (offset > 0 && /^[ \t]*[^\s#]/.test(text)) {
    throw new CheckError('Argo CD takes nothing but a comment on the line of a ---', { file, line });
  }
  return parseYaml(text, file, line);
}

/** This is stricter than Argo CD in one way: a manifest with `Kind:` or broken JSON is refused, where it would be pruned. */
function isUnrelated(text: string, first: Json | CheckError): boolean {
  if (SIGNS.every((sign) => text.includes(sign))) return false;
  return first instanceof CheckError ? !looksLikeManifest(text) : !isMeantAsObject(first);
}

function isMeantAsObject(value: Json): boolean {
  const keys = Object.keys(asObject(value)).map((key) => key.toLowerCase());
  return Boolean(asString(asObject(value).kind)) || (keys.includes('kind') && keys.includes('apiversion'));
}

/** A JSON file holds one object. One that has no kind, as an OCI manifest, is never applied. */
function objectsInJson(text: string, file: string): Resource[] {
  let value: Json;
  try {
    value = JSON.parse(text) as Json;
  } catch {
    throw new CheckError('it is not one JSON object, so Argo CD refuses it', { file });
  }
  if (Array.isArray(value)) throw new CheckError('it is a JSON array, and Argo CD takes one object', { file });
  return isMeantAsObject(value) ? objectsOf(value, { text, offset: 0, line: 1 }, file) : [];
}

function objectsOf(value: Json, { text, line }: DocumentText, file: string): Resource[] {
  assertObject(value, 'this document', { file, line });
  const { items } = asObject(value);
  for (const item of Array.isArray(items) ? items : []) assertObject(item, 'an item of this list', { file, line });
  return resourcesIn(value, originOf(text, file, line), text);
}

function assertObject(value: Json, what: string, location: Location): void {
  for (const key of ['kind', 'apiVersion']) {
    if (isObject(value) && asString(value[key])) continue;
    const misspelt = Object.keys(asObject(value)).find(
      (other) => other !== key && other.toLowerCase() === key.toLowerCase(),
    );
    throw new CheckError(
      `${what} has no ${key}${misspelt ? `, only ${misspelt}` : ''}, so Argo CD cannot apply it`,
      location,
    );
  }
}
