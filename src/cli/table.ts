import { printable } from '../report/paint';
import { alignedRows } from '../report/text-layout';

/** Rows in aligned columns, safe to print. */
export function formatTable(rows: readonly (readonly string[])[]): string {
  return alignedRows(rows).map(printable).join('\n');
}
