import { type Json, type JsonObject, asObject, isObject } from '../../util/json';
import type { FieldPath } from '../../util/path';
import type { Problem } from '../problem';
import { formatQuantity, parseQuantity } from '../quantity';
import type { Field, ScalarType, Shape, StructShape } from './shape';

interface Decoded {
  /** A copy without unknown fields, unreadable values, nulls and the zero values that Go cannot tell from absence. */
  readonly object: JsonObject;
  readonly problems: readonly Problem[];
}

interface ScalarReader {
  readonly expects: string;
  readonly accepts: (value: Json) => boolean;
  readonly zero: Json;
}

const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;
const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)$/;

const isText = (value: Json): value is string => typeof value === 'string';
const isInt32 = (value: Json): boolean => typeof value === 'number' && (value | 0) === value;

const READERS: Record<ScalarType, ScalarReader> = {
  string: { expects: 'a string', accepts: isText, zero: '' },
  boolean: { expects: 'true or false', accepts: (value) => typeof value === 'boolean', zero: false },
  int32: { expects: 'a whole number of 32 bits', accepts: isInt32, zero: 0 },
  int64: { expects: 'a whole number', accepts: Number.isInteger, zero: 0 },
  number: { expects: 'a number', accepts: (value) => typeof value === 'number', zero: 0 },
  bytes: { expects: 'base64 text', accepts: isBase64, zero: '' },
  time: { expects: 'an RFC 3339 time', accepts: (value) => isText(value) && TIME.test(value), zero: null },
  quantity: {
    expects: 'a quantity such as 500m or 1Gi',
    accepts: (value) => parseQuantity(value) !== undefined,
    zero: '0',
  },
  intOrString: { expects: 'a whole number or a string', accepts: (value) => isText(value) || isInt32(value), zero: 0 },
};

/** Reads a manifest as the server reads it into its Go types. */
export function decode(manifest: JsonObject, shape: StructShape): Decoded {
  const problems: Problem[] = [];
  return { object: readStruct(manifest, shape, [], problems), problems };
}

function read(value: Json, shape: Shape, path: FieldPath, problems: Problem[]): Json | undefined {
  if (shape.is === 'any') return value;
  if (value === null) return zeroOf(shape);
  const readItem = (item: Json | undefined, step: string | number): Json =>
    read(item ?? null, 'item' in shape ? shape.item : shape, [...path, step], problems) ?? null;

  if (shape.is === 'list' && Array.isArray(value)) return value.map(readItem);
  if (shape.is === 'struct' && isObject(value)) return readStruct(value, shape, path, problems);
  if (shape.is === 'map' && isObject(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, readItem(item, key)]));
  }
  if (shape.is === 'scalar' && READERS[shape.type].accepts(value)) return canonical(value, shape.type);

  const expected = shape.is === 'scalar' ? READERS[shape.type].expects : shape.is === 'list' ? 'a list' : 'a map';
  problems.push({ kind: 'type', path, says: `must be ${expected}, not ${describeType(value, shape)}` });
  return undefined;
}

function readStruct(value: JsonObject, shape: StructShape, path: FieldPath, problems: Problem[]): JsonObject {
  const fields = shape.fields();
  const object: JsonObject = {};
  for (const [name, written] of Object.entries(value)) {
    const field = fields.get(name);
    if (!field && !shape.open) {
      problems.push({ kind: 'unknown', path: [...path, name], says: 'is not a known field' });
    }
    if (!field || written === null || written === undefined) continue;
    const item = read(written, field.shape, [...path, name], problems);
    if (item !== undefined && !isOmitted(item, field)) object[name] = item;
  }
  for (const [name, field] of fields) {
    if (field.plain && field.shape.is === 'struct') object[name] ??= zeroOf(field.shape);
  }
  return object;
}

function zeroOf(shape: Shape): Json {
  if (shape.is === 'struct') return readStruct({}, shape, [], []);
  return shape.is === 'scalar' ? READERS[shape.type].zero : null;
}

function isOmitted(value: Json, { shape, plain }: Field): boolean {
  if (shape.is === 'list') return Array.isArray(value) && value.length === 0;
  if (shape.is === 'map') return Object.keys(asObject(value)).length === 0;
  return shape.is === 'scalar' && plain && (value === '' || value === READERS[shape.type].zero);
}

function canonical(value: Json, type: ScalarType): Json {
  if (type === 'quantity') return formatQuantity(parseQuantity(value) ?? 0n);
  return type === 'bytes' && isText(value) ? Buffer.from(value, 'base64').toString('base64') : value;
}

function isBase64(value: Json): boolean {
  if (!isText(value)) return false;
  const joined = value.replace(/[\r\n]/g, '');
  return joined.length % 4 === 0 && BASE64.test(joined);
}

function describeType(value: Json, shape: Shape): string {
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a map';
  const type = shape.is === 'scalar' ? shape.type : '';
  if (isText(value)) return ['bytes', 'time', 'quantity'].includes(type) ? 'this text' : 'a string';
  return typeof value === 'number' && type.startsWith('int') ? 'this number' : `a ${typeof value}`;
}
