// Placeholders for what SOPS has encrypted.
import { type Resource, withBody } from '../../model/resource';
import { ENCRYPTED, isEncrypted, isSealed } from '../../model/sops';
import { type JsonObject, asObject } from '../../util/json';
import { scalarsOf, withValueAt } from '../../util/path';
import type { DeployableContent } from '../deployable';
import { joinUnresolved, placeholderFor } from '../unresolved-inputs';

/** A document as far as it can be read. Encrypted text gets a placeholder; a number or a boolean can have none. */
export function withPlaceholders(document: JsonObject): JsonObject {
  let known = document;
  for (const [path, value] of scalarsOf(document)) {
    if (typeof value !== 'string' || !isEncrypted(value)) continue;
    known = withValueAt(known, path, value.endsWith('type:str]') ? placeholderFor(String(path.at(-1))) : undefined);
  }
  return known === document ? document : withValueAt(known, ['sops'], undefined);
}

/** An object in the shape that it has once decrypted. A placeholder is no base64, so a Secret's goes in `stringData`. */
export function withoutEncryption(object: Resource): Resource {
  if (!isSealed(object)) return object;
  const body = withValueAt(withPlaceholders(object.body), ['sops'], undefined);
  if (object.kind !== 'Secret') return withBody(object, body);
  const { data, stringData, ...rest } = body;
  return withBody(object, { ...rest, stringData: { ...asObject(data), ...asObject(stringData) } });
}

/** Plain manifests as a controller that holds the key applies them. */
export function decrypted(content: DeployableContent): DeployableContent {
  const { objects = [], unresolved = {} } = content;
  if (!objects.some(isSealed)) return content;
  return {
    ...content,
    side: () => Promise.resolve({ kind: 'manifests', resources: objects.map(withoutEncryption) }),
    unresolved: joinUnresolved([unresolved, { unknown: [{ what: 'the data of some of its objects', ...ENCRYPTED }] }]),
  };
}
