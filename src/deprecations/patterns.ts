import { type Json, asArray, asObject, own } from '../util/json';
import type { FieldPath } from '../util/path';

const STEP = /\[\]|\["([^"]*)"\]|[^.[\]]+/g;
const PATH = /^(?:[^.[\]\s]+|\["[^"]*"\])(?:\.[^.[\]\s]+|\[\]|\["[^"]*"\])*$/;
const EVERY_ITEM = '[]';
const EVERY_KEY = '*';

export function isPathPattern(pattern: string): boolean {
  return PATH.test(pattern);
}

/** `spec.rules[].name`, `data["a.b"]`, `spec.zones.*.size`. */
export function stepsOf(pattern: string): string[] {
  return Array.from(pattern.matchAll(STEP), ([step, quoted]) => quoted ?? step);
}

interface Match {
  readonly path: FieldPath;
  readonly value: Json;
}

/** The places where a pattern is set. As in Kubernetes and Helm, `null` is not set. */
export function matchesOf(root: Json | undefined, pattern: string): Match[] {
  let matches: Match[] = root === undefined ? [] : [{ path: [], value: root }];
  for (const step of stepsOf(pattern)) {
    matches = matches.flatMap(({ path, value: parent }) =>
      childrenOf(parent, step).flatMap(([key, value]) =>
        value === undefined || value === null ? [] : [{ path: [...path, key], value }],
      ),
    );
  }
  return matches;
}

function childrenOf(parent: Json, step: string): [string | number, Json | undefined][] {
  if (step === EVERY_ITEM) return [...asArray(parent).entries()];
  return step === EVERY_KEY ? Object.entries(asObject(parent)) : [[step, own(asObject(parent), step)]];
}

export function setsAny(root: Json | undefined, patterns: readonly string[] = []): boolean {
  return patterns.some((pattern) => matchesOf(root, pattern).length > 0);
}

/** Whether `text` is `pattern`, in which each `*` stands for any run of characters. */
export function fitsWildcard(text: string, pattern: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return text === pattern;
  if (!text.startsWith(first)) return false;
  let from = first.length;
  for (const part of rest) {
    const at = text.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return text.slice(from).endsWith(last);
}

/** The way from one path to another: so many keys up, then down these. There is none into or out of a list's items. */
export function routeBetween(name: string, replacement: string): { up: number; down: string[] } | undefined {
  const [before, after] = [stepsOf(name), stepsOf(replacement)];
  const fork = before.findIndex((step, index) => step !== after[index]);
  if (fork < 0 || fork === after.length) return undefined;
  const [left, down] = [before.slice(fork), after.slice(fork)];
  const isPlain = [...left, ...down].every((step) => step !== EVERY_ITEM && step !== EVERY_KEY);
  return isPlain ? { up: left.length, down } : undefined;
}
