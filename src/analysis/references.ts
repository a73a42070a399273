import { type Resource, annotationOf } from '../model/resource';
import { groupBy } from '../util/collections';
import { type Json, type JsonObject, asObject, asString, isObject, objectsIn } from '../util/json';
import { lazy, memoize } from '../util/memoize';
import { type FieldPath, valueAt } from '../util/path';
import type { Name } from './objects';
import {
  FREE_FIELDS,
  NAMING_ANNOTATIONS,
  NAMING_FIELDS,
  NAMING_SUFFIX,
  type NamingField,
  SECRET_MAKERS,
} from './reference-fields';

/** One place where an object names another. */
export interface Reference {
  readonly path: FieldPath;
  readonly target: Name;
  /** A Service's port, by name or by number. */
  readonly port?: string | number;
  /** The keys that it picks from a Secret or a ConfigMap. */
  readonly keys?: readonly string[];
  readonly readsAllKeys?: boolean;
  readonly optional?: boolean;
}

const fieldsByName = lazy(() => groupBy(NAMING_FIELDS, ([name]) => name));

export const referencesOf = memoize((source: Resource): Reference[] => [
  ...walk(source, source.body, []),
  ...annotatedIn(source),
]);

function annotatedIn(source: Resource): Reference[] {
  return NAMING_ANNOTATIONS.flatMap(([annotation, kind]) => {
    const name = annotationOf(source, annotation);
    return name
      ? { path: ['metadata', 'annotations', annotation], target: { kind, namespace: source.namespace, name } }
      : [];
  });
}

function* walk(source: Resource, value: Json | undefined, path: FieldPath): Generator<Reference> {
  const field = fieldAt(source, path);
  const reference = field && !Array.isArray(value) ? read(source, field, value, path) : undefined;
  if (reference) {
    yield reference;
  } else if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* walk(source, item, [...path, index]);
  } else if (isObject(value)) {
    for (const [key, item] of Object.entries(value)) {
      if (!FREE_FIELDS.has(key)) yield* walk(source, item, [...path, key]);
    }
  }
}

function fieldAt({ kind }: Resource, path: FieldPath): NamingField | undefined {
  const name = path.findLast((step) => typeof step === 'string') ?? '';
  if (SECRET_MAKERS.get(kind) === `spec.${name}`) return undefined;
  const suffix = NAMING_SUFFIX.exec(name)?.[0].replace(/^./, (initial) => initial.toLowerCase());
  return fieldsByName()
    .get(suffix ?? name)
    ?.find(([, { only }]) => only?.includes(kind) ?? true)?.[1];
}

function read(source: Resource, field: NamingField, value: Json | undefined, path: FieldPath): Reference | undefined {
  const map = asObject(value);
  const name = asString(value) ?? asString(map[field.nameIn ?? 'name']) ?? asString(map.name);
  if (!name) return undefined;
  const keys = [map, ...objectsIn(map.items)].flatMap(({ key }) => asString(key) ?? []);
  return {
    path,
    target: { kind: asString(map.kind) ?? field.kind, namespace: asString(map.namespace) ?? source.namespace, name },
    port: portIn(map) ?? field.defaultPort,
    keys,
    readsAllKeys: field.readsAllKeys && keys.length === 0,
    optional: map.optional === true,
  };
}

function portIn({ port, servicePort }: JsonObject): string | number | undefined {
  const given = isObject(port) ? port.name || port.number : (port ?? servicePort);
  return typeof given === 'string' || typeof given === 'number' ? given : undefined;
}

/** The name of the Secret that an object's controller writes for it. */
export function secretMadeBy({ kind, name, body }: Resource): string | undefined {
  const path = SECRET_MAKERS.get(kind);
  return path && (asString(valueAt(body, path)) || name);
}
