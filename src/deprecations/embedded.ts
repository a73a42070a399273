import type { Resource } from '../model/resource';
import { CheckError } from '../util/errors';
import { type Location, type Origin, locate } from '../util/location';
import { type FieldPath, valueAt } from '../util/path';
import { parseDocuments } from '../yaml/documents';
import type { Document } from './inventory';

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

/** The YAML that a field holds as text; none when it is something else. */
export function embeddedDocuments({ body, origin }: Resource, path: FieldPath): Document[] {
  const text = valueAt(body, path);
  if (typeof text !== 'string') return [];
  try {
    return parseDocuments(text, '').map((inner) => ({
      value: inner.value,
      origin: {
        file: origin?.file ?? '',
        lineOf: (below) => locateInText(origin, path, text, inner.origin.lineOf?.(below) ?? 0)?.line,
      },
    }));
  } catch (error) {
    if (error instanceof CheckError) return [];
    throw error;
  }
}
