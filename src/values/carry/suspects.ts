// Which of the user's keys a chart that does not render is likely to stumble over.
import type { Chart } from '../../model/chart';
import type { Setting } from '../../model/values-evidence';
import { listOf } from '../../model/words';
import { type Json, type JsonObject, isObject } from '../../util/json';
import { type FieldPath, formatPath, valueAt } from '../../util/path';
import { chartFileText } from '../../yaml/chart-values';
import { isBlank, mountsOf, typeOf } from '../settings';
import { actionsIn, literalIn } from '../templates/syntax';
import { defaultsInUse, entryOf, isDropped, shapeAt, shapeOf } from './shape';
import { ANY_KEY } from './template-keys';

/** From the least suspect to the most. */
export const SUSPICIONS = ['listed', 'unlisted', 'dropped', 'misfit'] as const;

export interface Suspect extends Setting {
  readonly suspicion: (typeof SUSPICIONS)[number];
}

/** All the values, in the largest parts that are right or wrong as a whole. */
export function suspectsIn(values: JsonObject, old: Chart | undefined, next: Chart, above: FieldPath = []): Suspect[] {
  return Object.entries(values).flatMap(([key, value = null]): Suspect[] => {
    const path = [...above, key];
    const shape = valueAt(shapeOf(next), path);
    if (isMisfit(value, shape)) return [{ path, value, suspicion: 'misfit' }];
    if (shape === undefined)
      return [{ path, value, suspicion: old && isDropped(path, old, next) ? 'dropped' : 'unlisted' }];
    // A template may name a key only to refuse it.
    const isOnlyNamed = valueAt(defaultsInUse(next), path) === undefined;
    if (isOnlyNamed && old && valueAt(defaultsInUse(old), path) !== undefined)
      return [{ path, value, suspicion: 'dropped' }];
    if (isObject(value) && !isBlank(value)) return suspectsIn(value, old, next, path);
    return [{ path, value, suspicion: isOnlyNamed || Array.isArray(value) ? 'unlisted' : 'listed' }];
  });
}

export function isMisfit(value: Json | undefined, shape: Json | undefined): boolean {
  if (value === undefined || value === null || shape === undefined || shape === null) return false;
  if (Array.isArray(value) && Array.isArray(shape)) return isMisfit(value[0], shape[0]);
  return typeOf(value) !== typeOf(shape) && (typeof value === 'object' || typeof shape === 'object');
}

/** The unset key that a `required` or a `fail` with this message asks for, with a value that will satisfy it. */
export function standInFor(failure: string, chart: Chart, values: JsonObject): Setting | undefined {
  for (const { prefix, chart: owner } of mountsOf(chart)) {
    for (const file of [...owner.files.keys()].filter((path) => path.startsWith('templates/'))) {
      const path = keysAskedFor(failure, chartFileText(owner, file) ?? '')
        .map((key) => (key[0] === 'global' ? key : [...prefix, ...key]))
        .find((key) => isBlank(valueAt(values, key) ?? valueAt(defaultsInUse(chart), key)));
      if (path) return standInAt(path, chart);
    }
  }
  return undefined;
}

export function standInAt(path: FieldPath, chart: Chart): Setting {
  const shape = shapeAt(shapeOf(chart), path);
  const blank = Array.isArray(shape) ? ['stand-in'] : isObject(shape) ? { stand: 'in' } : 'stand-in';
  return { path, value: shape === undefined || isBlank(shape) ? blank : shape };
}

function keysAskedFor(failure: string, template: string): FieldPath[] {
  if (!/\b(?:required|fail)\b/.test(template)) return [];
  const actions = actionsIn(template).map(({ tokens }) => tokens);
  return actions.flatMap((tokens, index) => {
    const says = tokens.some((token) => {
      const start = literalIn(token)?.split(/[%\\]/)[0]?.trim() ?? '';
      return start.length > 3 && failure.includes(start);
    });
    const has = (word: RegExp, among = tokens): boolean => among.some(({ text }) => word.test(text));
    const before = actions[index - 1] ?? [];
    const asking = has(/^required$/) ? tokens : has(/^fail$/) && has(/^(?:not|empty)$/, before) ? before : [];
    return says
      ? asking
          .flatMap(({ text }) => [/\.Values\.([\w.]+)/.exec(text)?.[1]?.split('.') ?? []])
          .filter(({ length }) => length > 0)
      : [];
  });
}

/** What the chart wants at a key, such as `a list of maps with host and paths`. Undefined when it has no such key. */
export function shapeWantedAt(path: FieldPath, chart: Chart): string | undefined {
  const shape = valueAt(
    shapeOf(chart),
    path.map((step) => (typeof step === 'number' ? 0 : step)),
  );
  return shape === undefined || shape === null ? undefined : `a ${describe(shape, '', path)}`;
}

/** A map's keys are spelt out from `path` on, as they would be set. */
function describe(shape: Json, plural: string, path: FieldPath = []): string {
  const [item = null] = Array.isArray(shape) ? shape : [];
  if (item !== null) return `list${plural} of ${describe(item, 's')}`;
  const keys = isObject(shape) ? Object.keys(shape).filter((key) => key !== ANY_KEY) : [];
  const entry = isObject(shape) && keys.length === 0 && entryOf(shape);
  if (entry) return `map${plural} of ${describe(entry, 's')}`;
  return `${typeOf(shape)}${plural}${
    keys.length > 0
      ? ` with ${listOf(
          keys.map((key) => formatPath([...path, key])),
          5,
        )}`
      : ''
  }`;
}
