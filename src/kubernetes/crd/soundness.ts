import { type Resource, annotationOf } from '../../model/resource';
import { type Json, isObject, objectsIn, stringsIn } from '../../util/json';
import { type FieldPath, formatPath, valueAt } from '../../util/path';
import { ruleViolations } from './cel/rules';
import { prune } from './coerce';
import { EACH_ITEM, EACH_KEY, formatField } from './compare/change';
import { type CrdVersion, definitionOf } from './definition';
import { fieldsIn, rootField } from './fields';
import { compilePattern } from './pattern';
import {
  INT_OR_STRING,
  LIST_MAP_KEYS,
  LIST_TYPE,
  MAP_TYPE,
  PRESERVE_UNKNOWN,
  type Schema,
  propertiesOf,
  propertyOf,
} from './schema';
import { keywordViolations } from './validate';

/** A reason for the server to refuse a CRD. */
export interface Flaw {
  readonly path: FieldPath;
  readonly problem: string;
}

const TYPES = new Set<Json>(['array', 'boolean', 'integer', 'number', 'object', 'string']);
const UNSUPPORTED = [
  '$ref',
  'id',
  'definitions',
  'dependencies',
  'patternProperties',
  'additionalItems',
  'uniqueItems',
];
const NOT_IN_JUNCTORS = ['type', 'description', 'title', 'default', 'nullable', 'additionalProperties'];

/**
 * What the server checks in a CRD of `apiextensions.k8s.io/v1`, but for the types and the cost of its CEL rules.
 * Parts of the schema that it shares with `accepted`, a CRD that the server has, are passed over.
 */
export function* flawsOf(crd: Resource, accepted?: Resource): Generator<Flaw> {
  const { name, group, versions } = definitionOf(crd);
  const plural = valueAt(crd.body, 'spec.names.plural');
  if (typeof plural === 'string' && name !== `${plural}.${group}`) {
    yield { path: ['metadata', 'name'], problem: `its name must be ${plural}.${group}` };
  }
  if (/(?:^|\.)(?:k8s|kubernetes)\.io$/.test(group) && !annotationOf(crd, 'api-approved.kubernetes.io')) {
    yield {
      path: ['metadata', 'annotations'],
      problem: `the group ${group} needs the annotation api-approved.kubernetes.io`,
    };
  }
  if (valueAt(crd.body, 'spec.preserveUnknownFields') === true) {
    yield { path: ['spec', 'preserveUnknownFields'], problem: 'spec.preserveUnknownFields cannot be true' };
  }
  const stored = versions.filter((version) => version.storage).length;
  if (stored !== 1)
    yield { path: ['spec', 'versions'], problem: `exactly one version must be the storage version, not ${stored}` };
  for (const version of versions) {
    if (versions.find((other) => other.name === version.name) !== version) {
      yield { path: [...version.path, 'name'], problem: `version ${version.name} is listed twice` };
    }
    const former = accepted && definitionOf(accepted).versions.find((other) => other.name === version.name);
    if (isObject(valueAt(crd.body, version.schemaPath)))
      yield* schemaFlaws(version.schema, former?.schema, [], version.schemaPath, version);
    else yield { path: version.path, problem: `version ${version.name} has no schema` };
  }
}

function* schemaFlaws(
  schema: Schema,
  accepted: Json | undefined,
  field: readonly string[],
  path: FieldPath,
  version: CrdVersion,
): Generator<Flaw> {
  if (schema === accepted) return;
  const problems = [
    ...(field.length === 0 ? rootProblems(schema) : []),
    ...structureProblems(schema),
    ...listProblems(schema),
    ...junctorProblems(schema),
    ...(field.includes('metadata') ? [] : defaultProblems(schema)),
  ];
  if (problems.length > 0)
    yield { path, problem: `in ${version.name}, ${formatField(field)} ${problems.join(', and ')}` };
  for (const [name, property] of propertiesOf(schema)) {
    yield* schemaFlaws(
      property,
      valueAt(accepted, ['properties', name]),
      [...field, name],
      [...path, 'properties', name],
      version,
    );
  }
  for (const [keyword, step] of [
    ['items', EACH_ITEM],
    ['additionalProperties', EACH_KEY],
  ] as const) {
    const child = schema[keyword];
    if (isObject(child))
      yield* schemaFlaws(child, valueAt(accepted, [keyword]), [...field, step], [...path, keyword], version);
  }
}

function* rootProblems(schema: Schema): Generator<string> {
  if (schema.type && schema.type !== 'object') yield 'must be of type object';
  if (schema.additionalProperties != null) yield 'cannot have additionalProperties';
  if (schema.nullable === true) yield 'cannot be nullable';
  const metadata = propertiesOf(propertyOf(schema, 'metadata') ?? {});
  if (metadata.some(([name]) => name !== 'name' && name !== 'generateName')) {
    yield 'may describe only name and generateName of its metadata';
  }
}

function* structureProblems(schema: Schema): Generator<string> {
  const { type, additionalProperties, pattern } = schema;
  if (type && !TYPES.has(type)) yield `has the unknown type ${JSON.stringify(type)}`;
  if (!type && schema[INT_OR_STRING] !== true && schema[PRESERVE_UNKNOWN] !== true) yield 'has no type';
  if (type === 'array' && !isObject(schema.items)) yield 'is an array with no schema for its items';
  if (propertiesOf(schema).length > 0 && (additionalProperties === false || isObject(additionalProperties))) {
    yield 'has both properties and additionalProperties';
  }
  if (schema[PRESERVE_UNKNOWN] === false) yield `must leave out ${PRESERVE_UNKNOWN} instead of setting it to false`;
  if (typeof pattern === 'string' && !compilePattern(pattern)) yield 'has a pattern that Go cannot compile';
  for (const keyword of UNSUPPORTED) if (schema[keyword]) yield `uses ${keyword}, which a CRD may not`;
}

function* listProblems(schema: Schema): Generator<string> {
  const [listType, keys] = [schema[LIST_TYPE], stringsIn(schema[LIST_MAP_KEYS])];
  const items = isObject(schema.items) ? schema.items : {};
  if (listType && schema.type !== 'array') yield 'has a list type and is no array';
  if (schema[MAP_TYPE] && schema.type !== 'object') yield 'has a map type and is no object';
  if ((listType === 'map') !== keys.length > 0) yield `needs both the list type map and ${LIST_MAP_KEYS}, or neither`;
  if (listType === 'set' && items.type === 'object' && items[MAP_TYPE] !== 'atomic')
    yield 'is a set of objects that are not atomic';
  for (const key of keys) {
    const property = propertyOf(items, key);
    if (!property) yield `has the map key ${key}, which its items lack`;
    else if (property.default === undefined && !stringsIn(items.required).includes(key)) {
      yield `has the map key ${key}, which must be required or have a default`;
    }
  }
}

function* junctorProblems(schema: Schema): Generator<string> {
  // An int-or-string may spell out its two types.
  if (schema[INT_OR_STRING] === true) return;
  const branches = objectsIn([schema.allOf ?? [], schema.anyOf ?? [], schema.oneOf ?? [], schema.not ?? []].flat());
  const spellsIntOrString =
    branches.map((branch) => JSON.stringify(branch)).join() === '{"type":"integer"},{"type":"string"}';
  const misplaced = NOT_IN_JUNCTORS.find((keyword) => branches.some((branch) => branch[keyword]));
  if (misplaced && !spellsIntOrString) yield `has ${misplaced} inside allOf, anyOf, oneOf or not`;
}

function* defaultProblems(schema: Schema): Generator<string> {
  if (schema.default == null) return;
  const [unknown] = prune(schema.default, schema).dropped;
  if (unknown) yield `has a default with the unknown field ${formatPath(unknown)}`;
  const violation = [...fieldsIn(rootField(schema.default, schema))]
    .flatMap((field) => [...keywordViolations(field), ...ruleViolations(field)])
    .find(({ kind }) => kind !== 'unknown');
  if (violation) yield `has a default that does not fit: ${formatPath(violation.path) || 'it'} ${violation.problem}`;
}
