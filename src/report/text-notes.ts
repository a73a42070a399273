import type { Target } from '../model/report';
import { groupBy } from '../util/collections';
import type { FormatOptions } from './options';
import type { Paint } from './paint';
import { describeHeadings } from './wording';

/** The headings of what the chart's authors wrote about this upgrade, and with `--verbose` the text. */
export function noteLines({ name, notes = [] }: Target, { verbose }: FormatOptions, paint: Paint): string[] {
  if (notes.length === 0) return [];
  const title = paint('bold', `The chart's notes on upgrading ${name}`);
  if (!verbose) {
    const files = [...groupBy(notes, ({ file }) => file)].map(([file, here]) => `  ${file}: ${describeHeadings(here)}`);
    return [`${title} ${paint('dim', '(--verbose shows them)')}`, ...files.map((line) => paint('plain', line))];
  }
  return [
    title,
    ...notes.flatMap(({ file, heading, text }) => [
      paint('bold', `  ${heading} (${file})`),
      // The bar keeps a line of the chart's from passing for one of ours, or for a CI runner's command.
      ...text.split('\n').map((line) => paint('plain', `  | ${line}`.trimEnd())),
    ]),
  ];
}
