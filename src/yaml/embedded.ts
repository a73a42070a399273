// YAML that a field holds as text, such as a patch or an Application's `helm.values`.
import type { Json } from '../util/json';
import { type Location, type Origin, locate } from '../util/location';
import type { FieldPath } from '../util/path';
import { type DocumentText, splitDocuments } from './documents';
import { parseYaml } from './parse';
import { originOf } from './positions';

/** The place of a line, counted from 1, of the text that a field holds. Only a literal block keeps its lines. */
export function locateInText(
  origin: Origin | undefined,
  path: FieldPath,
  text: string,
  line: number,
): Location | undefined {
  const location = locate(origin, path);
  if (location?.line === undefined || !text.includes('\n')) return location;
  return { ...location, line: location.line + line };
}

/** The documents in `text`, which the field at `path` holds. It throws, at that field, when they are no YAML. */
export function embeddedDocuments(text: string, origin: Origin, path: FieldPath): { value: Json; origin: Origin }[] {
  const lineAt = (line: number): number | undefined => locateInText(origin, path, text, line)?.line;
  return splitDocuments(text).flatMap((part) => {
    const value = parseAt(part, origin.file, () => lineAt(part.line));
    const inner = originOf(part.text, origin.file, part.line);
    const lineOf = (field: FieldPath): number | undefined => lineAt(inner.lineOf?.(field) ?? 0);
    return value === null ? [] : [{ value, origin: { file: origin.file, lineOf } }];
  });
}

/** Finding the first line is slow, so it waits for a failure. */
function parseAt({ text }: DocumentText, file: string, firstLine: () => number | undefined): Json {
  try {
    return parseYaml(text, file);
  } catch {
    return parseYaml(text, file, firstLine());
  }
}
