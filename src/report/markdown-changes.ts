// The parts of a comment that no verdict rests on. They are the first to be cut.
import type { Target, UpgradeNote } from '../model/report';
import { counted } from '../model/words';
import { groupBy } from '../util/collections';
import { type DiffEntry, diffEntries } from './changes/entries';
import { describeFolded, highlightRows, shownChanges } from './changes/overview';
import { type Section, folded, tableHead, tableRow } from './markdown-section';
import { codeBlock, codeSpan, plain } from './markdown-text';
import { describeHeadings } from './wording';

const MOST_LINES = 120;
const LONGEST_LINE = 1000;

export function changeSections({ name, changes }: Target): Section[] {
  if (!changes) return [];
  const shown = shownChanges(changes);
  const count = shown.length > 0 ? counted(shown.length, 'object') : 'none';
  const rows = highlightRows(changes).map(({ topic, where, change }) => tableRow([topic, plain(where), plain(change)]));
  return [
    { entries: [`**Changes in ${plain(name)}:** ${count}. ${describeFolded(changes) ?? ''}`.trimEnd()] },
    { heading: tableHead(['What', 'Where', 'Change']), entries: rows },
    { entries: diffEntries(changes).map(objectEntry), separator: '\n\n' },
  ];
}

export function noteSections({ name, notes = [] }: Target): Section[] {
  return [...groupBy(notes, ({ file }) => file)].map(([file, here]) => ({
    summary: `📖 ${name}, ${file}: ${describeHeadings(here)}`,
    entries: here.map(noteEntry),
    separator: '\n\n',
  }));
}

function objectEntry({ action, title, lines }: DiffEntry): string {
  // A forge colours a place only between `@@`, and a change of a schema as one that starts with `!`.
  const marked = lines.map((line) => line.replace(/^@ (.*)/s, '@@ $1 @@').replace(/^~/, '!'));
  return folded(`${action} ${title}`, codeBlock(firstLines(marked), 'diff'));
}

function noteEntry({ heading, text }: UpgradeNote): string {
  return `${codeSpan(heading)}\n\n${codeBlock(firstLines(text.split('\n')), 'text')}`;
}

function firstLines(lines: readonly string[]): string {
  const left = lines.length - MOST_LINES;
  return [
    ...lines
      .slice(0, MOST_LINES)
      .map((line) => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line)),
    ...(left > 0 ? [`  … and ${counted(left, 'more line')}, which the HTML and JSON reports have`] : []),
  ].join('\n');
}
