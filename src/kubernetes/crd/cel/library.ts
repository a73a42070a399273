import type { Environment } from '@marcbachmann/cel-js';
import type { RE2JS } from 're2js';
import { compilePattern } from '../pattern';
import { registerNetworkTypes } from './network';
import { registerQuantities } from './quantity';
import { celEquals, containsAll } from './values';

type Ordered = bigint | number | string;

/** The functions that Kubernetes adds to CEL. A rule that calls one that is missing here is reported as not checked. */
export function registerLibrary(environment: Environment): Environment {
  for (const register of [registerStrings, registerLists, registerNetworkTypes, registerQuantities]) {
    register(environment);
  }
  return environment;
}

function registerStrings(environment: Environment): void {
  environment
    .registerFunction('string._matches(string): bool', (text: string, re: string) => regex(re).matcher(text).find())
    .registerFunction('string.find(string): string', (text: string, re: string) => findAll(text, re, 1n)[0] ?? '')
    .registerFunction('string.findAll(string): list<string>', (text: string, re: string) => findAll(text, re, -1n))
    .registerFunction('string.findAll(string, int): list<string>', findAll)
    .registerFunction('string.charAt(int): string', (text: string, index: bigint) => [...text][Number(index)] ?? '')
    .registerFunction('string.replace(string, string): string', (text: string, from: string, to: string) =>
      replace(text, from, to, -1n),
    )
    .registerFunction('string.replace(string, string, int): string', replace);
}

function regex(pattern: string): RE2JS {
  const compiled = compilePattern(pattern);
  if (!compiled) throw new Error('its regular expression is invalid');
  return compiled;
}

function findAll(text: string, pattern: string, limit: bigint): string[] {
  const matcher = regex(pattern).matcher(text);
  const found: string[] = [];
  while (found.length !== Number(limit) && matcher.find()) found.push(matcher.group() ?? '');
  return found;
}

function replace(text: string, from: string, to: string, limit: bigint): string {
  let left = limit;
  return text.replaceAll(from, () => (left-- > 0n || limit < 0n ? to : from));
}

function registerLists(environment: Environment): void {
  environment
    .registerFunction('list.isSorted(): bool', (list: Ordered[]) =>
      list.every((item, i) => item >= (list[i - 1] ?? item)),
    )
    .registerFunction('list.min(): dyn', (list: Ordered[]) => list.reduce((a, b) => (b < a ? b : a)))
    .registerFunction('list.max(): dyn', (list: Ordered[]) => list.reduce((a, b) => (b > a ? b : a)))
    .registerFunction('list.sum(): dyn', sum)
    .registerFunction('list.indexOf(dyn): int', (list: unknown[], wanted: unknown) =>
      BigInt(list.findIndex((item) => celEquals(item, wanted))),
    )
    .registerFunction('list.lastIndexOf(dyn): int', (list: unknown[], wanted: unknown) =>
      BigInt(list.findLastIndex((item) => celEquals(item, wanted))),
    )
    .registerFunction('sets_contains(list, list): bool', containsAll)
    .registerFunction(
      'sets_equivalent(list, list): bool',
      (a: unknown[], b: unknown[]) => containsAll(a, b) && containsAll(b, a),
    )
    .registerFunction('sets_intersects(list, list): bool', (a: unknown[], b: unknown[]) =>
      b.some((item) => containsAll(a, [item])),
    );
}

function sum(list: unknown[]): bigint | number {
  if (list.every((item) => typeof item === 'bigint')) return list.reduce((total, item) => total + item, 0n);
  if (list.every((item) => typeof item === 'number')) return list.reduce((total, item) => total + item, 0);
  throw new Error('sum() is modelled for numbers only');
}
