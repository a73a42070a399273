import type { SurfaceType } from '../../model/registry';
import type { Location } from '../../util/location';
import { codeSpansIn, dateIn, proseLinesOf, versionIn } from '../mentions';
import type { TableRow, TextFile } from '../release';

/** How the Type column may word each surface. The first that fits counts. */
const TYPES: readonly [RegExp, SurfaceType][] = [
  [/metric.*label|label.*metric/i, 'metric-label'],
  [/metric/i, 'metric'],
  [/reason/i, 'reason'],
  [/condition/i, 'condition'],
  [/warning/i, 'warning'],
  [/rbac|verb/i, 'rbac-verb'],
  [/helm|value/i, 'values-key'],
  [/flag|\bcli\b/i, 'flag'],
  [/finalizer/i, 'finalizer'],
  [/short.?name/i, 'short-name'],
  [/annotation/i, 'annotation'],
  [/label/i, 'label'],
  [/field/i, 'field'],
  [/version|\bapi\b|kind/i, 'api'],
];

/** The rows of every table that has the columns "Surface" and "Deprecated in". One with "Removed in" is historical. */
export function parseTables({ file, text }: TextFile): TableRow[] {
  const rows: TableRow[] = [];
  let columns: string[] | undefined;
  for (const [index, line] of proseLinesOf(text).entries()) {
    if (!line.includes('|')) columns = undefined;
    else if (!columns)
      columns = cellsOf(line).map((cell) =>
        cell
          .toLowerCase()
          .replace(/\(.*|[*_`]/g, '')
          .trim(),
      );
    else if (columns.includes('surface') && columns.includes('deprecated in')) {
      const row = rowOf(columns, cellsOf(line), { file, line: index + 1 });
      if (!/^\W*_?(?:\(?none\)?|n\/a)?_?\W*$/i.test(row.surface)) rows.push(row);
    }
  }
  return rows;
}

function cellsOf(line: string): string[] {
  const cells = line
    .trim()
    .replace(/^\||\|$/g, '')
    .split(/(?<!\\)\|/);
  return cells.map((cell) => cell.replaceAll('\\|', '|').trim());
}

function rowOf(columns: readonly string[], cells: readonly string[], location: Location): TableRow {
  const cell = (name: string): string => cells[columns.indexOf(name)]?.replace(/\[([^\]]*)\]\([^)]*\)/g, '$1') ?? '';
  const [replacedBy, earliest] = [cell('replaced by'), cell('earliest removal')];
  return {
    historical: columns.includes('removed in'),
    surface: cell('surface'),
    type: TYPES.find(([wording]) => wording.test(cell('type')))?.[1],
    deprecatedIn: versionIn(cell('deprecated in')),
    removedIn: versionIn(cell('removed in')),
    replacement: /^\W*(?:n\/a|no(?:ne|thing)?)\b/i.test(replacedBy) ? undefined : codeSpansIn(replacedBy)[0],
    earliestRemoval: { version: versionIn(earliest), date: dateIn(earliest) },
    location,
  };
}
