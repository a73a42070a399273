import { type Scalar, isMap, isScalar, isSeq, parseDocument } from 'yaml';
import type { FieldPath } from '../model/path';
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

export type Respell = (path: FieldPath, part: 'key' | 'value', to: string) => Splice | undefined;

/** Finds the splices that respell keys and values of one document. One that only an alias leads to has none. */
export function respellerOf(text: string): Respell {
  // Go ends a line at a lone carriage return too, and this parser does not.
  const { contents } = parseDocument(text.replace(/\r(?!\n)/g, '\n'), { schema: 'failsafe', uniqueKeys: false });
  return (path, part, to) => {
    let entry: { key?: unknown; value?: unknown } | undefined = { value: contents };
    for (const step of path) {
      const node: unknown = entry?.value;
      if (typeof step === 'number') entry = isSeq(node) ? { value: node.items[step] } : undefined;
      else entry = isMap(node) ? node.items.findLast(({ key }) => isScalar(key) && key.value === step) : undefined;
    }
    const node = entry?.[part];
    return isScalar(node) ? spliceOf(node, to) : undefined;
  };
}

/** It keeps the scalar's quotes, and adds some only where the new text would not be read as itself. */
function spliceOf({ range, type }: Scalar, to: string): Splice | undefined {
  if (!range || type === 'BLOCK_FOLDED' || type === 'BLOCK_LITERAL') return undefined;
  const [start, end] = range;
  if (type === 'QUOTE_SINGLE') return { start, end, text: `'${to.replaceAll("'", "''")}'` };
  const isPlain = type === 'PLAIN' && /^\w[\w./-]*$/.test(to) && resolvePlainScalar(to) === to;
  return { start, end, text: isPlain ? to : JSON.stringify(to) };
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
