// Two versions of a CRD or a values.yaml are nearly the same text, and each repeats itself. So a document is cut along
// its indentation, and each distinct block is parsed once. Equal blocks become one object, which also compares at once.
import { type Json, isObject } from '../util/json';
import { mayHaveAnchorOrMerge, parseYaml } from './parse';
import { resolvePlainScalar } from './scalars';

/** Below this size, a block is not cut further. */
const BLOCK_SIZE = 2_000;
/** Deep enough for any schema, and far from the limit on nesting, which only the parser checks. */
const DEEPEST_CUT = 40;
/** The cache starts afresh after this much text, which bounds what an audit of many charts holds on to. */
const CACHED_TEXT = 16_000_000;

/** A key or a dash. Anything else, such as a tab, a bracket or a further document, may mean something else on its own. */
const ORDINARY_START = /^ *(?!---|\.\.\.)[\w"'./$-]/;
const KEY_OVER_BLOCK = /^ *([A-Za-z][\w./-]*): *\n/;
const DASH_BEFORE_KEY = /^ *- (?=[A-Za-z][\w./-]*:\s)/;
const STARTS_COLLECTION = /- |[A-Za-z][\w./-]*:\s/y;
const STARTS_ITEM = /-\s/y;
const INDENT = / *(?=[^ \n#])/y;

/** The lines of a text that are neither blank nor a comment. Each other line goes with the one above it. */
interface Lines {
  readonly text: string;
  readonly starts: number[];
  readonly indents: number[];
}

/** The lines from `first` up to `end`. The block starts at `column`, which in a list's item is after the dash. */
interface Block {
  readonly lines: Lines;
  readonly first: number;
  readonly end: number;
  readonly column: number;
}

let cache = { blocks: new Map<string, Json>(), size: 0 };

/** The same value as `parseYaml` gives. Parts of it are shared, so it must not be changed. */
export function parseSharingBlocks(text: string, file: string): Json {
  if (text.includes('\r')) return parseYaml(text, file);
  if (cache.size > CACHED_TEXT) cache = { blocks: new Map(), size: 0 };
  cache.size += text.length;
  try {
    const lines = linesOf(text);
    return parseCollection(blockOf(lines, 0, lines.starts.length), 0);
  } catch {
    // A cut went through a quoted string or a flow collection, or the document is broken and needs a proper message.
    return parseYaml(text, file);
  }
}

function linesOf(text: string): Lines {
  const lines: Lines = { text, starts: [], indents: [] };
  for (let start = 0, next = 1; next > 0; start = next) {
    INDENT.lastIndex = start;
    if (INDENT.test(text)) {
      lines.starts.push(start);
      lines.indents.push(INDENT.lastIndex - start);
    }
    next = text.indexOf('\n', start) + 1;
  }
  return lines;
}

function blockOf(lines: Lines, first: number, end: number): Block {
  return { lines, first, end, column: lines.indents[first] ?? 0 };
}

function startsWith({ lines, first, column }: Block, pattern: RegExp): boolean {
  pattern.lastIndex = (lines.starts[first] ?? 0) + column;
  return pattern.test(lines.text);
}

function textOf({ lines: { text, starts, indents }, first, end, column }: Block): string {
  const whole = text.slice(starts[first], starts[end]);
  return column === indents[first] ? whole : ' '.repeat(column) + whole.slice(column);
}

function parseCollection(block: Block, depth: number): Json {
  if (!startsWith(block, STARTS_COLLECTION)) throw new Error('not a block collection');
  const parts = entriesOf(block).map((entry) => parseEntryOnce(entry, depth + 1));
  if (parts.every((part) => Array.isArray(part))) return parts.flat();
  if (parts.every(isObject)) return Object.fromEntries(parts.flatMap((part) => Object.entries(part)));
  throw new Error('neither a list nor a map');
}

/** The entries of a block map or list, each with all its lines. */
function entriesOf(block: Block): Block[] {
  const { lines, end, column } = block;
  const isList = startsWith(block, STARTS_ITEM);
  const entries: Block[] = [];
  let first = block.first;
  for (let line = first + 1; line < end; line++) {
    const indent = lines.indents[line] ?? 0;
    if (indent > column) continue;
    if (indent < column) throw new Error('bad indentation');
    // In a map, a dash at the same indent continues the entry above it.
    if (!isList && startsWith(blockOf(lines, line, end), STARTS_ITEM)) continue;
    entries.push({ lines, first, end: line, column });
    first = line;
  }
  return [...entries, { lines, first, end, column }];
}

function parseEntryOnce(entry: Block, depth: number): Json {
  const text = textOf(entry);
  const known = cache.blocks.get(text);
  if (known !== undefined) return known;
  const mayCut = text.length > BLOCK_SIZE && depth < DEEPEST_CUT;
  const value = (mayCut ? parseInParts(entry, text, depth) : undefined) ?? parseAlone(text);
  cache.blocks.set(text, value);
  return value;
}

/** One `key: value` as a map, or one `- item` as a list. Undefined when it holds no block collection. */
function parseInParts(entry: Block, text: string, depth: number): Json | undefined {
  const dash = DASH_BEFORE_KEY.exec(text)?.[0];
  if (dash) return [parseCollection({ ...entry, column: dash.length }, depth)];
  const key = KEY_OVER_BLOCK.exec(text)?.[1];
  if (!key || resolvePlainScalar(key) !== key || entry.first + 1 === entry.end) return undefined;
  const value = blockOf(entry.lines, entry.first + 1, entry.end);
  return startsWith(value, STARTS_COLLECTION) ? { [key]: parseCollection(value, depth) } : undefined;
}

function parseAlone(text: string): Json {
  // Anchors reach across blocks, and the limit on what aliases expand to is for the whole document.
  if (mayHaveAnchorOrMerge(text) || !ORDINARY_START.test(text)) throw new Error('it depends on the rest');
  return parseYaml(text, '');
}
