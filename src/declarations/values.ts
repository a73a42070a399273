import type { ValuesLayer } from '../model/values';
import { CheckError } from '../util/errors';
import { isObject } from '../util/json';
import { type Origin, locate } from '../util/location';
import type { FieldPath } from '../util/path';
import { embeddedDocuments } from '../yaml/embedded';

/** Values that are written as a string in a field. */
export function readValuesText(text: string, origin: Origin, path: FieldPath): ValuesLayer[] {
  return embeddedDocuments(text, origin, path).map(toLayer);
}

/** One document of values. */
export function toLayer({ value, origin }: { value: unknown; origin: Origin }): ValuesLayer {
  if (!isObject(value)) throw new CheckError('values must be a map of keys', locate(origin));
  return { values: value, origin };
}
