// The readers take a field that is misspelt, misplaced or mistyped for absent. This names each such field.
import { PLACEHOLDER } from '../model/circumstances';
import type { NotChecked } from '../model/finding';
import { type Resource, describeResource, groupKindOf } from '../model/resource';
import { type Json, type JsonObject, asArray, asObject, isObject } from '../util/json';
import { formatLocation } from '../util/location';
import { type FieldPath, formatPath } from '../util/path';
import { didYouMean } from '../util/suggest';
import { locationOf } from './fields';
import { type Fields, SPEC_SHAPES, type Shape } from './shapes';

interface Fault {
  readonly path: FieldPath;
  /** Absent when it may be a new field. */
  readonly mistake?: string;
}

/** A variable, a template or a placeholder may yet turn into a value of any type. */
const UNFILLED = new RegExp(`\\$\\{|\\{\\{|${PLACEHOLDER}`);

/**
 * For the Flux and Argo CD objects among `resources`; a live one has been through its CRD. What the user wrote in such a
 * field was not checked, so each keeps a run from passing.
 */
export function unreadFieldsOf(resources: readonly Resource[]): NotChecked[] {
  return resources.flatMap((resource) =>
    fieldMistakesOf(resource).map(({ path, mistake }) => ({
      what: `${formatPath(path)} of ${describeResource(resource)}`,
      why: `${formatLocation(locationOf(resource, path))}: ${mistake}`,
    })),
  );
}

/** In any API version. A field that resembles none that is known is no mistake, as a newer controller may have it. */
export function fieldMistakesOf(resource: Resource): Required<Fault>[] {
  return faultsOf(resource).flatMap(({ path, mistake }) => (mistake ? { path, mistake } : []));
}

function faultsOf(resource: Resource): Fault[] {
  const spec = resource.live ? undefined : SPEC_SHAPES.get(groupKindOf(resource));
  if (!spec) return [];
  const top: Fields = {
    apiVersion: 'any',
    kind: 'any',
    metadata: 'any',
    status: 'any',
    sops: 'any',
    operation: 'any',
    spec,
  };
  return [...faultsIn(resource.body, top, [], new Set(namesIn(spec)))];
}

/** `elsewhere` holds the names of all the kind's fields, at any depth. */
function* faultsIn(
  value: Json | undefined,
  shape: Shape,
  path: FieldPath,
  elsewhere: ReadonlySet<string>,
): Generator<Fault> {
  if (value === undefined || value === null || shape === 'any') return;
  if (typeof value === 'string' && UNFILLED.test(value)) return;
  const expected = expectedType(value, shape);
  if (expected) yield { path, mistake: `it must be ${expected}` };
  else if (isList(shape)) {
    for (const [index, item] of asArray(value).entries()) yield* faultsIn(item, shape[0], [...path, index], elsewhere);
  } else if (typeof shape === 'object') {
    for (const [key, item] of Object.entries(asObject(value))) {
      const known = Object.hasOwn(shape, key) ? shape[key] : undefined;
      if (known) yield* faultsIn(item, known, [...path, key], elsewhere);
      // `$patch` is Kustomize's.
      else if (!key.startsWith('$'))
        yield { path: [...path, key], mistake: mistakeIn(key, asObject(value), shape, elsewhere) };
    }
  }
}

function isList(shape: Shape): shape is readonly [Shape] {
  return Array.isArray(shape);
}

/** The type that a value should have, if it has another. */
function expectedType(value: Json, shape: Shape): string | undefined {
  if (shape === 'text') return typeof value === 'object' ? 'text' : undefined;
  if (shape === 'flag') return typeof value === 'boolean' ? undefined : 'true or false, without quotes';
  if (isList(shape)) return Array.isArray(value) ? undefined : 'a list';
  return isObject(value) ? undefined : 'a map';
}

function mistakeIn(
  key: string,
  holder: JsonObject,
  fields: Fields,
  elsewhere: ReadonlySet<string>,
): string | undefined {
  const unused = Object.keys(fields).filter((field) => (holder[field] ?? null) === null);
  const guess = didYouMean(key, unused);
  if (elsewhere.has(key)) return `there is no such field at this level${guess || '; check its indentation'}`;
  if (guess) return `there is no such field${guess}`;
  const empty = unused.find((field) => holder[field] === null);
  return empty && `there is no such field, and ${empty} is empty; check its indentation`;
}

function* namesIn(shape: Shape): Generator<string> {
  if (typeof shape === 'string') return;
  if (!isList(shape)) yield* Object.keys(shape);
  for (const inner of Object.values(shape)) yield* namesIn(inner);
}
