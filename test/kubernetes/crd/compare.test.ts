import fc from 'fast-check';
import { validateSchemaCompatibility } from 'json-schema-diff-validator';
import { describe, expect, test } from 'vitest';
import { prune, withDefaults } from '../../../src/kubernetes/crd/coerce';
import { formatField } from '../../../src/kubernetes/crd/compare/change';
import { compareSchemas } from '../../../src/kubernetes/crd/compare/schemas';
import { fieldsIn, rootField } from '../../../src/kubernetes/crd/fields';
import { keywordViolations } from '../../../src/kubernetes/crd/validate';
import { INT_OR_STRING, PRESERVE, SET, integer, keyedBy, list, object, rules, string } from '../../support/crds';

const changesOf = (before, after) => compareSchemas(object({ field: before }), object({ field: after }));
const breaks = (before, after) => changesOf(before, after).some(({ impact }) => impact === 'breaking');
const map = (values) => ({ type: 'object', additionalProperties: values });
const needs = (...names) => names.map((name) => ({ required: [name] }));
const ab = { a: string(), b: string() };

/** Loose, then strict. */
const ORDERED = {
  'a field': [object(ab), object({ a: string() })],
  'number to integer': [{ type: 'number' }, integer()],
  'int-or-string to string': [{ ...INT_OR_STRING, anyOf: [{ type: 'integer' }, { type: 'string' }] }, string()],
  'anything to string': [PRESERVE, string()],
  required: [object(ab), object(ab, { required: ['a'] })],
  'a first enum': [string(), string({ enum: ['a'] })],
  enum: [string({ enum: ['a', 'b'] }), string({ enum: ['b'] })],
  maximum: [integer({ maximum: 5 }), integer({ maximum: 4 })],
  'a negative minimum': [integer(), integer({ minimum: -5 })],
  'an exclusive bound': [
    { type: 'number', minimum: 0 },
    { type: 'number', minimum: 0, exclusiveMinimum: true },
  ],
  multipleOf: [integer({ multipleOf: 2 }), integer({ multipleOf: 4 })],
  minLength: [string(), string({ minLength: 1 })],
  maxLength: [string(), string({ maxLength: 9 })],
  minItems: [list(string(), { minItems: 1 }), list(string(), { minItems: 2 })],
  maxItems: [list(string()), list(string(), { maxItems: 2 })],
  minProperties: [map(string()), { ...map(string()), minProperties: 1 }],
  maxProperties: [map(string()), { ...map(string()), maxProperties: 1 }],
  pattern: [string(), string({ pattern: '^a' })],
  'another pattern': [string({ pattern: '^(http|https|socks5)://.+$' }), string({ pattern: '^http(s)?://.+$' })],
  'a pattern for an enum': [string({ pattern: '^[a-z]+$', maxLength: 3 }), string({ enum: ['a', 'bc'] })],
  format: [string(), string({ format: 'date' })],
  'integer width': [integer({ format: 'int64' }), integer({ format: 'int32' })],
  nullable: [string({ nullable: true }), string()],
  'unknown fields': [object({}, PRESERVE), object({})],
  'a whole schema for a free-form object': [object({}, PRESERVE), object(ab)],
  'a map for fixed keys': [map(string()), object(ab)],
  'a set': [list(string()), list(string(), SET)],
  'map keys': [list(object(ab), keyedBy('a', 'b')), list(object(ab), keyedBy('a'))],
  'a CEL rule': [string(rules('true')), string(rules('true', "self != ''"))],
  'the items of a list': [list(string()), list(string({ maxLength: 1 }))],
  'the values of a map': [map(string()), map(string({ maxLength: 1 }))],
  allOf: [integer({ allOf: [{ minimum: 1 }] }), integer({ allOf: [{ maximum: 5 }, { minimum: 1 }] })],
  anyOf: [object(ab, { anyOf: needs('a', 'b') }), object(ab, { anyOf: needs('b') })],
  'a field under anyOf': [
    object(ab, { anyOf: [{}] }),
    object(ab, { anyOf: [{ properties: { a: { minLength: 1 } } }] }),
  ],
  oneOf: [object(ab), object(ab, { oneOf: needs('a', 'b') })],
  'oneOf with a new field': [
    object({ ...ab, c: string() }, { oneOf: needs('a', 'b', 'c') }),
    object(ab, { oneOf: needs('a', 'b') }),
  ],
  not: [string({ not: { enum: ['a'] } }), string({ not: { enum: ['a', 'b'] } })],
};

test.each(Object.entries(ORDERED))('%s: tightening breaks, and loosening does not', (_, [loose, strict]) => {
  expect(breaks(loose, strict)).toBe(true);
  expect(breaks(strict, loose)).toBe(false);
  expect(changesOf(strict, loose)).not.toEqual([]);
});

test.each(
  Object.entries({
    type: [string(), integer()],
    pattern: [string({ pattern: 'a' }), string({ pattern: 'b' })],
    'a pattern that misses a value of an enum': [string({ pattern: '^[a-z]+$' }), string({ enum: ['a', 'B'] })],
    default: [string({ default: 'a' }), string({ default: 'b' })],
    'a default or none': [string({ default: 'a' }), string()],
    'an alternative that old values can fit too': [
      object(ab, { oneOf: needs('a') }),
      object(ab, { oneOf: needs('a', 'b') }),
    ],
    'a field among unknown ones': [object({ a: string() }, PRESERVE), object({}, PRESERVE)],
    'an embedded resource': [object({}), object({}, { 'x-kubernetes-embedded-resource': true })],
    'an unknown keyword': [string(), string({ 'x-kubernetes-novelty': 1 })],
    'a keyword named constructor': [string(), string({ constructor: 1 })],
  }),
)('%s: breaks both ways', (_, [a, b]) => {
  expect([breaks(a, b), breaks(b, a)]).toEqual([true, true]);
});

test.each(
  Object.entries({
    description: [string({ description: 'a' }), string({ description: 'b', example: 'c' })],
    order: [
      object(ab, { required: ['a', 'b'], oneOf: needs('a', 'b') }),
      object(ab, { required: ['b', 'a'], oneOf: needs('b', 'a') }),
    ],
    'enum order': [string({ enum: ['a', 'b'] }), string({ enum: ['b', 'a'] })],
    'spelt-out defaults': [
      list(string()),
      list(string({ nullable: false }), { minItems: 0, 'x-kubernetes-list-type': 'atomic' }),
    ],
    'one pattern in two spellings': [string({ pattern: '^[0-9]+$' }), string({ pattern: '^\\d\\d*$' })],
    'one bound in two spellings': [integer({ minimum: 1 }), integer({ minimum: 0, exclusiveMinimum: true })],
    "a rule's spacing and message": [
      string(rules("self!=''")),
      string(rules({ rule: "self\n  != ''", message: 'empty' })),
    ],
  }),
)('%s: is no change', (_, [a, b]) => {
  expect([changesOf(a, b), changesOf(b, a)]).toEqual([[], []]);
});

test('names the field through lists and maps, even when it is called like a keyword', () => {
  const [change] = changesOf(list(map(object({ minItems: string() }))), list(map(object({}))));
  expect([change.kind, formatField(change.field)]).toEqual(['removed', 'field[].*.minItems']);
});

describe("a copy of one of Kubernetes' types", () => {
  const container = (more) => object({ stdinOnce: string(), terminationMessagePolicy: string(), ...more });

  test('changes with a note', () => {
    expect(changesOf(container({ gone: string() }), container({}))).toMatchObject([
      { kind: 'removed', impact: 'minor' },
    ]);
  });

  test('still breaks when it goes as a whole', () => {
    expect(breaks(object({ sidecar: container({}) }), object({}))).toBe(true);
  });
});

describe('json-schema-diff-validator as a second opinion', () => {
  const objects = (before, after) => {
    try {
      validateSchemaCompatibility(object({ field: before }), object({ field: after }));
      return false;
    } catch {
      return true;
    }
  };

  test('it objects to the same tightenings', () => {
    const disputed = Object.entries(ORDERED).filter(
      ([, [loose, strict]]) => objects(loose, strict) !== breaks(loose, strict),
    );
    expect(disputed.map(([name]) => name)).toEqual([]);
  });

  test('it agrees that an optional field may be added', () => {
    const [before, after] = [object({ a: string() }), object(ab)];
    expect([objects(before, after), breaks(before, after)]).toEqual([false, false]);
  });
});

test('a change that is not called breaking keeps every value that fitted', () => {
  const small = fc.integer({ min: 0, max: 2 });
  const some = (keywords, type) =>
    fc.record({ type: fc.constant(type), ...keywords }, { requiredKeys: ['type'], noNullPrototype: true });
  const leaf = fc.oneof(
    some({ minimum: small, maximum: small, exclusiveMaximum: fc.boolean(), nullable: fc.boolean() }, 'integer'),
    some(
      {
        enum: fc.subarray([0, 1, 2]),
        anyOf: fc.array(fc.record({ minimum: small }), { maxLength: 2 }),
        not: fc.record({ maximum: small }),
      },
      'integer',
    ),
  );
  const schema = some(
    {
      properties: fc.record({ a: leaf }, { requiredKeys: [] }),
      required: fc.subarray(['a']),
      'x-kubernetes-preserve-unknown-fields': fc.constant(true),
    },
    'object',
  );
  const values = [{}, ...[-1, 0, 1, 2, 3, null, 'x'].map((a) => ({ a }))];
  const fits = (value, candidate) =>
    prune(value, candidate).dropped.length === 0 &&
    [...fieldsIn(rootField(withDefaults(value, candidate), candidate))].every(
      (field) => [...keywordViolations(field)].length === 0,
    );

  let compatible = 0;
  const property = fc.property(schema, schema, (before, after) => {
    if (breaks(before, after)) return;
    compatible++;
    expect(values.filter((value) => fits(value, before) && !fits(value, after))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
  expect(compatible).toBeGreaterThan(200);
});
