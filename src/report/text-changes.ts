import type { Target } from '../model/report';
import { counted } from '../model/words';
import { type DiffEntry, diffEntries } from './changes/entries';
import { describeFolded, highlightRows, shownChanges } from './changes/overview';
import type { FormatOptions } from './options';
import type { Paint, Style } from './paint';
import { abridged, alignedRows } from './text-layout';

/** How many lines of an object show without `--verbose`. */
const SHOWN_LINES = { changed: 40, added: 25, removed: 0 };
const STYLES: Record<string, Style> = { '-': 'red', '+': 'green', '~': 'yellow', '@': 'cyan' };

/** Under `--show-diff`: a table of what people look for first, then a block for each object. */
export function changeBlocks({ name, changes }: Target, options: FormatOptions, paint: Paint): string[][] {
  if (!options.showDiff || !changes) return [];
  const shown = shownChanges(changes);
  const rows = highlightRows(changes).map(({ topic, where, change }) => [
    topic,
    where,
    options.verbose ? change : abridged(change),
  ]);
  const folded = describeFolded(changes);
  return [
    [
      paint('bold', `Changes in ${name}: ${shown.length > 0 ? counted(shown.length, 'object') : 'none'}`),
      ...alignedRows(rows).map((row) => paint('plain', `  ${row}`)),
      ...(folded ? [paint('dim', `  ${folded}`)] : []),
    ],
    ...diffEntries(changes).map((entry) => objectBlock(entry, options, paint)),
  ];
}

function objectBlock({ action, title, lines }: DiffEntry, { verbose }: FormatOptions, paint: Paint): string[] {
  const limit = verbose ? Infinity : SHOWN_LINES[action];
  const left = limit > 0 ? lines.length - limit : 0;
  return [
    paint('bold', `${action} ${title}`),
    ...lines.slice(0, limit).map((line) => paintDiffLine(verbose ? line : abridged(line), '  ', paint)),
    ...(left > 0 ? [paint('dim', `  and ${counted(left, 'more line')} (--verbose shows them)`)] : []),
  ];
}

export function paintDiffLine(line: string, indent: string, paint: Paint): string {
  return paint(STYLES[line.charAt(0)] ?? 'dim', indent + line);
}
