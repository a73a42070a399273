import { type Resource, describeResource } from '../model/resource';
import { originOfField } from '../model/written';
import { type Json, type JsonObject, asObject } from '../util/json';
import { type Location, type Origin, locate } from '../util/location';
import type { FieldPath } from '../util/path';

export function specOf(resource: Resource): JsonObject {
  return asObject(resource.body.spec);
}

/** A field that is meant as text, such as a version that YAML read as a number. Empty counts as absent. */
export function textOf(value: Json | undefined): string | undefined {
  return typeof value === 'object' || value === undefined || value === '' ? undefined : String(value);
}

/** The origin of a field. A live object has no file, so its name stands in. */
export function originAt(resource: Resource, path: FieldPath = []): Origin {
  return originOfField(resource, path) ?? { file: describeResource(resource) };
}

export function locationIn(origin: Origin, path: FieldPath = []): Location {
  return locate(origin, path) ?? { file: origin.file };
}

/** Where a field gets its value, which may be in a patch. */
export function locationOf(resource: Resource, path: FieldPath = []): Location {
  return locationIn(originAt(resource, path), path);
}
