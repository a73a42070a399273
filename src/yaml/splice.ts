import { type Pair, type ParsedNode, type Scalar, type YAMLMap, isMap, isScalar, isSeq, parseDocument } from 'yaml';
import type { FieldPath } from '../util/path';
import { resolvePlainScalar } from './scalars';
import { decodeText } from './text';

/** Puts `text` in place of the characters from `start` up to `end`. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export function applySplices(text: string, splices: readonly Splice[]): string {
  let from = 0;
  const pieces = splices
    .toSorted((a, b) => a.start - b.start)
    .map((splice) => {
      const piece = text.slice(from, splice.start) + splice.text;
      from = splice.end;
      return piece;
    });
  return pieces.join('') + text.slice(from);
}

/** A document as it is written, with the place of each node. */
export function nodesOf(text: string): ParsedNode | null {
  // Go ends a line at a lone carriage return too, and this parser does not.
  return parseDocument(text.replace(/\r(?!\n)/g, '\n'), { schema: 'failsafe', uniqueKeys: false }).contents;
}

/** A key with its value, and the map that holds it. */
export interface Member {
  readonly map: YAMLMap.Parsed;
  readonly pair: Pair<ParsedNode, ParsedNode | null>;
}

/** Aliases and merge keys are not followed. */
export function nodeAt(root: ParsedNode | null, path: FieldPath): ParsedNode | null | undefined {
  const step = path.at(-1);
  if (step === undefined) return root;
  if (typeof step === 'string') return memberAt(root, path)?.pair.value;
  const list = nodeAt(root, path.slice(0, -1));
  return isSeq(list) ? list.items[step] : undefined;
}

export function memberAt(root: ParsedNode | null, path: FieldPath): Member | undefined {
  const map = nodeAt(root, path.slice(0, -1));
  if (!isMap(map)) return undefined;
  const pair = map.items.findLast(({ key }) => isScalar(key) && key.value === path.at(-1));
  return pair && { map, pair };
}

type Respell = (path: FieldPath, part: 'key' | 'value', to: string) => Splice | undefined;

/** Finds the splices that respell keys and values of one document. One that only an alias leads to has none. */
export function respellerOf(text: string): Respell {
  const root = nodesOf(text);
  return (path, part, to) => {
    const node = part === 'key' ? memberAt(root, path)?.pair.key : nodeAt(root, path);
    if (!isScalar(node) || node.type === 'BLOCK_FOLDED' || node.type === 'BLOCK_LITERAL') return undefined;
    return { start: node.range[0], end: node.range[1], text: spell(to, node.type) };
  };
}

/** It keeps the style of quotes, and adds some only where the text would not be read as itself. */
export function spell(text: string, style: Scalar['type']): string {
  if (style === 'QUOTE_SINGLE') return `'${text.replaceAll("'", "''")}'`;
  const isPlain = style === 'PLAIN' && /^\w[\w./-]*$/.test(text) && resolvePlainScalar(text) === text;
  return isPlain ? text : JSON.stringify(text);
}

type Encoder = (text: string) => Buffer;

const BOM = '\uFEFF';
const ENCODERS: readonly Encoder[] = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(BOM + text),
  (text) => Buffer.from(BOM + text, 'utf16le'),
  (text) => Buffer.from(BOM + text, 'utf16le').swap16(),
];

/** The encoding that turns a file's text back into exactly its bytes. Malformed text has none. */
export function encoderOf(bytes: Uint8Array): Encoder | undefined {
  const text = decodeText(bytes);
  return ENCODERS.find((encode) => encode(text).equals(bytes));
}
