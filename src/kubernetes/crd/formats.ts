import { isIP, isIPv6 } from 'node:net';

type Test = (text: string) => boolean;

const matching =
  (pattern: RegExp): Test =>
  (text) =>
    pattern.test(text);

function uuid(version = '[\\da-f]', variant = '[\\da-f]'): Test {
  return matching(
    new RegExp(`^[\\da-f]{8}-?[\\da-f]{4}-?${version}[\\da-f]{3}-?${variant}[\\da-f]{3}-?[\\da-f]{12}$`, 'i'),
  );
}

/** The server's parser still takes leading zeros in an IPv4 address. */
function familyOf(address: string): number {
  return isIP(address.includes(':') ? address : address.replace(/\b0+(?=\d)/g, ''));
}

function isCidr(text: string): boolean {
  const [, address = '', length] = /^(.*)\/(\d+)$/.exec(text) ?? [];
  const family = familyOf(address);
  return family !== 0 && Number(length) <= (family === 4 ? 32 : 128);
}

function isDate(text: string): boolean {
  const time = Date.parse(text);
  return /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(time) && new Date(time).toISOString().startsWith(text);
}

function isDateTime(text: string): boolean {
  const [date = '', time = ''] = text.toLowerCase().split('t');
  return isDate(date) && /^(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:.\d+)?(?:z|[+-]\d\d:\d\d)$/.test(time);
}

/** As Go's `url.ParseRequestURI`: an absolute URL or an absolute path. */
export function isRequestUri(text: string): boolean {
  return /^(?:[a-z][a-z\d+.-]*:|\/)/i.test(text) && !/\p{Cc}|^[^/]*\/\/[^/?#]* |^[^?]*%(?![\da-f]{2})/iu.test(text);
}

function isHostname(text: string): boolean {
  const labels = text.split('.');
  const isLabel = matching(/^(?!-)[\p{L}\p{S}\d-]{1,63}(?<!-)$/u);
  return text.length <= 255 && labels.every(isLabel) && (labels.length === 1 || /\.\p{L}{2,}$/u.test(text));
}

/** By name without dashes, as the server looks them up. */
const FORMATS = new Map<string, Test>([
  ['bsonobjectid', matching(/^[\da-f]{24}$/i)],
  ['byte', matching(/^(?:[a-z\d+/]{4})*(?:[a-z\d+/]{2}==|[a-z\d+/]{3}=|[a-z\d+/]{4})$/i)],
  ['cidr', isCidr],
  ['date', isDate],
  ['datetime', isDateTime],
  ['duration', matching(/^[-+]?0$|\d\.?\s*(?:ns|us|µs|nano|micro|[smhdw])/i)],
  ['email', matching(/^(?:[^<>]*<[^\s<>@]+@[^\s<>@]+>|[^\s<>@]+@[^\s<>@]+)$/)],
  ['hexcolor', matching(/^#?(?:[\da-f]{3}){1,2}$/i)],
  ['hostname', isHostname],
  ['ipv4', (text) => text.includes('.') && familyOf(text) !== 0],
  ['ipv6', isIPv6],
  ['mac', matching(/^[\da-f]{2}([:-])(?:[\da-f]{2}\1){4,18}[\da-f]{2}$|^(?:[\da-f]{4}\.){2,9}[\da-f]{4}$/i)],
  ['ssn', matching(/^\d{3}[- ]\d{2}[- ]\d{4}$/)],
  ['uri', isRequestUri],
  ['uuid', uuid()],
  ['uuid3', uuid('3')],
  ['uuid4', uuid('4', '[89ab]')],
  ['uuid5', uuid('5', '[89ab]')],
]);

const NOT_MODELLED = new Set(['creditcard', 'isbn', 'isbn10', 'isbn13', 'rgbcolor', 'k8sshortname', 'k8slongname']);

/** The server ignores a format that it does not know. Undefined for one that it knows and this model does not. */
export function fitsFormat(text: string, format: string): boolean | undefined {
  const name = format.replaceAll('-', '');
  return NOT_MODELLED.has(name) ? undefined : (FORMATS.get(name)?.(text) ?? true);
}
