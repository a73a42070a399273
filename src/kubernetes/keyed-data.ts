import type { Resource } from '../model/resource';
import { isEncrypted } from '../model/sops';
import { type Json, asObject, own } from '../util/json';

/** What a Secret or a ConfigMap holds, by key, as text. An encrypted value stays as it is. No value may reach a message. */
export function dataOf({ kind, body }: Resource): Map<string, string> {
  const [encoded, plain] = kind === 'Secret' ? [body.data, body.stringData] : [body.binaryData, body.data];
  return new Map([...entriesOf(encoded, 'base64'), ...entriesOf(plain, 'utf8')]);
}

function entriesOf(data: Json | undefined, encoding: BufferEncoding): [string, string][] {
  return Object.entries(asObject(data)).map(([key, value = null]) => {
    const text = typeof value === 'object' ? '' : String(value);
    return [key, isEncrypted(text) ? text : Buffer.from(text, encoding).toString()];
  });
}

/** Where a Secret or a ConfigMap has a key. */
export function pathOfKey({ body }: Resource, key: string): string[] {
  return [own(asObject(body.stringData), key) === undefined ? 'data' : 'stringData', key];
}
