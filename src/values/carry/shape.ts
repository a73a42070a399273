// The values that a chart takes, as one example made of its defaults, comments, schema and templates.
import { type Chart, chartTree, subchartUsesOf } from '../../model/chart';
import { type Json, type JsonObject, asArray, asObject, isObject, objectsIn, own } from '../../util/json';
import { memoize } from '../../util/memoize';
import { type FieldPath, valueAt, withValueAt } from '../../util/path';
import { chartFileText, defaultsOf } from '../../yaml/chart-values';
import { allDefaultsOf, isBlank } from '../settings';
import { actionsIn } from '../templates/syntax';
import { yamlIn } from './edits';
import { examplesIn } from './examples';
import { ANY_KEY, keysReadBy } from './template-keys';

/** A null is a key of unknown type, and a list's first item stands for all. */
export const shapeOf = memoize((chart: Chart): JsonObject => {
  const below = subchartUsesOf(chart).map(({ key, subchart }): JsonObject => {
    const shape = shapeOf(subchart);
    // A library's templates are given the values of the chart that calls them.
    return isLibrary(subchart) ? shape : { [key]: shape, global: shape.global };
  });
  const examples = examplesIn(chartFileText(chart, 'values.yaml') ?? '').map(({ path, value }) => nested(path, value));
  const schema = asObject(yamlIn(chartFileText(chart, 'values.schema.json') ?? ''));
  const declared = [...below, ...examples, exampleOf(schema, schema, [])].reduce(filled, defaultsOf(chart));
  const isMap = (path: FieldPath): boolean | undefined => {
    const known = valueAt(declared, path) ?? undefined;
    return known === undefined ? undefined : isObject(known);
  };
  const read = [...chart.files.keys()]
    .filter((path) => path.startsWith('templates/'))
    .flatMap((path) => keysReadBy(chartFileText(chart, path) ?? '', isMap));
  const unlisted = read.filter((path) => valueAt(declared, path) === undefined);
  return asObject(unlisted.map((path) => nested(path, null)).reduce(filled, declared));
});

/** The defaults, with those of a library where its templates read them. */
export const defaultsInUse = memoize((chart: Chart): JsonObject => {
  const libraries = chart.subcharts.filter(isLibrary).map(defaultsOf);
  return asObject(libraries.reduce(filled, allDefaultsOf(chart)));
});

function isLibrary({ metadata }: Chart): boolean {
  return metadata.type === 'library';
}

function nested(path: FieldPath, value: Json): Json {
  return path.length === 0 ? value : withValueAt({}, path, value);
}

/** The first, with what only the second knows. */
function filled(first: Json | undefined, second: Json | undefined): Json {
  if (isObject(first) && isObject(second)) {
    const added = Object.entries(second).flatMap(([key, value]) =>
      value === undefined ? [] : [[key, filled(own(first, key), value)] as const],
    );
    return { ...first, ...Object.fromEntries(added) };
  }
  if (Array.isArray(first) && Array.isArray(second) && second.length > 0) return [filled(first[0], second[0])];
  return first ?? second ?? null;
}

const DEEPEST_SCHEMA = 9;

function exampleOf(schema: JsonObject, root: JsonObject, above: readonly JsonObject[]): Json {
  if (above.includes(schema) || above.length > DEEPEST_SCHEMA) return null;
  const of = (part: Json | undefined): Json => exampleOf(asObject(part), root, [...above, schema]);
  const { $ref, properties, additionalProperties, patternProperties, items, type, allOf, anyOf, oneOf } = schema;
  const target = typeof $ref === 'string' && $ref.startsWith('#/') ? valueAt(root, $ref.split('/').slice(1)) : null;
  const parts = objectsIn([target ?? null, ...[allOf, anyOf, oneOf].flatMap(asArray)]).map(of);
  const [anyKey] = objectsIn([
    additionalProperties ?? null,
    ...Object.values(asObject(patternProperties)).map(asObject),
  ]);
  const fields = Object.entries({ ...asObject(properties), ...(anyKey && { [ANY_KEY]: anyKey }) });
  if (fields.length > 0) parts.unshift(Object.fromEntries(fields.map(([key, part]) => [key, of(part)])));
  if (isObject(items)) parts.unshift([of(items)]);
  const blanks: JsonObject = { object: {}, array: [], string: '', integer: 0, number: 0, boolean: false };
  const name = [type].flat().find((one) => one !== 'null');
  return [...parts, typeof name === 'string' ? own(blanks, name) : null].reduce(filled, null) ?? null;
}

/** For a map whose keys are names that the user chooses, such as `service.main`: what one entry looks like. */
export const entryOf = memoize((map: JsonObject): JsonObject | undefined => {
  const children = Object.values(map).filter((child) => child !== null && child !== undefined);
  const entry = asObject(children.filter(isObject).reduce(filled, {}));
  return (children.every(isObject) || isObject(own(map, ANY_KEY))) && !isBlank(entry) ? entry : undefined;
});

/** The shape of one child. A key that the chart does not list is like the other entries of its map. */
export function childOf(shape: Json | undefined, step: string | number): Json | undefined {
  if (typeof step === 'number') return asArray(shape)[0];
  if (!isObject(shape)) return undefined;
  const [listed, any] = [own(shape, step), own(shape, ANY_KEY)];
  return listed === undefined
    ? (entryOf(shape) ?? any)
    : isObject(any) && isObject(listed)
      ? filled(listed, any)
      : listed;
}

export function shapeAt(shape: Json | undefined, path: FieldPath): Json | undefined {
  return path.reduce(childOf, shape);
}

/** Each key of the maps below, down to `depth`. */
export function* keysIn(shape: Json | undefined, depth = Infinity, above: FieldPath = []): Generator<FieldPath> {
  if (depth === 0) return;
  for (const [key, child] of Object.entries(asObject(shape))) {
    if (key === ANY_KEY) continue;
    yield [...above, key];
    yield* keysIn(child, depth - 1, [...above, key]);
  }
}

/** Whether the old chart knew a step of this key that the new chart does not. */
export function isDropped(path: FieldPath, old: Chart, next: Chart): boolean {
  const known = path.findIndex((_, index) => valueAt(shapeOf(next), path.slice(0, index + 1)) === undefined);
  return known >= 0 && valueAt(shapeOf(old), path.slice(0, known + 1)) !== undefined;
}

/** Whether the chart has a place for a scalar at this key. */
export function takesScalarAt(path: FieldPath, chart: Chart): boolean {
  const shape = shapeAt(shapeOf(chart), path);
  return shape === null || (shape !== undefined && typeof shape !== 'object');
}

/** The last names of the keys that a template demands with `required`. */
export const requiredNamesOf = memoize((chart: Chart): Set<string> => {
  const templates = [...chartTree(chart)].flatMap((one) =>
    [...one.files.keys()].filter((path) => path.startsWith('templates/')).map((path) => chartFileText(one, path) ?? ''),
  );
  const actions = templates.filter((text) => text.includes('required')).flatMap(actionsIn);
  const tokens = actions.flatMap((action) =>
    action.tokens.some(({ text }) => text === 'required') ? action.tokens : [],
  );
  return new Set(
    tokens.flatMap(({ text }) => /^[.$][\w.]*\.(\w+)$|^\.(\w+)$/.exec(text)?.slice(1).filter(Boolean) ?? []),
  );
});
