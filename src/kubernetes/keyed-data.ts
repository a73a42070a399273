import type { Resource } from '../model/resource';
import { type Json, asObject, asString } from '../util/json';

/** What a Secret or a ConfigMap holds, by key, as text. For judging only: no value may reach a message. */
export function dataOf({ kind, body }: Resource): Map<string, string> {
  const [encoded, plain] = kind === 'Secret' ? [body.data, body.stringData] : [body.binaryData, body.data];
  return new Map([...entriesOf(encoded, 'base64'), ...entriesOf(plain, 'utf8')]);
}

function entriesOf(data: Json | undefined, encoding: BufferEncoding): [string, string][] {
  return Object.entries(asObject(data)).map(([key, value]) => [
    key,
    Buffer.from(asString(value) ?? '', encoding).toString(),
  ]);
}
