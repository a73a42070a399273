import { printable } from '../report/paint';

const CLEAR_LINE = '\r\u001b[K';

/** Shows one line of progress on stderr, on a terminal only. With no text, it clears the line. */
export function showProgress(text = ''): void {
  if (process.stderr.isTTY)
    process.stderr.write(CLEAR_LINE + printable(text).slice(0, (process.stderr.columns || 80) - 1));
}
