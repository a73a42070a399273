import { isIP } from 'node:net';
import { type Json, asArray, asString, stringsIn } from '../../util/json';
import { scalarTypeOf } from '../crd/cel/program';
import { parseQuantity } from '../quantity';
import type { Test } from './checks';

const LABEL = '[a-z0-9](?:[-a-z0-9]*[a-z0-9])?';
const SUBDOMAIN = new RegExp(`^${LABEL}(?:\\.${LABEL})*$`);
const WORD = /^[A-Za-z0-9](?:[-\w.]*[A-Za-z0-9])?$/;
const ENDS = 'and start and end with a letter or digit';

export function matching(pattern: RegExp, description: string, maxLength = Infinity): Test {
  const fits = atMostCharacters(maxLength);
  return text((value, minor) => fits(value, minor) ?? (pattern.test(value) ? undefined : `must ${description}`));
}

/** A test of strings, which lets any other type pass. */
export function text(test: (value: string, minor: number) => string | undefined): Test {
  return (value, minor) => (typeof value === 'string' ? test(value, minor) : undefined);
}

export function oneOf(...values: readonly string[]): Test {
  return text((value) =>
    values.includes(value) ? undefined : `must be ${values.length > 1 ? 'one of ' : ''}${values.join(', ')}`,
  );
}

/** One word of an enum, which servers before a minor version refuse. */
export function wordSince(first: number, word: string): Test {
  return text((value, minor) => (value === word && minor < first ? `cannot be ${word} before 1.${first}` : undefined));
}

/** CEL that cannot be typed here passes: the server knows more syntax and more functions. */
export function evaluatesTo(wanted: string): Test {
  return text((expression) => {
    const type = scalarTypeOf(expression) ?? wanted;
    return type === wanted ? undefined : `must evaluate to ${wanted}, not ${type}`;
  });
}

export function between(min: number, max = Infinity): Test {
  const says = max === Infinity ? `must be at least ${min}` : `must be between ${min} and ${max}`;
  return (value) => (typeof value === 'number' && (value < min || value > max) ? says : undefined);
}

export function atMostEntries(limit: number): Test {
  return (value) => (asArray(value).length > limit ? `may have at most ${limit} entries` : undefined);
}

export function orEmpty(test: Test): Test {
  return (value, minor) => (value === '' ? undefined : test(value, minor));
}

export const wildcardAlone: Test = (list) =>
  stringsIn(list).includes('*') && stringsIn(list).length > 1 ? 'cannot have other entries beside *' : undefined;

export const nonNegative = between(0);
export const positive = between(1);
export const port = between(1, 65535);
export const nonEmpty = matching(/./s, 'not be empty');

export function atMostCharacters(limit: number): Test {
  return text((value) =>
    value.length > limit ? `is ${value.length} characters long, and the limit is ${limit}` : undefined,
  );
}

export const dnsLabel = matching(new RegExp(`^${LABEL}$`), `have only a-z, 0-9 and -, ${ENDS}`, 63);
export const dnsSubdomain = matching(SUBDOMAIN, `have only a-z, 0-9, - and ., ${ENDS}`, 253);
export const serviceName = matching(
  /^[a-z](?:[-a-z0-9]*[a-z0-9])?$/,
  'have only a-z, 0-9 and -, start with a letter and end with a letter or digit',
  63,
);
export const kindName = text((kind, minor) => serviceName(kind.toLowerCase(), minor));
export const pathSegment = matching(/^(?!\.\.?$)[^/%]*$/, 'not be . or .., or contain / or %');
export const labelValue = orEmpty(matching(WORD, `have only letters, digits, -, _ and ., ${ENDS}`, 63));
export const dataKey = matching(
  /^(?!\.$|\.\.)[-\w.]+$/,
  'have only letters, digits, -, _ and ., and not start with ..',
  253,
);
export const relativePath = matching(/^(?!\/|(?:.*\/)?\.\.(?:\/|$))/s, 'be a relative path without ..');
export const noBacksteps = matching(/^(?!(?:.*\/)?\.\.(?:\/|$))/s, 'not contain ..');
export const driverName = text(
  (value, minor) => atMostCharacters(63)(value, minor) ?? dnsSubdomain(value.toLowerCase(), minor),
);

export const qualifiedName = text((value) => {
  const [name = '', prefix, ...more] = value.split('/').reverse();
  const prefixFits = prefix === undefined || (SUBDOMAIN.test(prefix) && prefix.length <= 253);
  if (more.length === 0 && prefixFits && WORD.test(name) && name.length <= 63) return undefined;
  return 'must be a name of up to 63 letters, digits, -, _ and ., after an optional prefix such as example.com/';
});

export const domainPrefixed = text((value, minor) => {
  const [domain = '', ...path] = value.split('/');
  return dnsSubdomain(domain, minor) || !path.join('')
    ? 'must be a path after a domain, such as example.com/name'
    : undefined;
});

export const portName = matching(
  /^(?=.*[a-z])[a-z0-9]+(?:-[a-z0-9]+)*$/,
  'have only a-z, 0-9 and single hyphens inside, and at least one letter',
  15,
);
export const portNumberOrName: Test = (value, minor) => port(value, minor) ?? portName(value, minor);

export const ipAddress = text((value) => (ipVersionOf(value) ? undefined : 'must be an IP address'));

export const cidr = text((value) => {
  const [, address = '', bits] = /^(.*)\/(\d+)$/.exec(value) ?? [];
  const version = ipVersionOf(address);
  return version && Number(bits) <= (version === 4 ? 32 : 128) ? undefined : 'must be a CIDR block such as 10.0.0.0/8';
});

/** 4, 6, or 0 for what is no address. Kubernetes still takes leading zeros. */
export function ipVersionOf(address: Json | undefined): number {
  return isIP((asString(address) ?? '').replace(/(^|\.)0+(?=\d)/g, '$1'));
}

export const countOrPercent: Test = (value, minor) =>
  nonNegative(value, minor) ?? matching(/^\d+%$/, 'be a number, or a percentage such as 25%')(value, minor);

export const atMostAll = text((value) => (parseInt(value) > 100 ? 'must not be over 100%' : undefined));

export const nonNegativeQuantity: Test = (value) =>
  (parseQuantity(value) ?? 0n) < 0n ? 'must not be negative' : undefined;
export const positiveQuantity: Test = (value) => ((parseQuantity(value) ?? 1n) > 0n ? undefined : 'must be above zero');
