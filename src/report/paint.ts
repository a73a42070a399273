const CODES = { plain: 0, bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;

export type Style = keyof typeof CODES;
export type Paint = (style: Style, text: string) => string;

/** Everything that reaches a terminal goes through the painter, so the only escapes there are its own. */
export function painter(color = false): Paint {
  return (style, text) =>
    color && style !== 'plain' && text ? `\u001b[${CODES[style]}m${printable(text)}\u001b[0m` : printable(text);
}

/** Text from a chart or a repo must not steer the terminal, nor a CI runner that reads the log for commands. */
export function printable(text: string): string {
  return text
    .replace(
      /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    )
    .replace(/^([ \t]*):(?=:)/gm, '$1\\:')
    .replace(/##(?=(?:vso)?\[)/g, '#\\#');
}
