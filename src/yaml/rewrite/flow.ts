// Writes values that stand on their key's line: scalars, aliases, and what is between braces or brackets.
import { type Scalar, isAlias, isScalar } from 'yaml';
import { type Json, sameJson } from '../../util/json';
import { formatJsonAsYaml } from '../format';
import { spell } from '../splice';
import type { Draft } from './draft';
import { indentAt, shifted } from './lines';
import { type Member, isFilled, isSameKind, slotsOf } from './members';
import type { Entry } from './outline';

interface Layout {
  /** How far the line on which the value starts is indented. */
  readonly column: number;
  /** Each key and item has a line of its own. */
  readonly isSpread?: boolean;
  /** The quotes of new keys and text. Double ones keep JSON what it is. */
  readonly style?: Scalar['type'];
}

export function styleOf(node: unknown): Scalar['type'] {
  return isScalar(node) ? node.type : 'PLAIN';
}

/** Whether the source's own text says what is wanted. An alias does only while its anchor does. */
export function saysIt({ anchors }: Draft, { source, wanted }: Member): boolean {
  if (isAlias(source?.node)) return sameJson(anchors.get(source.node.source), wanted);
  return source?.children.length === 0 && sameJson(source.value, wanted);
}

export function scalarText(value: Json, style: Scalar['type']): string {
  const isPrintable = typeof value === 'string' && !/[\p{C}\u2028\u2029]/u.test(value);
  return isPrintable ? spell(value, style) : formatJsonAsYaml(value);
}

/** A key as it is written, or its new name in the same quotes. */
export function keyText(draft: Draft, { source, path }: Member, style: Scalar['type'] = 'PLAIN'): string {
  const name = String(path.at(-1));
  if (!source?.key) return `${scalarText(name, style)}:`;
  const written = source.path.at(-1) === name ? undefined : scalarText(name, styleOf(source.key));
  const [start, end] = source.key.range;
  return (
    draft.copy(source.start, start) + (written ?? draft.copy(start, end)) + (draft.copy(end, source.valueStart) || ':')
  );
}

export function flowValue(draft: Draft, member: Member, layout: Layout): string {
  const { source, wanted } = member;
  const node = source?.node;
  if (source && node && saysIt(draft, member)) {
    const written = draft.text.slice(node.range[0], node.range[1]);
    if (source.inFlow || /^(?:["'].*|[^\n,[\]{}]+)$/.test(written)) return draft.copy(node.range[0], node.range[1]);
  }
  if (!isFilled(wanted)) return scalarText(wanted, isScalar(node) ? node.type : (layout.style ?? 'PLAIN'));
  return source && isSameKind(member) && source.children[0]?.inFlow
    ? revisedCollection(draft, member, source, layout)
    : newCollection(draft, member, layout);
}

function newCollection(draft: Draft, member: Member, layout: Layout): string {
  const inner = { ...layout, column: layout.column + (layout.isSpread ? draft.indent : 0) };
  const breakTo = (column: number): string => (layout.isSpread ? draft.lineBreak + ' '.repeat(column) : '');
  const members = slotsOf(draft, member).flatMap((slot) => slot.members);
  const body = members.map((each) => flowMember(draft, each, inner)).join(`,${breakTo(inner.column) || ' '}`);
  const [open, close] = Array.isArray(member.wanted) ? '[]' : '{}';
  return `${open}${breakTo(inner.column)}${body}${breakTo(layout.column)}${close}`;
}

/** It keeps the brackets, the commas and the space around them. */
function revisedCollection(draft: Draft, member: Member, source: Entry, layout: Layout): string {
  const { children, node } = source;
  const [first = source] = children;
  const [start = 0, end = 0] = node?.range ?? [];
  const shift = layout.column - indentAt(draft.text, start);
  const between = (from: number, to: number): string => shifted(`${draft.copy(from, to)}.`, shift).slice(0, -1);
  const open = between(start, first.start);
  const isSpread = open.includes('\n');
  const column = isSpread ? Math.max(indentAt(draft.text, first.start) + shift, 0) : layout.column;
  const inner = { column, isSpread, style: first.key ? styleOf(first.key) : (layout.style ?? styleOf(first.node)) };
  const comma = isSpread ? `,${draft.lineBreak}${' '.repeat(column)}` : ', ';

  let body = '';
  for (const [index, { former, members }] of slotsOf(draft, member).entries()) {
    const previous = children[index - 1];
    for (const each of members) {
      if (body) body += former && previous && each === members[0] ? between(previous.end, former.start) : comma;
      body += flowMember(draft, each, inner);
    }
  }
  return open + body + between(children.at(-1)?.end ?? end, end);
}

function flowMember(draft: Draft, member: Member, layout: Layout): string {
  const { source, wanted, path } = member;
  if (source && member.asWritten) return draft.copy(source.start, source.end).trim();
  const isItem = typeof path.at(-1) === 'number';
  const key = isItem ? '' : keyText(draft, member, layout.style);
  const valueStart = source?.inFlow ? source.node?.range[0] : undefined;
  const before = source && valueStart !== undefined ? draft.copy(source.valueStart, valueStart) : ' ';
  const value = flowValue(draft, member, layout);
  if (source?.inFlow) draft.anchor(source, wanted);
  const isRenamed = !source?.key || source.path.at(-1) !== path.at(-1);
  return isItem ? before.trimStart() + value : key + (isRenamed ? before.replace(/^ ?/, ' ') : before) + value;
}
