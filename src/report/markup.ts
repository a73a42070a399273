import { printable } from './paint';

/** HTML or XML that is safe to print as it is. */
export class Markup {
  constructor(readonly source: string) {}
}

/** Absent parts print nothing, so `condition && part` works. */
export type Part = Markup | string | number | false | undefined | readonly Part[];

/** A template in which every value is escaped, unless it is Markup. The template's own indentation is dropped. */
export function markup(template: TemplateStringsArray, ...parts: readonly Part[]): Markup {
  const pieces = template.map((piece, index) => piece.replace(/\n\s*/g, '\n') + sourceOf(parts[index]));
  return new Markup(pieces.join(''));
}

function sourceOf(part: Part): string {
  if (part === undefined || part === false) return '';
  if (part instanceof Markup) return part.source;
  return typeof part === 'object' ? part.map(sourceOf).join('') : escaped(String(part));
}

function escaped(text: string): string {
  // XML cannot hold the last two code points of the plane in any spelling.
  return printable(text)
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/[\ufffe\uffff]/g, '\ufffd');
}
