import { type Json, type JsonObject, asArray, asObject, isObject } from '../../util/json';
import type { FieldPath } from '../../util/path';
import type { Shape, StructShape } from './shape';

interface Struct {
  readonly value: JsonObject;
  readonly shape: StructShape;
  readonly path: FieldPath;
}

/** Visits every struct in an object, parents first, so that what a visit adds is visited too. */
export function visitStructs(
  value: Json | undefined,
  shape: Shape,
  visit: (struct: Struct) => void,
  path: FieldPath = [],
): void {
  if (shape.is === 'list' && isNested(shape.item)) {
    asArray(value).forEach((item, index) => visitStructs(item, shape.item, visit, [...path, index]));
  } else if (shape.is === 'map' && isNested(shape.item)) {
    for (const [key, item] of Object.entries(asObject(value))) visitStructs(item, shape.item, visit, [...path, key]);
  } else if (shape.is === 'struct' && isObject(value)) {
    visit({ value, shape, path });
    for (const [name, item] of Object.entries(value)) {
      const below = shape.fields().get(name)?.shape;
      if (below && isNested(below)) visitStructs(item, below, visit, [...path, name]);
    }
  }
}

function isNested(shape: Shape): boolean {
  return shape.is !== 'scalar' && shape.is !== 'any';
}
