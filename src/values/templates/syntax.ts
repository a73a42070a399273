/** One `{{ ... }}` of a Go template. */
export interface Action {
  /** Where it starts and ends in the template, braces included. */
  readonly start: number;
  readonly end: number;
  readonly tokens: readonly Token[];
}

/** A literal, an operator, a word, or a chain of fields such as `$.Values.image.tag`. */
export interface Token {
  readonly text: string;
  readonly start: number;
}

const LITERAL = String.raw`"(?:\\.|[^"\\\n])*"|${'`[^`]*`'}|'(?:\\.|[^'\\])+'`;
const ACTION = new RegExp(String.raw`\{\{(?:-\s+)?\/\*[^]*?\*\/|\{\{((?:${LITERAL}|[^"'${'`'}])*?)\}\}`, 'g');
const TOKEN = new RegExp(String.raw`${LITERAL}|:=|[()|=,]|[^\s()|=,:"'${'`'}]+`, 'g');

/** A template's actions, without its comments and trim markers. */
export function actionsIn(template: string): Action[] {
  return [...template.matchAll(ACTION)].flatMap(({ 0: whole, 1: inside, index }) => {
    if (inside === undefined) return [];
    const tokens = [...inside.matchAll(TOKEN)]
      .filter(([text]) => text !== '-')
      .map((match) => ({ text: match[0], start: index + 2 + match.index }));
    return [{ start: index, end: index + whole.length, tokens }];
  });
}

/** The text of a string literal, with its escapes as they are written. */
export function literalIn(token: Token | undefined): string | undefined {
  return token && /^["`]/.test(token.text) ? token.text.slice(1, -1) : undefined;
}

/** The arguments of the function at `index`. Each is one token, or all those of a bracket. */
export function argumentsAt(tokens: readonly Token[], index: number): Token[][] {
  const found: Token[][] = [];
  let depth = 0;
  let previousEnd = -1;
  for (const token of tokens.slice(index + 1)) {
    if (depth === 0 && (token.text === ')' || token.text === '|')) break;
    const isFieldOfBracket = token.text.startsWith('.') && token.start === previousEnd;
    if (depth === 0 && !isFieldOfBracket) found.push([]);
    found.at(-1)?.push(token);
    depth += Number(token.text === '(') - Number(token.text === ')');
    previousEnd = token.text === ')' ? token.start + 1 : -1;
  }
  return found;
}
