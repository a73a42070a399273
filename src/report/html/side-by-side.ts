import type { Finding } from '../../model/finding';
import { changeLines } from '../change';
import { type Markup, markup } from '../markup';

type Line = string | undefined;

const MOST_ROWS = 200;

export function sideBySide(change: NonNullable<Finding['change']>): Markup {
  const rows = pairUp(changeLines(change));
  const heading = (name: string, value: unknown): string => (value === undefined ? `${name} (absent)` : name);
  return markup`<table class="change">
    <tr><th>${heading('Old', change.before)}</th><th>${heading('New', change.after)}</th></tr>
    ${rows.slice(0, MOST_ROWS).map((row) => markup`<tr>${row.map(cell)}</tr> `)}
    ${rows.length > MOST_ROWS && markup`<tr><th colspan="2">${rows.length - MOST_ROWS} more lines are in the JSON report</th></tr>`}
  </table>`;
}

/** A shared line stands on both sides, and each run of removed lines faces the run that replaces it. */
function pairUp(lines: readonly string[]): [Line, Line][] {
  const left: Line[] = [];
  const right: Line[] = [];
  const level = (): void => void (left.length = right.length = Math.max(left.length, right.length));
  for (const line of lines) {
    if (line.startsWith(' ')) level();
    if (!line.startsWith('+')) left.push(line);
    if (!line.startsWith('-')) right.push(line);
  }
  level();
  return Array.from(left, (line, index) => [line, right[index]]);
}

function cell(line: Line): Markup {
  if (line === undefined) return markup`<td class="empty"></td>`;
  const kind = line.startsWith('-') ? 'removed' : line.startsWith('+') ? 'added' : 'same';
  return markup`<td class="${kind}">${line.slice(2)}</td>`;
}
