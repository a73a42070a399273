// A document as it is written: each key and item, with the text that belongs to it.
import { CST, Lexer, type ParsedNode, type YAMLMap, type YAMLSeq, isMap, isScalar, isSeq, parseDocument } from 'yaml';
import type { Json } from '../../util/json';
import { type FieldPath, valueAt } from '../../util/path';
import { resolvePlainScalar } from '../scalars';
import { columnOf, indentAt, lineStartOf, nextLineOf } from './lines';

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** A key with its value, an item of a list, or the whole document. In a block, it ends after a line break. */
export interface Entry extends Span {
  readonly path: FieldPath;
  readonly value: Json | undefined;
  readonly key?: ParsedNode;
  readonly node: ParsedNode | null;
  /** Just after its colon or dash. */
  readonly valueStart: number;
  /** Where the comment lines right above it start. */
  readonly leadStart: number;
  /** It stands between braces or brackets. */
  readonly inFlow: boolean;
  readonly children: readonly Entry[];
}

type Head = Pick<Entry, 'key' | 'node' | 'start' | 'valueStart'> & { readonly step: string | number };

/** `text` ends with a line break, and reads as `value`. */
export function outlineOf(text: string, value: Json): Entry {
  const { contents: node } = parseDocument(text, { schema: 'failsafe', uniqueKeys: false, keepSourceTokens: true });
  const root = { path: [], value, node, start: 0, valueStart: 0, leadStart: 0, end: text.length, inFlow: false };
  return { ...root, children: childrenOf(text, root) };
}

function childrenOf(text: string, parent: Pick<Entry, 'node' | 'path' | 'value' | 'valueStart'>): Entry[] {
  const { node } = parent;
  if (!isMap(node) && !isSeq(node)) return [];
  const inFlow = node.flow === true;
  let previousEnd = parent.valueStart;
  return (isMap(node) ? keysOf(text, node) : itemsOf(node)).map(({ step, ...head }) => {
    const entry = { ...head, path: [...parent.path, step], value: valueAt(parent.value, [step]), inFlow };
    const children = childrenOf(text, entry);
    const leadStart = inFlow ? head.start : leadStartOf(text, head.start, previousEnd);
    const valueEnd = Math.max(head.valueStart, head.node?.range[1] ?? 0);
    const lastLine = children.at(-1)?.inFlow === false ? children.at(-1)?.end : undefined;
    previousEnd = inFlow ? valueEnd : tailEndOf(text, lastLine ?? nextLineOf(text, valueEnd - 1), head.start);
    return { ...entry, children, leadStart, end: previousEnd };
  });
}

function keysOf(text: string, map: YAMLMap.Parsed): Head[] {
  return map.items.map(({ key, value: node, srcToken }) => {
    const written = isScalar(key) ? key.source : '';
    const step = isScalar(key) && key.type === 'PLAIN' ? String(resolvePlainScalar(written)) : written;
    const colon = srcToken?.sep?.find(({ type }) => type === 'map-value-ind');
    const lineStart = lineStartOf(text, key.range[0]);
    // An anchor or a tag may stand before the key.
    const start = map.flow ? key.range[0] : lineStart + text.slice(lineStart, key.range[0]).search(/[^ -]|$/);
    return { step, key, node, start, valueStart: colon ? colon.offset + 1 : key.range[1] };
  });
}

function itemsOf(list: YAMLSeq.Parsed): Head[] {
  const tokens = CST.isCollection(list.srcToken) ? list.srcToken.items : [];
  return list.items.map((node, step) => {
    const mark = tokens[step]?.start.find(({ type }) => ['seq-item-ind', 'anchor', 'tag'].includes(type));
    const start = mark?.offset ?? node.range[0];
    return { step, node, start, valueStart: list.flow ? start : start + 1 };
  });
}

/** Comment lines that open the document are about all of it. */
function leadStartOf(text: string, keyStart: number, limit: number): number {
  const own = lineStartOf(text, keyStart);
  if (own < limit) return keyStart;
  const mark = `${text.slice(own, keyStart)}#`;
  let start = own;
  while (start > limit && text.startsWith(mark, lineStartOf(text, start - 1))) start = lineStartOf(text, start - 1);
  return text.slice(0, start).trim() === '' ? own : start;
}

/** Comments that follow a value, indented under its key, belong to it. */
function tailEndOf(text: string, valueEnd: number, keyStart: number): number {
  let end = valueEnd;
  for (let at = valueEnd; at < text.length; at = nextLineOf(text, at)) {
    const line = text.slice(at, nextLineOf(text, at)).trim();
    if (line === '') continue;
    if (!line.startsWith('#') || indentAt(text, at) <= columnOf(text, keyStart)) break;
    end = nextLineOf(text, at);
  }
  return end;
}

/** The entry at a path, or the nearest above it that is written out. Aliases and merge keys are not followed. */
export function nearestEntry(entry: Entry, [step, ...rest]: FieldPath): Entry {
  const child = entry.children.findLast(({ path }) => path.at(-1) === step);
  return child ? nearestEntry(child, rest) : entry;
}

export function entriesIn(entry: Entry): Entry[] {
  return [entry, ...entry.children.flatMap(entriesIn)];
}

export function commentsIn(text: string): Span[] {
  const comments: Span[] = [];
  let start = 0;
  let isScalarText = false;
  for (const token of new Lexer().lex(text)) {
    if (!isScalarText && token.startsWith('#')) comments.push({ start, end: start + token.length });
    isScalarText = token === CST.SCALAR;
    if (!isScalarText && token !== CST.DOCUMENT && token !== CST.FLOW_END) start += token.length;
  }
  return comments;
}
