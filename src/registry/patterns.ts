import { type Json, asArray, asObject, own } from '../model/json';
import type { FieldPath } from '../model/path';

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

export interface Match {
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

/** The new last step, when `replacement` differs from `name` in nothing else. */
export function renamedStep(name: string, replacement: string): string | undefined {
  const [before, after] = [stepsOf(name), stepsOf(replacement)];
  const siblings = before.length === after.length && before.slice(0, -1).every((step, index) => step === after[index]);
  return siblings ? after.at(-1) : undefined;
}
