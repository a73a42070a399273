// Two versions of a large CRD are nearly the same text, and each repeats itself. So a large document is cut along its
// indentation, and each distinct block is parsed once. Equal blocks become one object, which also compares at once.
import { type Json, isObject } from '../util/json';
import { parseYaml } from './parse';
import { resolvePlainScalar } from './scalars';

/** Below this size, a block is not cut further. */
const BLOCK_SIZE = 6_000;
/** Deep enough for any schema, and far from the limit on nesting, which only the parser checks. */
const DEEPEST_CUT = 40;
/** The cache starts afresh after this much text, which bounds what an audit of many charts holds on to. */
const CACHED_TEXT = 16_000_000;

/** With these, a block may mean something else on its own: anchors, merge keys, directives, CR. */
const UNSAFE_TO_CUT = [/: +[&*][\w-]+ *\n/, /<<:/, /\n(?:%|\.\.\.)/, /\r/];
const KEY_OVER_BLOCK = /^ *([A-Za-z][\w./-]*): *\n/;
const LINE_START = /( *)(?=(-\s)|[^\s#])/y;
const STARTS_COLLECTION = /^(?: *(?:#.*)?\n)*( *)(?:(- )|[A-Za-z][\w./-]*:\s)/;

let cache = { blocks: new Map<string, Json>(), size: 0 };

/** The same value as `parseYaml` gives. Parts of it are shared, so it must not be changed. */
export function parseSharingBlocks(text: string, file: string): Json {
  if (UNSAFE_TO_CUT.some((pattern) => pattern.test(text))) return parseYaml(text, file);
  if (cache.size > CACHED_TEXT) cache = { blocks: new Map(), size: 0 };
  cache.size += text.length;
  try {
    return parseBlock(text, 0);
  } catch {
    // A cut went through a quoted string or a flow collection, or the document is broken and needs a proper message.
    return parseYaml(text, file);
  }
}

function parseBlock(text: string, depth: number): Json {
  const entries = text.length > BLOCK_SIZE && depth < DEEPEST_CUT ? entriesOf(text) : undefined;
  if (!entries) return parseYaml(text, '');
  const parts = entries.map((entry) => parseEntryOnce(entry, depth + 1));
  if (parts.every((part) => Array.isArray(part))) return parts.flat();
  if (parts.every(isObject)) return Object.fromEntries(parts.flatMap((part) => Object.entries(part)));
  throw new Error('neither a list nor a map');
}

function parseEntryOnce(entry: string, depth: number): Json {
  const value = cache.blocks.get(entry) ?? parseEntry(entry, depth);
  cache.blocks.set(entry, value);
  return value;
}

/** One `key: value` as a map, or one `- item` as a list. */
function parseEntry(entry: string, depth: number): Json {
  if (entry.length <= BLOCK_SIZE) return parseYaml(entry, '');
  const [line, key] = KEY_OVER_BLOCK.exec(entry) ?? [];
  const value = line && entry.slice(line.length);
  if (key && value && resolvePlainScalar(key) === key && STARTS_COLLECTION.test(value))
    return { [key]: parseBlock(value, depth) };
  const dash = /^ *- (?=[A-Za-z][\w./-]*:\s)/.exec(entry)?.[0];
  return dash ? [parseBlock(' '.repeat(dash.length) + entry.slice(dash.length), depth)] : parseYaml(entry, '');
}

/** The entries of a block map or list, each with all its lines. Undefined for anything else. */
function entriesOf(text: string): string[] | undefined {
  const [head, indent = '', dash] = STARTS_COLLECTION.exec(text) ?? [];
  if (head === undefined) return undefined;
  const entries: string[] = [];
  let start = head.lastIndexOf('\n', head.length - 2) + 1;
  for (let line = text.indexOf('\n', start) + 1; line > 0; line = text.indexOf('\n', line) + 1) {
    // Nearly every line lies deeper. A misplaced one that slips through here fails the parsing of its entry.
    if (text[line + indent.length] === ' ') continue;
    LINE_START.lastIndex = line;
    const match = LINE_START.exec(text);
    if (!match) continue;
    if (match[1] !== indent) throw new Error('bad indentation');
    // In a map, a dash at the same indent continues the entry above it.
    if (match[2] && !dash) continue;
    entries.push(text.slice(start, line));
    start = line;
  }
  return [...entries, text.slice(start)];
}
