import { type ParsedNode, isMap, isScalar } from 'yaml';
import { type FieldPath, startsWithPath } from '../util/path';
import { type Member, type Splice, memberAt, nodeAt, nodesOf, spell } from './splice';

/**
 * The splices that take a key and its value to another path, adding the maps that are missing. A map that is left
 * empty goes too, since Helm would read it as `null` and drop its defaults. The caller must parse the result again:
 * in a layout that is not handled here, it means something else.
 */
export function moveKey(text: string, from: FieldPath, to: FieldPath): Splice[] {
  const root = nodesOf(text);
  const member = memberAt(root, from);
  const depth = to.findIndex((_, index) => !nodeAt(root, to.slice(0, index + 1)));
  const home = nodeAt(root, to.slice(0, depth));
  if (!member || !isMap(home)) return [];
  const { key, value } = member.pair;
  const style = isScalar(key) ? key.type : undefined;
  const keys = to.slice(depth).map((step) => spell(String(step), style));
  const [start, keyEnd] = key.range;
  const end = (value ?? key).range[1];

  if (home.flow || member.map.flow) {
    const nested = `${keys.join(': {')}${text.slice(keyEnd, end)}${'}'.repeat(keys.length - 1)}`;
    return home === member.map ? [{ start, end, text: nested }] : [];
  }
  const lineBreak = text.includes('\r\n') ? '\r\n' : '\n';
  const column = columnOf(text, home.items[0]?.key.range[0] ?? 0);
  const indents = keys.map((_, level) => ' '.repeat(column + level * indentOf(text)));
  const heading = keys.map((name, level) => `${indents[level]}${name}`).join(`:${lineBreak}`);
  const last = lineEndOf(text, end);
  const lines = heading + shifted(text.slice(keyEnd, last), (indents.at(-1)?.length ?? 0) - columnOf(text, start));
  if (home === member.map) return [{ start, end: last, text: lines.trimStart() }];

  const first = commentStartOf(text, start);
  const comments = text.slice(first, lineStartOf(text, start)).replace(/^ *(?=#)/gm, ' '.repeat(column));
  const emptied = emptiedBy(root, from, to);
  // It goes before the key that held it, or else before the first key of its new map.
  const holder = startsWithPath(from, to.slice(0, depth)) ? memberAt(root, from.slice(0, depth + 1)) : undefined;
  const at = commentStartOf(text, (holder?.pair ?? home.items[0])?.key.range[0] ?? 0);
  return [
    { start: at, end: at, text: comments + lines + lineBreak },
    ...emptied.map(({ pair }) => withoutBareKey(text, pair.key)),
    { start: first, end: nextLineOf(text, last), text: '' },
  ];
}

/** The maps around `from` that hold nothing else, and that `to` does not lead through. */
function emptiedBy(root: ParsedNode | null, from: FieldPath, to: FieldPath): Member[] {
  const parent = from.slice(0, -1);
  const isAlone = memberAt(root, from)?.map.items.length === 1 && !startsWithPath(to, parent);
  const member = isAlone ? memberAt(root, parent) : undefined;
  return member ? [member, ...emptiedBy(root, parent, to)] : [];
}

/** A comment on the key's line stays. */
function withoutBareKey(text: string, { range: [start, end] }: ParsedNode): Splice {
  const rest = text.slice(end, lineEndOf(text, end));
  return rest.includes('#')
    ? { start, end: end + rest.indexOf('#'), text: '' }
    : { start: lineStartOf(text, start), end: nextLineOf(text, end), text: '' };
}

/** Moves every line but the first to the right, or to the left. */
function shifted(text: string, columns: number): string {
  return text.replace(/(?<=\n) *(?=[^\r\n])/g, (indent) => ' '.repeat(Math.max(indent.length + columns, 0)));
}

/** How far the document indents a map in a map. */
function indentOf(text: string): number {
  return /^( *)[^\s#-].*: *\r?\n\1( +)[^\s#-]/m.exec(text)?.[2]?.length ?? 2;
}

/** Where the comment lines right above a key start. Those that open the document are about all of it. */
function commentStartOf(text: string, offset: number): number {
  const own = lineStartOf(text, offset);
  const mark = `${text.slice(own, offset)}#`;
  let start = own;
  while (start > 0 && text.startsWith(mark, lineStartOf(text, start - 1))) start = lineStartOf(text, start - 1);
  return start === 0 ? own : start;
}

function columnOf(text: string, offset: number): number {
  return offset - lineStartOf(text, offset);
}

function lineStartOf(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

function nextLineOf(text: string, offset: number): number {
  return text.indexOf('\n', offset) + 1 || text.length;
}

/** The end of the line on which something ends, before the line break. A block's range includes its last one. */
function lineEndOf(text: string, end: number): number {
  const next = nextLineOf(text, end - 1);
  return next - (/\r?\n$/.exec(text.slice(next - 2, next))?.[0].length ?? 0);
}
