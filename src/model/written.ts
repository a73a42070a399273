// Where the parts of an object are written, when patches and generators put it together.
import { type JsonObject, sameJson } from '../util/json';
import type { Origin } from '../util/location';
import { type FieldPath, valueAt } from '../util/path';
import type { Resource } from './resource';

/** A piece of YAML and where it is written. */
export interface Written {
  readonly value: JsonObject;
  readonly origin: Origin;
  /** In a kustomization that a controller added patches to: where each entry of `patches` is written. */
  readonly originOfPatch?: (index: number) => Origin;
}

/** A built object is written in several places: its own file, then patches and a generator's files. */
export interface BuiltOrigin extends Origin {
  readonly parts: () => readonly Written[];
}

/** What patches and generators put into an object, in the order that they did. */
export function partsOf({ origin }: Resource): readonly Written[] {
  return origin && 'parts' in origin ? (origin as BuiltOrigin).parts() : [];
}

/** The origin of an object once one more patch has written to it. */
export function withPart(resource: Resource, part: Written): BuiltOrigin {
  return { ...(resource.origin ?? part.origin), parts: () => [...partsOf(resource), part] };
}

/** The origin of the file that gave a field its value. */
export function originOfField(resource: Resource, path: FieldPath): Origin | undefined {
  const built = valueAt(resource.body, path);
  const setter = partsOf(resource).findLast(
    ({ value }) => built !== undefined && sameJson(valueAt(value, path), built),
  );
  return setter?.origin ?? resource.origin;
}
