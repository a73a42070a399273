import { markup } from './markup';

export interface Section {
  /** A section with a summary is folded under it. */
  readonly summary?: string;
  readonly isOpen?: boolean;
  readonly heading?: string;
  readonly entries: readonly string[];
  /** What goes between entries. Default: a line break. */
  readonly separator?: string;
}

/** The section with at most `limit` of its entries, and a word on those that are left out. */
export function formatSection({ summary, isOpen, heading, entries, separator = '\n' }: Section, limit: number): string {
  const left = entries.length - limit;
  const more = left > 0 ? `\n\n_${left} more did not fit; the HTML and JSON reports list everything._` : '';
  const body = [...(heading ? [heading] : []), ...entries.slice(0, limit)].join(separator) + more;
  return summary ? folded(summary, body, isOpen) : body;
}

export function folded(summary: string, body: string, isOpen = false): string {
  const start = markup`<details${isOpen && ' open'}><summary>${summary.replace(/\s+/g, ' ')}</summary>`;
  return `${start.source}\n\n${body}\n\n</details>`;
}

export function tableRow(cells: readonly string[]): string {
  return `| ${cells.join(' | ')} |`;
}

export function tableHead(headings: readonly string[]): string {
  return `${tableRow(headings)}\n${tableRow(headings.map(() => '---'))}`;
}
