import { type Json, type JsonObject, asObject, isObject, own } from '../../util/json';

/** An OpenAPI schema as a CRD holds it. Any keyword may have any shape. */
export type Schema = JsonObject;

export const PRESERVE_UNKNOWN = 'x-kubernetes-preserve-unknown-fields';
export const INT_OR_STRING = 'x-kubernetes-int-or-string';
export const EMBEDDED_RESOURCE = 'x-kubernetes-embedded-resource';
export const LIST_TYPE = 'x-kubernetes-list-type';
export const LIST_MAP_KEYS = 'x-kubernetes-list-map-keys';
export const MAP_TYPE = 'x-kubernetes-map-type';
export const VALIDATIONS = 'x-kubernetes-validations';

/** What every resource has, whatever its schema says. */
export const RESOURCE_FIELDS = new Set(['apiVersion', 'kind', 'metadata']);

export function propertiesOf(schema: Schema): [string, Schema][] {
  return Object.entries(asObject(schema.properties)).map(([name, property]) => [name, asObject(property)]);
}

export function propertyOf(schema: Schema, name: string): Schema | undefined {
  const property = own(asObject(schema.properties), name);
  return property === undefined ? undefined : asObject(property);
}

/** The schema of a key's value: the property's own, or that of the map's values. */
export function schemaOfKey(schema: Schema, key: string): Schema | undefined {
  return propertyOf(schema, key) ?? (isObject(schema.additionalProperties) ? schema.additionalProperties : undefined);
}

/** The JSON types that a schema admits, `null` aside; undefined when it admits any. */
export function typesOf(schema: Schema): string[] | undefined {
  if (schema[INT_OR_STRING] === true) return ['integer', 'string'];
  const types = [schema.type].flat().filter((type) => typeof type === 'string' && type !== '');
  return types.length > 0 ? (types as string[]) : undefined;
}

export function admitsType(types: readonly string[] | undefined, type: string): boolean {
  return !types || types.includes(type) || (type === 'integer' && types.includes('number'));
}

export function typeOfValue(value: Json): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  return Number.isInteger(value) ? 'integer' : typeof value;
}

/** The notice in a field's description, from `DEPRECATED:` or Go's `Deprecated:` to the end of its paragraph. */
export function deprecationOf({ description }: Schema): string | undefined {
  if (typeof description !== 'string') return undefined;
  const start = description.search(/(?<=^|\n|\. )(?:deprecated:|deprecated\.(?:\s|$))/i);
  return start < 0 ? undefined : description.slice(start).split('\n\n')[0]?.replace(/\s+/g, ' ').trim();
}
