// Where in a file a set of values is written: a document, a field of one, or YAML that a field holds as text.
import { attempt } from '../util/errors';
import { type Json, asObject, asString, isObject } from '../util/json';
import { type Origin, originBelow } from '../util/location';
import { type FieldPath, valueAt, withValueAt } from '../util/path';
import { splitDocuments } from '../yaml/documents';
import { locateInText } from '../yaml/embedded';
import { parseYaml } from '../yaml/parse';
import { originOf } from '../yaml/positions';
import { type Revision, rewriteDocument } from '../yaml/rewrite';

/** Each step but the last leads to a text, in which the next counts. */
export type Address = readonly { readonly document: number; readonly path: FieldPath }[];

/** A map or a list in a file. */
export interface Part {
  readonly address: Address;
  readonly value: Json;
  readonly origin: Origin;
}

/** Every map and list of a file, the outer ones first. */
export function partsIn(text: string, file: string): Part[] {
  return partsInText(text, file, [], (line) => line);
}

function partsInText(text: string, file: string, outer: Address, inFile: (line: number) => number | undefined): Part[] {
  return splitDocuments(text).flatMap((part, document) => {
    const value = attempt(() => parseYaml(part.text, file));
    if (value instanceof Error || typeof value !== 'object') return [];
    const own = originOf(part.text, file, part.line);
    const origin: Origin = { file, lineOf: (path) => inFile(own.lineOf?.(path) ?? 0) };
    const below = (item: Json | undefined, path: FieldPath): Part[] => {
      const address = [...outer, { document, path }];
      if (typeof item === 'string' && /:\s|":/.test(item))
        return partsInText(item, file, address, (line) => locateInText(origin, path, item, line)?.line);
      if (!isObject(item) && !Array.isArray(item)) return [];
      const inner = Array.isArray(item) ? [...item.entries()] : Object.entries(item);
      return [
        { address, value: item, origin: originBelow(origin, path) },
        ...inner.flatMap(([step, each]) => below(each, [...path, step])),
      ];
    };
    return below(value, []);
  });
}

/** The file with one part revised. The revision's paths count from that part. Undefined if its text resists. */
export function revisedAt(text: string, address: Address, revision: Revision): string | undefined {
  const [step, ...inner] = address;
  const part = step && splitDocuments(text)[step.document];
  if (!step || !part) return undefined;
  const document = parseYaml(part.text, '');
  const embedded = inner.length > 0 ? revisedAt(asString(valueAt(document, step.path)) ?? '', inner, revision) : '';
  if (embedded === undefined) return undefined;

  const own = inner.length > 0 ? { wanted: embedded } : revision;
  const inDocument = (path: FieldPath): FieldPath => [...step.path, ...path];
  const revised = rewriteDocument(part.text, {
    // A document may be a list, and `withValueAt` takes only maps.
    wanted: asObject(withValueAt({ document }, ['document', ...step.path], own.wanted)).document ?? null,
    moves: own.moves?.map(({ from, to }) => ({ from: inDocument(from), to: inDocument(to) })),
    taken: own.taken?.map(inDocument),
    commentedOut: own.commentedOut?.map(({ path, note }) => ({ path: inDocument(path), note })),
  });
  if (revised === undefined) return undefined;
  return text.slice(0, part.offset) + revised + text.slice(part.offset + part.text.length);
}

/** Later documents first: one that is left with only comments no longer counts. */
export function lastFirst(a: Address, b: Address): number {
  return a.map((step, index) => (b[index]?.document ?? 0) - step.document).find((order) => order !== 0) ?? 0;
}
