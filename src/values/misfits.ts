import type { Chart } from '../model/chart';
import { type JsonObject, isObject, own } from '../util/json';
import { type FieldPath, startsWithPath } from '../util/path';
import type { Complaint } from './failure';
import { mentionsOf } from './mentions';
import { allDefaultsOf, typeOf } from './settings';

/** A key whose value has another shape than its default, such as a map where the chart has a list. */
export interface Misfit {
  readonly path: FieldPath;
  readonly given: string;
  readonly expected: string;
}

/** Inside `range` and `with`, and for invalid YAML, Helm's error names no key. A misfit that the template reads does. */
export function misfitBehind(complaint: Complaint, chart: Chart, values: JsonObject): Misfit | undefined {
  const { kind, path: named, template } = complaint;
  if (kind !== 'template') return undefined;
  const isReadThere = (path: FieldPath): boolean =>
    mentionsOf(chart)
      .actionsOn(path)
      .some(({ file }) => file === template || file.includes('/_'));
  return [...misfitsIn(values, allDefaultsOf(chart), [])].find(({ path }) =>
    named ? startsWithPath(named, path) : isReadThere(path),
  );
}

function* misfitsIn(values: JsonObject, defaults: JsonObject, prefix: FieldPath): Generator<Misfit> {
  for (const [key, value = null] of Object.entries(values)) {
    const [path, fallback] = [[...prefix, key], own(defaults, key) ?? null];
    if (value === null || fallback === null) continue;
    if (isObject(value) && isObject(fallback)) yield* misfitsIn(value, fallback, path);
    else if (typeOf(value) !== typeOf(fallback) && (typeof value === 'object' || typeof fallback === 'object'))
      yield { path, given: typeOf(value), expected: typeOf(fallback) };
  }
}
