// SOPS encrypts a document's values and leaves its keys readable.
import { type Resource, withBody } from '../../model/resource';
import { type JsonObject, asObject } from '../../util/json';
import { scalarsOf, withValueAt } from '../../util/path';
import type { Payload } from '../deployable';
import { joinDoubts, standInFor } from '../unresolved-inputs';
import { ENCRYPTED, isEncrypted } from './references';

export function isSealed({ body }: Resource): boolean {
  return body.sops !== undefined;
}

/** A document as far as it can be read. Encrypted text gets a stand-in; a number or a boolean can have none. */
export function withStandIns(document: JsonObject): JsonObject {
  let known = document;
  for (const [path, value] of scalarsOf(document)) {
    if (typeof value !== 'string' || !isEncrypted(value)) continue;
    known = withValueAt(known, path, value.endsWith('type:str]') ? standInFor(String(path.at(-1))) : undefined);
  }
  return known === document ? document : withValueAt(known, ['sops'], undefined);
}

/** An object in the shape that it has once decrypted. A stand-in is no base64, so a Secret's goes in `stringData`. */
export function withoutEncryption(object: Resource): Resource {
  if (!isSealed(object)) return object;
  const body = withValueAt(withStandIns(object.body), ['sops'], undefined);
  if (object.kind !== 'Secret') return withBody(object, body);
  const { data, stringData, ...rest } = body;
  return withBody(object, { ...rest, stringData: { ...asObject(data), ...asObject(stringData) } });
}

/** Plain manifests as a controller that holds the key applies them. */
export function decrypted(payload: Payload): Payload {
  const { objects = [], doubts = {} } = payload;
  if (!objects.some(isSealed)) return payload;
  return {
    ...payload,
    side: () => Promise.resolve({ kind: 'manifests', resources: objects.map(withoutEncryption) }),
    doubts: joinDoubts([doubts, { unknown: [{ what: 'the data of some of its objects', why: ENCRYPTED }] }]),
  };
}
