import { type Json, type JsonObject, asObject, isObject, own, sameJson } from './json';

export type FieldPath = readonly (string | number)[];

/** `spec.containers[0].image`; a key that is not a plain word is quoted: `labels["app.kubernetes.io/name"]`. */
export function formatPath(path: FieldPath): string {
  return path
    .map((step, index) => {
      if (typeof step === 'number') return `[${step}]`;
      if (!/^[\w$*-]+$/.test(step)) return `[${JSON.stringify(step)}]`;
      return index === 0 ? step : `.${step}`;
    })
    .join('');
}

/** Follows a path; a string is split at its dots. */
export function valueAt(root: Json | undefined, path: FieldPath | string): Json | undefined {
  let value = root;
  for (const step of typeof path === 'string' ? path.split('.') : path) {
    if (typeof step === 'number') value = Array.isArray(value) ? value[step] : undefined;
    else value = isObject(value) ? own(value, step) : undefined;
  }
  return value;
}

/** A copy of `root` with `value` at `path`, or with the key removed when `value` is undefined. */
export function withValueAt(root: JsonObject, path: FieldPath, value: Json | undefined): JsonObject {
  return asObject(replaced(root, path, value));
}

function replaced(node: Json | undefined, [step, ...rest]: FieldPath, value: Json | undefined): Json | undefined {
  if (step === undefined) return value;
  if (typeof step === 'number') {
    const items = Array.isArray(node) ? [...node] : [];
    items[step] = replaced(items[step], rest, value) ?? null;
    return items;
  }
  const child = replaced(own(asObject(node), step), rest, value);
  const copy = { ...asObject(node), [step]: child };
  if (child === undefined) delete copy[step];
  return copy;
}

export function startsWithPath(path: FieldPath, prefix: FieldPath): boolean {
  return prefix.length <= path.length && prefix.every((step, index) => step === path[index]);
}

export function samePath(a: FieldPath, b: FieldPath): boolean {
  return a.length === b.length && startsWithPath(a, b);
}

/** Every scalar below `value`, with its path. */
export function scalarsOf(value: Json | undefined, prefix: FieldPath = []): [FieldPath, Json][] {
  const scalars: [FieldPath, Json][] = [];
  const visit = (node: Json | undefined, path: FieldPath): void => {
    if (Array.isArray(node)) node.forEach((item, index) => visit(item, path.concat(index)));
    else if (isObject(node)) Object.keys(node).forEach((key) => visit(node[key], path.concat(key)));
    else if (node !== undefined) scalars.push([path, node]);
  };
  visit(value, prefix);
  return scalars;
}

/** The deepest paths at which two values differ. Lists of different lengths differ as a whole. */
export function* differences(a: Json | undefined, b: Json | undefined, path: FieldPath = []): Generator<FieldPath> {
  if (sameJson(a, b)) return;
  if (isObject(a) && isObject(b)) {
    for (const key of new Set([...Object.keys(a), ...Object.keys(b)])) {
      yield* differences(own(a, key), own(b, key), [...path, key]);
    }
  } else if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
    for (const [index, item] of a.entries()) yield* differences(item, b[index], [...path, index]);
  } else yield path;
}
