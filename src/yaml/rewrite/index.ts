// Makes a document say something else, and leaves the text of all that stays, or only moves, as it is written.
import { attempt } from '../../util/errors';
import { type Json, sameJson } from '../../util/json';
import { valueAt } from '../../util/path';
import { formatYaml } from '../format';
import { parseYaml } from '../parse';
import { blockMembers } from './block';
import { Draft, type Remark, type Revision } from './draft';
import { flowValue } from './flow';
import { columnOf, indentAt, lineBreakOf, lineStartOf, shifted } from './lines';
import { type Entry, type Span, commentsIn, nearestEntry, outlineOf } from './outline';

export type { Revision };

/** Undefined unless a second parse shows that the new text says exactly what is wanted. */
export function rewriteDocument(text: string, revision: Revision): string | undefined {
  const lineBreak = lineBreakOf(text);
  if (lineBreak === '\r') return rewriteDocument(text.replaceAll('\r', '\n'), revision)?.replaceAll('\n', '\r');
  const whole = text.endsWith('\n') ? text : text + lineBreak;
  const root = outlineOf(whole, parseYaml(text, ''));

  // The first pass shows which comments lose their place.
  const trial = new Draft(whole, root, revision);
  documentText(trial);
  const written = documentText(new Draft(whole, root, revision, remarksAfter(trial)));
  const results = whole === text ? [written] : [written.replace(/\r?\n$/, ''), written];
  return results.find((result) => sameJson(attempt<Json>(() => parseYaml(result, '') ?? {}) as Json, revision.wanted));
}

function documentText(draft: Draft): string {
  const { root, text, revision } = draft;
  const member = { path: [], wanted: revision.wanted, source: root };
  const [first, last] = [root.children[0], root.children.at(-1)];
  if (first && last && !first.inFlow) {
    const head = draft.copy(0, first.leadStart);
    return head + blockMembers(draft, member, columnOf(text, first.start)) + draft.copy(last.end, text.length);
  }
  const [start = text.length, end = start] = root.node?.range ?? [];
  const lineStart = lineStartOf(text, start);
  const value = flowValue(draft, member, { column: indentAt(text, start) });
  const head = draft.copy(0, lineStart) + draft.remarksIn(root, 0) + draft.copy(lineStart, start);
  return head + value + draft.copy(end, text.length);
}

/** The comments that a pass did not copy, and what is commented out. */
function remarksAfter({ text, root, revision, copied }: Draft): Remark[] {
  const quoted: Span[] = [];
  const commentedOut = (revision.commentedOut ?? []).map(({ path, note }) => {
    const entry = nearestEntry(root, path);
    const isWrittenOut = entry.path.length === path.length && !entry.inFlow;
    if (isWrittenOut) quoted.push(entry);
    const step = path.at(-1) ?? '';
    const value = valueAt(root.value, path) ?? null;
    const body = isWrittenOut
      ? unindented(text, entry)
      : formatYaml(typeof step === 'number' ? [value] : { [step]: value });
    const lines = [note.replace(/\s+/g, ' '), ...body.trimEnd().split(/\r?\n/)];
    return { start: entry.start, lines: lines.map((line) => (line ? `# ${line}` : '#')) };
  });
  const lost = commentsIn(text)
    .filter(
      (comment) => ![...copied, ...quoted].some(({ start, end }) => start <= comment.start && comment.start < end),
    )
    .map(({ start, end }) => ({ start, lines: [text.slice(start, end).replace(/\r$/, '')] }));
  return [...lost, ...commentedOut].toSorted((a, b) => a.start - b.start);
}

function unindented(text: string, { start, end }: Entry): string {
  return shifted(text.slice(start, end), -columnOf(text, start));
}
