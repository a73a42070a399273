import { type JsonObject, isObject } from '../util/json';
import { type Location, type Origin, locate } from '../util/location';
import { type FieldPath, valueAt } from '../util/path';

export const SET_FLAGS = ['set-json', 'set', 'set-string', 'set-file', 'set-literal'] as const;
export type SetFlag = (typeof SET_FLAGS)[number];

/** Values as the user gave them. As in Helm, files and inline values merge in order, and every flag beats them. */
export type ValuesInput =
  /** `content` stands in for what the file holds. */
  | { kind: 'file'; path: string; content?: Uint8Array }
  /** `layers` tells where the keys are written, when `values` was merged from several places. */
  | { kind: 'inline'; values: JsonObject; origin?: Origin; layers?: readonly ValuesLayer[] }
  | { kind: 'flag'; flag: SetFlag; expression: string; location?: Location };

export interface ValuesLayer {
  readonly values: JsonObject;
  readonly origin?: Origin;
}

export interface UserValues {
  /** What Helm stores as the release's `config`: the user's values alone, without the chart's defaults. */
  readonly merged: JsonObject;
  /** Weakest first. */
  readonly layers: readonly ValuesLayer[];
}

export const NO_VALUES: UserValues = { merged: {}, layers: [] };

/** The line that gives a key its value. */
export function locateValue({ layers }: UserValues, path: FieldPath): Location | undefined {
  return locate(layers.findLast((layer) => valueAt(layer.values, path) !== undefined)?.origin, path);
}

/** Helm's merge of values files: maps merge, and anything else, `null` included, replaces. */
export function mergeValues(base: JsonObject, overlay: JsonObject): JsonObject {
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(overlay)) {
    const current = merged.get(key);
    merged.set(key, isObject(current) && isObject(value) ? mergeValues(current, value) : value);
  }
  return Object.fromEntries(merged);
}
