import { type JsonObject, asObject } from '../util/json';
import { type Resource, groupKindOf } from './resource';

export const REDACTED = '[redacted]';

export function isSecret(resource: Pick<Resource, 'apiVersion' | 'kind'>): boolean {
  return groupKindOf(resource) === 'Secret';
}

/** A Secret's entries. One in `data` comes twice: as written, and decoded. */
export function secretDataOf(secret: JsonObject): [key: string, text: string][] {
  const entriesIn = (field: string): [string, string][] =>
    Object.entries(asObject(secret[field])).map(([key, value]) => [
      key,
      typeof value === 'string' ? value : JSON.stringify(value ?? null),
    ]);
  const encoded = entriesIn('data');
  const decoded = encoded.map(([key, text]): [string, string] => [key, Buffer.from(text, 'base64').toString()]);
  return [...encoded, ...decoded, ...entriesIn('stringData')];
}

/** Removes what a URL can carry to sign in: a user and password, or a query. A password is often left unescaped. */
export function hideUrlCredentials(text: string): string {
  return text
    .replace(/(?<=\w:\/\/)[^\s/:@"[]+:(?!\d+(?:[/"',;)]|\s|$))\S{1,500}@/g, `${REDACTED}@`)
    .replace(/(?<=invalid (?:port|URL escape) )"[^"]*"/g, REDACTED)
    .replace(/(?<=\w:\/\/)(?!git@)[^\s/"]+@/g, `${REDACTED}@`)
    .replace(/(\bhttps?:\/\/[^\s?"]{1,2000}\?)(?!ref=[\w./-]*(?:[\s"]|$))[^\s"]+/g, `$1${REDACTED}`);
}
