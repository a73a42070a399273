import { counted, listOf } from '../../model/words';
import { type Json, asArray, isObject, objectsIn, own, sameJson, stringsIn } from '../../util/json';
import { type Field, fieldsIn, identityOf } from './fields';
import { fitsFormat } from './formats';
import { compilePattern } from './pattern';
import { EMBEDDED_RESOURCE, LIST_MAP_KEYS, type Schema, admitsType, typeOfValue, typesOf } from './schema';
import type { Violation } from './violation';

/** What the OpenAPI keywords of one field's schema refuse. The fields below it have their own turn. */
export function* keywordViolations(field: Field): Generator<Violation> {
  const { value, schema, path } = field;
  const types = typesOf(schema);
  if (!admitsType(types, typeOfValue(value)) && (value !== null || schema.nullable !== true)) {
    yield { kind: 'type', path, problem: `must be of type ${types?.join(' or ')}, not ${typeOfValue(value)}` };
    return;
  }
  for (const problem of [...valueProblems(value, schema), ...junctorProblems(field)]) {
    yield { kind: 'value', path, problem };
  }
  yield* formatViolations(field);
  yield* missingFields(field);
  yield* duplicateItems(field);
}

function* valueProblems(value: Json, schema: Schema): Generator<string> {
  const allowed = asArray(schema.enum);
  if (allowed.length > 0 && !allowed.some((option) => sameJson(option, value))) {
    yield `must be one of ${describeValues(allowed)}`;
  }
  if (typeof value === 'number') yield* numberProblems(value, schema);
  if (Array.isArray(value)) yield* sizeProblems(value.length, schema.minItems, schema.maxItems, 'item');
  if (isObject(value))
    yield* sizeProblems(Object.keys(value).length, schema.minProperties, schema.maxProperties, 'key');
  if (typeof value !== 'string') return;
  yield* sizeProblems([...value].length, schema.minLength, schema.maxLength, 'character');
  if (typeof schema.pattern === 'string' && compilePattern(schema.pattern)?.matcher(value).find() === false) {
    yield `must match ${schema.pattern}`;
  }
}

export function describeValues(values: readonly Json[]): string {
  return listOf(values.map((value) => JSON.stringify(value)));
}

function* numberProblems(value: number, schema: Schema): Generator<string> {
  const { minimum, maximum, multipleOf, exclusiveMinimum, exclusiveMaximum } = schema;
  if (typeof minimum === 'number' && (exclusiveMinimum ? value <= minimum : value < minimum)) {
    yield `must be ${exclusiveMinimum ? 'above' : 'at least'} ${minimum}`;
  }
  if (typeof maximum === 'number' && (exclusiveMaximum ? value >= maximum : value > maximum)) {
    yield `must be ${exclusiveMaximum ? 'below' : 'at most'} ${maximum}`;
  }
  if (typeof multipleOf === 'number' && !isMultiple(value, multipleOf)) yield `must be a multiple of ${multipleOf}`;
}

export function isMultiple(value: number, factor: number): boolean {
  return Math.abs(value / factor - Math.round(value / factor)) < 1e-9;
}

function* sizeProblems(size: number, least: Json | undefined, most: Json | undefined, unit: string): Generator<string> {
  if (typeof least === 'number' && size < least) yield `must have at least ${counted(least, unit)}`;
  if (typeof most === 'number' && size > most) yield `must have at most ${counted(most, unit)}`;
}

function* junctorProblems(field: Field): Generator<string> {
  if (field.value === null) return;
  const fits = (schema: Schema): boolean =>
    [...fieldsIn({ ...field, schema })].every((part) =>
      [...keywordViolations(part)].every(({ kind }) => kind === 'unknown'),
    );
  const [allOf, anyOf, oneOf] = [
    objectsIn(field.schema.allOf),
    objectsIn(field.schema.anyOf),
    objectsIn(field.schema.oneOf),
  ];
  if (!allOf.every(fits)) yield 'must fit every schema under allOf';
  if (anyOf.length > 0 && !anyOf.some(fits)) yield 'must fit one of the schemas under anyOf';
  if (oneOf.length > 0 && oneOf.filter(fits).length !== 1) yield 'must fit exactly one of the schemas under oneOf';
  if (isObject(field.schema.not) && fits(field.schema.not)) yield 'must not fit the schema under not';
}

function* formatViolations({ value, schema: { format }, path }: Field): Generator<Violation> {
  if (typeof value !== 'string' || typeof format !== 'string') return;
  const fits = fitsFormat(value, format);
  if (fits === undefined) yield { kind: 'unknown', path, problem: `has the format ${format}, which is not modelled` };
  else if (!fits) yield { kind: 'value', path, problem: `must have the format ${format}` };
}

function* missingFields({ value, schema, path }: Field): Generator<Violation> {
  if (!isObject(value)) return;
  const implied = schema[EMBEDDED_RESOURCE] === true ? ['apiVersion', 'kind'] : [];
  for (const name of new Set([...stringsIn(schema.required), ...implied])) {
    if (own(value, name) === undefined) yield { kind: 'required', path: [...path, name], problem: 'is required' };
  }
}

function* duplicateItems({ value, schema, path }: Field): Generator<Violation> {
  const seen = new Set<string>();
  for (const [index, item] of asArray(value).entries()) {
    const identity = identityOf(item, schema);
    if (identity === undefined) return;
    if (seen.has(identity)) {
      const shared = listOf(stringsIn(schema[LIST_MAP_KEYS])) || 'value';
      yield { kind: 'duplicate', path: [...path, index], problem: `must not repeat the ${shared} of an earlier item` };
    }
    seen.add(identity);
  }
}
