// Offsets and indentation of lines.

export function lineStartOf(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

export function nextLineOf(text: string, offset: number): number {
  return text.indexOf('\n', offset) + 1 || text.length;
}

export function columnOf(text: string, offset: number): number {
  return offset - lineStartOf(text, offset);
}

/** How many spaces open the line on which `offset` lies. */
export function indentAt(text: string, offset: number): number {
  return text.slice(lineStartOf(text, offset), nextLineOf(text, offset)).search(/[^ ]|$/);
}

/** Moves every line but the first to the right, or to the left. */
export function shifted(text: string, columns: number): string {
  return text.replace(/(?<=\n)(?=[^\r\n]) */g, (indent) => ' '.repeat(Math.max(indent.length + columns, 0)));
}

/** Moves whole lines, the first too. */
export function shiftedLines(lines: string, columns: number): string {
  return shifted(`\n${lines}`, columns).slice(1);
}

/** How far the document indents a map in a map. */
export function indentOf(text: string): number {
  return /^( *)[^\s#-].*: *(?:\{|#.*)?\r?\n\1( +)[^\s#-]/m.exec(text)?.[2]?.length ?? 2;
}

export function lineBreakOf(text: string): string {
  return /\r\n|\r|\n/.exec(text)?.[0] ?? '\n';
}
