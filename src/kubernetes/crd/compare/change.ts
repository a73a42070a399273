import type { Json } from '../../../util/json';
import type { FieldPath } from '../../../util/path';

/** `breaking` can fail an object or a client that worked; `minor` is worth a note; `compatible` only allows more. */
export type Impact = 'breaking' | 'minor' | 'compatible';

/** How one keyword of one schema differs. */
export interface KeywordChange {
  readonly kind: 'added' | 'removed' | 'type' | 'required' | 'validation' | 'default' | 'deprecated' | 'unknown';
  readonly keyword?: string;
  readonly impact: Impact;
  /** Completes "spec.size ...". */
  readonly what: string;
  readonly before?: Json;
  readonly after?: Json;
}

export interface SchemaChange extends KeywordChange {
  /** The field in an object. `EACH_ITEM` and `EACH_KEY` stand for any item of a list and any key of a map. */
  readonly field: readonly string[];
  /** Its place below the root of the schema. */
  readonly schemaPath: FieldPath;
}

export const EACH_ITEM = '[]';
export const EACH_KEY = '*';

/** `spec.ports[].name`. */
export function formatField(field: readonly string[]): string {
  return field.join('.').replaceAll(`.${EACH_ITEM}`, EACH_ITEM) || 'the object';
}
