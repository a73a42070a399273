export type ScalarType =
  'string' | 'boolean' | 'int32' | 'int64' | 'number' | 'bytes' | 'time' | 'quantity' | 'intOrString';

/** What the server's schema says about a value. */
export type Shape = ScalarShape | ListShape | MapShape | StructShape | typeof ANY;

export const ANY = { is: 'any' } as const;

interface ScalarShape {
  readonly is: 'scalar';
  readonly type: ScalarType;
  readonly values?: readonly string[];
}

export interface ListShape {
  readonly is: 'list';
  readonly item: Shape;
  /** What identifies an entry under server-side apply. Empty for a set of scalars; absent when the list is one value. */
  readonly keys?: readonly string[];
  /** Whether a client-side patch merges the entries, and by which field. */
  readonly merges: boolean;
  readonly mergeKey?: string;
}

interface MapShape {
  readonly is: 'map';
  readonly item: Shape;
  /** Server-side apply treats it as one value. */
  readonly atomic: boolean;
}

export interface StructShape {
  readonly is: 'struct';
  /** Such as `core.Container`. A version other than v1 is part of it: `autoscaling.v2.MetricSpec`. */
  readonly name: string;
  readonly fields: () => ReadonlyMap<string, Field>;
  readonly atomic: boolean;
  /** A client-side patch clears the fields that the manifest does not name, or replaces the whole. */
  readonly patch?: 'retainKeys' | 'replace';
  /** A custom resource: fields other than the known ones may hold anything. */
  readonly open?: boolean;
}

export interface Field {
  readonly shape: Shape;
  /** No pointer in Go: its zero value and its absence are the same. */
  readonly plain: boolean;
}

/** Undefined for a field that the schema does not have. */
export function shapeBelow(shape: Shape | undefined, step: string | number): Shape | undefined {
  if (shape?.is === 'struct') return shape.fields().get(String(step))?.shape ?? (shape.open ? ANY : undefined);
  if (shape?.is === 'list' || shape?.is === 'map') return shape.item;
  return shape?.is === 'any' ? ANY : undefined;
}
