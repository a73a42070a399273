// Which values could be secrets, told by the key that they stand under and by their shape.
import type { Json } from '../util/json';

const SECRET_NAME =
  /pass(?:word|wd|phrase)?\b|pass(?:word|wd)|pwd|pw$|psk$|secret|token|credential|key$|dsn|salt|connection.?string|auth$/i;
/** The same words anywhere in a text. It must match wherever the pattern above could, so that one may have no other anchors. */
const SECRET_NAME_IN_TEXT = new RegExp(SECRET_NAME.source.replace(/\$|\\b/g, ''), 'i');
/** Keys such as `existingSecret` and `secretName` hold the name of a Secret, not its content. */
const REFERENCE_NAME = /^existing|(?:name|namespace|ref|path|file|topologyKey|pullSecret)s?$|^key$/i;
/** Keys such as `tokenTTL` and `passwordLength` say something about a secret. */
const PROPERTY_NAME = /(?:ttl|timeout|lifetime|duration|length|type)$/i;

const WORD = /^(?:[A-Z]?[a-z]{1,12}){1,4}$|^[A-Z]{1,8}$/;
const LONGEST_WORD = 19;
const VERSION_OR_QUANTITY = /^v?\d+(?:\.\d+)+(?:[-+][\w.-]{1,20})?$|^\d{1,5}(?:\.\d+)?(?:[a-zA-Z%]{1,2})?$/;
const HOST = /^(?:\*\.)?(?:[a-z\d][a-z\d-]{0,30}\.)+[a-z]{2,12}(?::\d+)?$|^\d+(?:\.\d+){3}(?:[:/]\d+)?$/;
const URL_PARTS = /^[a-z+]+:\/\/([a-z\d.-]+)(?::\d+)?(\/.*)?$/;
/** A path of words. A webhook's path holds a token. */
const PATH = /^(?:\/[a-z][a-z._-]{0,14}\d?)*\/?$/;

const SCHEDULE = /^[\d*,/-]+(?: [\d*,/?-]+){4,5}$/;
const TIME_ZONE = /^(?:Africa|America|Asia|Atlantic|Australia|Etc|Europe|Indian|Pacific)\/[A-Za-z_]+$/;
const CLOUD_REGION = /^[a-z]{2,12}-(?:north|south|east|west|central){1,2}-?\d(?:-?[a-f])?$/;

/** Under these keys, anything spelt as Kubernetes spells names and images is one. */
const NAMING_KEY =
  /^existing\w*Secret$|(?:name|namespace|class|claim|bucket|host|domain|image|repository|registry|tag|digest|version)s?$/i;
const NAME = /^[a-z\d][a-z\d._/:@-]*$/;

/** The prefix of a label, as in `external-secrets.io/component`, says nothing about its value. */
export function isSecretName(key: string): boolean {
  const name = key.replace(/^[a-z\d-]+(?:\.[a-z\d-]+)+\//, '');
  return SECRET_NAME.test(name) && !REFERENCE_NAME.test(name) && !PROPERTY_NAME.test(name);
}

/** False only when no key that is written in the text could be a secret's. */
export function mayHoldSecretName(text: string): boolean {
  return SECRET_NAME_IN_TEXT.test(text);
}

/** A word, a small number or a version: text that a sentence may hold by chance. */
export function isPlain(text: string): boolean {
  return (text.length <= LONGEST_WORD && WORD.test(text)) || VERSION_OR_QUANTITY.test(text);
}

/** Any value under a key such as `password`, and any text that is not known for something ordinary. */
export function couldBeSecret(key: string, value: Json): boolean {
  if (value === '' || (typeof value !== 'string' && typeof value !== 'number')) return false;
  return isSecretName(key) || (typeof value === 'string' && !isOrdinary(key, value));
}

/** A host, a version, an image and the like. A word or a long number under any other key could still be a password. */
export function isIdentifier(key: string, text: string): boolean {
  return VERSION_OR_QUANTITY.test(text) || HOST.test(text) || (NAMING_KEY.test(key) && NAME.test(text));
}

function isOrdinary(key: string, text: string): boolean {
  const [, host, path = ''] = URL_PARTS.exec(text) ?? [];
  if (host) return PATH.test(path);
  const isFamiliar = [PATH, SCHEDULE, TIME_ZONE, CLOUD_REGION].some((shape) => shape.test(text));
  return isPlain(text) || isFamiliar || isIdentifier(key, text);
}
