import { unique } from '../util/collections';
import { type Json, type JsonObject, asObject } from '../util/json';
import { type FieldPath, scalarsOf } from '../util/path';
import { type Resource, groupKindOf } from './resource';

export const REDACTED = '[redacted]';

/** Shorter text cannot be told from the words around it. */
const SHORTEST_SECRET = 4;
const SECRET_NAME =
  /pass(?:word|wd|phrase)?\b|pass(?:word|wd)|pwd|secret|token|credential|key$|dsn|salt|connection.?string|auth$/i;
/** Keys such as `existingSecret` and `secretName` hold the name of a Secret, not its content. */
const REFERENCE_NAME = /^existing|(?:name|ref|path|file|topologyKey)s?$|^key$/i;
const PLAIN_WORD = /^(?:[A-Z]?[a-z]{1,12}){1,4}$|^[A-Z]{1,8}$/;
const VERSION_OR_QUANTITY = /^v?\d+(?:\.\d+)+(?:[-+][\w.]+)?$|^\d{1,5}(?:\.\d+)?(?:[a-zA-Z%]{1,2})?$/;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !REFERENCE_NAME.test(name);
}

export function isSecret(resource: Pick<Resource, 'apiVersion' | 'kind'>): boolean {
  return groupKindOf(resource) === 'Secret';
}

/** The user's values that could be secrets: those under a telling key, and any that is not a plain word or a version. */
export function secretsInValues(values: JsonObject): string[] {
  return [...scalarsOf(values)].flatMap(([path, value]) =>
    couldBeSecret(path, value) ? [typeof value === 'string' ? value : JSON.stringify(value)] : [],
  );
}

function couldBeSecret(path: FieldPath, value: Json): boolean {
  if (typeof value !== 'string' && typeof value !== 'number') return false;
  if (isSecretName(String(path.findLast((step) => typeof step === 'string')))) return true;
  if (typeof value === 'number') return false;
  return value.length >= 20 || !(PLAIN_WORD.test(value) || VERSION_OR_QUANTITY.test(value));
}

/** A Secret's data, both encoded and plain. */
export function secretsInResource(resource: Resource): string[] {
  if (!isSecret(resource)) return [];
  const texts = (field: string): string[] =>
    Object.values(asObject(resource.body[field])).filter((value) => typeof value === 'string');
  const encoded = texts('data');
  return [...encoded, ...encoded.map((value) => Buffer.from(value, 'base64').toString()), ...texts('stringData')];
}

/** The spellings of `secrets` that occur in `text`: as they are, quoted, encoded, or a line at a time. */
export function secretsFoundIn(text: string, secrets: Iterable<string>): string[] {
  const spellings = unique(secrets).flatMap((secret) => [
    secret,
    JSON.stringify(secret).slice(1, -1),
    Buffer.from(secret).toString('base64'),
    ...secret
      .split('\n')
      .map((line) => line.trim())
      .filter((line) => line.length >= 12),
  ]);
  return unique(spellings).filter((spelling) => spelling.length >= SHORTEST_SECRET && text.includes(spelling));
}

export function hide(text: string, secrets: readonly string[]): string {
  const longestFirst = secrets.toSorted((a, b) => b.length - a.length);
  return longestFirst.reduce((result, secret) => result.replaceAll(secret, REDACTED), text);
}

/** Removes what a URL can carry to sign in: a user and password, or a query. */
export function hideUrlCredentials(text: string): string {
  return text
    .replace(/(?<=\w:\/\/)(?!git@)[^\s/"]+@/g, `${REDACTED}@`)
    .replace(/(\bhttps?:\/\/[^\s?"]{1,2000}\?)(?!ref=[\w./-]*(?:[\s"]|$))[^\s"]+/g, `$1${REDACTED}`);
}
