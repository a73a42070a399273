// What edits mean, on values as data. A rewritten file must read as this says.
import { type Conversion, type ValuesEdit, destinationOf, sourcesOf } from '../../model/values-edit';
import { CheckError } from '../../util/errors';
import { type Json, type JsonObject, asObject, isObject } from '../../util/json';
import { type FieldPath, valueAt, withValueAt } from '../../util/path';
import { formatYaml } from '../../yaml/format';
import { parseYaml } from '../../yaml/parse';

/** A list keeps an emptied item that is written to, or is to be: `reserved`. */
export function applyEdits(
  values: JsonObject,
  edits: readonly ValuesEdit[],
  reserved: readonly FieldPath[] = [],
): JsonObject {
  const taken = edits.flatMap((edit) => ('keep' in edit && edit.keep ? [] : sourcesOf(edit)));
  // A value that moves as a whole goes without the parts that other edits take.
  const read = (from: FieldPath): Json | undefined => {
    const inside = below(taken, from).filter((path) => path.length > 0);
    return without(valueAt(values, from), inside, []);
  };
  const writes = edits.flatMap((edit) => {
    const path = destinationOf(edit);
    const value = writtenBy(edit, read);
    return path && value !== undefined ? [{ path, value }] : [];
  });
  const rest = without(values, taken, [...reserved, ...writes.map(({ path }) => path)]);
  return writes
    .toSorted((a, b) => a.path.length - b.path.length)
    .reduce((result, { path, value }) => withValueAt(result, path, value), asObject(rest));
}

function writtenBy(edit: ValuesEdit, read: (from: FieldPath) => Json | undefined): Json | undefined {
  if (edit.op === 'set') return edit.value;
  if (edit.op === 'move') return read(edit.from);
  return edit.op === 'convert' ? convert(edit.from.map(read), edit.as) : undefined;
}

function below(paths: readonly FieldPath[], parent: FieldPath): FieldPath[] {
  return paths
    .filter((path) => parent.every((step, index) => step === path[index]))
    .map((path) => path.slice(parent.length));
}

/** Undefined when nothing is left. */
function without(
  value: Json | undefined,
  paths: readonly FieldPath[],
  written: readonly FieldPath[],
): Json | undefined {
  if (paths.length === 0) return value;
  if (paths.some((path) => path.length === 0)) return undefined;
  if (Array.isArray(value)) {
    const items = value.map((item, index) => without(item, below(paths, [index]), below(written, [index])));
    if (items.every((item) => item === undefined)) return undefined;
    return items.flatMap((item, index) =>
      item !== undefined ? [item] : below(written, [index]).length > 0 ? [{}] : [],
    );
  }
  if (!isObject(value)) return value;
  const entries = Object.entries(value)
    .map(([key, item]) => [key, without(item, below(paths, [key]), below(written, [key]))] as const)
    .filter(([, item]) => item !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Undefined when the values do not lend themselves to it. */
export function convert(values: readonly (Json | undefined)[], conversion: Conversion): Json | undefined {
  const [value] = values;
  if (value === undefined) return undefined;
  if (conversion.kind === 'to-yaml') return formatYaml(value);
  const texts = values.flatMap((item) => (typeof item === 'object' || item === undefined ? [] : [String(item)]));
  const [text] = texts;
  if (text === undefined || texts.length < values.length) return undefined;
  switch (conversion.kind) {
    case 'string':
      return text;
    case 'number':
      return numberIn(text);
    case 'boolean':
      return booleanIn(text);
    case 'negation':
      return booleanIn(text) === undefined ? undefined : !booleanIn(text);
    case 'from-yaml':
      return yamlIn(text);
    case 'part': {
      const part = new RegExp(conversion.pattern, 's').exec(text)?.[1];
      return conversion.number && part !== undefined ? numberIn(part) : part;
    }
    case 'join':
      return texts.map((item, index) => (conversion.separators[index - 1] ?? '') + item).join('');
  }
}

function numberIn(text: string): number | undefined {
  return String(Number(text)) === text && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

function booleanIn(text: string): boolean | undefined {
  return text === 'true' || text === 'false' ? text === 'true' : undefined;
}

/** Undefined for a text that is not YAML. */
export function yamlIn(text: string): Json | undefined {
  try {
    return parseYaml(text, '');
  } catch (error) {
    if (error instanceof CheckError) return undefined;
    throw error;
  }
}
