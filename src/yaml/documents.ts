import { CheckError } from '../util/errors';
import { type Json, type JsonObject, isObject } from '../util/json';
import type { Origin } from '../util/location';
import { parseYaml } from './parse';
import { originOf } from './positions';

export interface DocumentText {
  readonly text: string;
  /** Where `text` starts in the stream: as an index, and as a line counted from 1. */
  readonly offset: number;
  readonly line: number;
}

export interface YamlDocument extends DocumentText {
  readonly value: Json;
  readonly origin: Origin;
}

/** Cuts a stream at its `---` lines without parsing it, as Helm and kubectl do. */
export function splitDocuments(stream: string): DocumentText[] {
  const documents: DocumentText[] = [];
  let offset = 0;
  let line = 1;
  const add = (text: string): void => {
    if (/^\s*[^\s#%]/m.test(text) || text.includes('# Source: ')) documents.push({ text, offset, line });
  };
  for (const separator of stream.matchAll(/^---(?=\s|#|$)/gm)) {
    const text = stream.slice(offset, separator.index);
    add(text);
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) line++;
    offset = separator.index + separator[0].length;
  }
  add(stream.slice(offset));
  return documents;
}

/** Every document of one of the user's files that is not empty. */
export function parseDocuments(stream: string, file: string): YamlDocument[] {
  return splitDocuments(stream)
    .map((part) => ({
      ...part,
      value: parseYaml(part.text, file, part.line),
      origin: originOf(part.text, file, part.line),
    }))
    .filter((document) => document.value !== null);
}

/** A file that holds one map, such as a config file. An empty file is an empty map. */
export function parseMap(text: string, file: string): { value: JsonObject; origin: Origin } {
  const [document, second] = parseDocuments(text, file);
  if (second) throw new CheckError('expected one YAML document, and found a second', { file, line: second.line });
  if (!document) return { value: {}, origin: { file } };
  if (!isObject(document.value))
    throw new CheckError('expected a map of keys and values', { file, line: document.line });
  return { value: document.value, origin: document.origin };
}
