// Writes maps and lists that are laid out by indentation.
import { diffArrays } from 'diff';
import { isScalar } from 'yaml';
import { startsWithPath } from '../../util/path';
import { formatYaml } from '../format';
import type { Draft } from './draft';
import { flowValue, keyText, saysIt, scalarText, styleOf } from './flow';
import { columnOf, indentAt, lineStartOf, nextLineOf, shifted, shiftedLines } from './lines';
import { type Member, isFilled, isSameKind, slotsOf } from './members';
import type { Entry } from './outline';

/** The lines of a map's keys or a list's items. */
export function blockMembers(draft: Draft, parent: Member, column: number): string {
  const slots = slotsOf(draft, parent);
  const lines = slots.map(({ former, members }, index) => {
    const body = members.map((member) => blockMember(draft, member, column)).join('');
    if (!former) return body;
    const previous = slots[index - 1]?.former;
    const gap = previous && !former.inFlow ? draft.copy(previous.end, former.leadStart) : '';
    return shiftedLines(gap, column - columnOf(draft.text, former.start)) + draft.remarksIn(former, column) + body;
  });
  return lines.join('');
}

function blockMember(draft: Draft, member: Member, column: number): string {
  const { source, path } = member;
  const label = typeof path.at(-1) === 'number' ? '-' : keyText(draft, member);
  if (!source || source.inFlow) return labelled(label, newValue(draft, member, column), column);

  const shift = column - columnOf(draft.text, source.start);
  // What moves a level down leaves the comment above it where it is.
  const sinks = path.length > source.path.length && startsWithPath(path, source.path);
  const leadEnd = Math.max(lineStartOf(draft.text, source.start), source.leadStart);
  const lead = sinks ? '' : shiftedLines(draft.copy(source.leadStart, leadEnd), shift);
  const keepsLabel = (source.key === undefined) === (label === '-');
  const value =
    member.asWritten || (keepsLabel && draft.isUntouched(source, member.wanted))
      ? { text: shifted(draft.copy(source.valueStart, source.end), shift) }
      : revisedValue(draft, member, source, column);
  return lead + labelled(label, value, column);
}

/** What follows a colon or a dash. With `sharesLine`, it is whole lines, and the dash goes on the first of them. */
interface Value {
  readonly text: string;
  readonly sharesLine?: boolean;
}

function labelled(label: string, { text, sharesLine }: Value, column: number): string {
  const margin = ' '.repeat(column);
  if (!sharesLine) return margin + label + text;
  const comments = /^(?:[ \t]*(?:#.*)?\r?\n)*/.exec(text)?.[0] ?? '';
  return comments.replace(/^ *(?=#)/gm, margin) + margin + label + text.slice(comments.length + column + 1);
}

function revisedValue(draft: Draft, member: Member, source: Entry, column: number): Value {
  const { wanted } = member;
  const [first] = source.children;
  if (first && !first.inFlow)
    return isSameKind(member) && isFilled(wanted)
      ? revisedBlock(draft, member, source, column)
      : newValue(draft, member, column);

  const [start = source.valueStart, end = start] = source.node?.range ?? [];
  const shift = column - columnOf(draft.text, source.start);
  const inline = inlineValue(draft, member, source, shift);
  if (inline === undefined) return newValue(draft, member, column);
  const before = shifted(`${draft.copy(source.valueStart, start)}.`, shift).slice(0, -1);
  const after = draft.copy(end, source.end);
  draft.anchor(source, wanted);
  const isBlank = start === end && inline !== '';
  const tail = inline.endsWith('\n') ? shiftedLines(after, shift) : shifted(after, shift);
  return { text: isBlank ? `${before.trimEnd()} ${inline}${tail.replace(/^#/, ' #')}` : before + inline + tail };
}

/** Undefined when the value needs lines of its own. */
function inlineValue(draft: Draft, member: Member, { node, children }: Entry, shift: number): string | undefined {
  const { wanted } = member;
  const [start = 0, end = 0] = node?.range ?? [];
  if (saysIt(draft, member)) return shifted(draft.copy(start, end), shift);
  if (children.length > 0 && isSameKind(member))
    return flowValue(draft, member, { column: Math.max(indentAt(draft.text, start) + shift, 0) });
  const isBlock = isScalar(node) && (node.type === 'BLOCK_LITERAL' || node.type === 'BLOCK_FOLDED');
  if (isBlock && node.type === 'BLOCK_LITERAL' && typeof wanted === 'string' && isAlike(node.source, wanted))
    return shifted(revisedLiteral(draft, { start, end }, node.source, wanted), shift);
  const isQuoted = styleOf(node)?.startsWith('QUOTE');
  const needsLines = isFilled(wanted) || (typeof wanted === 'string' && wanted.includes('\n') && !isQuoted);
  return isBlock || needsLines || node?.tag ? undefined : scalarText(wanted, styleOf(node));
}

/** Whether one header, which tells how a block starts and ends, serves for both. */
function isAlike(before: string, after: string): boolean {
  const edges = (text: string): string => `${/^\n* /.test(text)} ${/\n*$/.exec(text)?.[0]}`;
  return after.trim() !== '' && edges(before) === edges(after);
}

/** The lines that the text keeps stay as they are written. */
function revisedLiteral(draft: Draft, range: { start: number; end: number }, before: string, after: string): string {
  const bodyStart = nextLineOf(draft.text, range.start);
  const written = draft.text.slice(bodyStart, range.end).split(/(?<=\n)/);
  const linesOf = (text: string): string[] => text.replace(/\n$/, '').split('\n');
  const sample = linesOf(before).findIndex((line) => line.trim() !== '');
  const margin = ' '.repeat(indentAt(written[sample] ?? '', 0) - indentAt(linesOf(before)[sample] ?? '', 0));
  const lines = diffArrays(linesOf(before), linesOf(after)).flatMap(({ added, removed, value }) => {
    if (added) return value.map((line) => (line && margin + line) + draft.lineBreak);
    const kept = written.splice(0, value.length);
    return removed ? [] : kept;
  });
  return draft.copy(range.start, bodyStart) + [...lines, ...written].join('');
}

function revisedBlock(draft: Draft, member: Member, source: Entry, column: number): Value {
  const [first = source] = source.children;
  const isItem = typeof member.path.at(-1) === 'number';
  const keepsLabel = isItem === (source.key === undefined);
  const shift = column - columnOf(draft.text, source.start);
  const head = shifted(draft.copy(source.valueStart, first.leadStart), shift);
  const inner = keepsLabel ? columnOf(draft.text, first.start) + shift : column + (isItem ? 2 : draft.indent);
  const members = blockMembers(draft, member, inner);
  const tail = shiftedLines(draft.copy(source.children.at(-1)?.end ?? source.end, source.end), shift);
  draft.anchor(source, member.wanted);
  const hasOwnLine = head.includes('\n') && (keepsLabel || head.trim() !== '');
  return hasOwnLine ? { text: head + members + tail } : below(draft, members + tail, isItem);
}

function newValue(draft: Draft, member: Member, column: number): Value {
  const { wanted, source, path } = member;
  const isItem = typeof path.at(-1) === 'number';
  if (source?.inFlow && (saysIt(draft, member) || isSameKind(member)))
    return { text: ` ${flowValue(draft, member, { column })}`.trimEnd() + draft.lineBreak };
  if (!isFilled(wanted)) return { text: shifted(` ${formatYaml(wanted)}`, column).replaceAll('\n', draft.lineBreak) };
  return below(draft, blockMembers(draft, member, column + (isItem ? 2 : draft.indent)), isItem);
}

function below({ lineBreak }: Draft, lines: string, isItem: boolean): Value {
  return isItem ? { text: lines, sharesLine: true } : { text: lineBreak + lines };
}
