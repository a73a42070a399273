import type { ValuesInput, ValuesLayer } from '../model/values';
import { readText } from '../sources/files';
import { type Place, nameIn } from '../sources/tree';
import { CheckError } from '../util/errors';
import { isObject } from '../util/json';
import { type Origin, locate } from '../util/location';
import type { FieldPath } from '../util/path';
import { parseDocuments } from '../yaml/documents';
import { embeddedDocuments } from '../yaml/embedded';

export function readValuesFile({ tree, path }: Place): ValuesLayer[] {
  return parseDocuments(readText(path), nameIn(tree, path)).map(toLayer);
}

/** Values that are written as a string in a field. */
export function readValuesText(text: string, origin: Origin, path: FieldPath): ValuesLayer[] {
  return embeddedDocuments(text, origin, path).map(toLayer);
}

function toLayer({ value, origin }: { value: unknown; origin: Origin }): ValuesLayer {
  if (!isObject(value)) throw new CheckError('values must be a map of keys', locate(origin));
  return { values: value, origin };
}

export function asInputs(layers: readonly ValuesLayer[]): ValuesInput[] {
  return layers.map(({ values, origin }) => ({ kind: 'inline', values, origin }));
}
