import picomatch from 'picomatch';
import { CheckError } from '../../util/errors';
import { LIMITS } from '../../util/limits';

/** A variable's value. `hasDefault` tells that the expression gives one for when it is empty. */
export type Variables = (name: string, hasDefault: boolean) => string;

const HEAD = /(#?)(\w+)(:[-=?+]|=|\^\^?|,,?|##?|%%?|\/[/#%]?|:|(?=\}))/y;
const DEFAULTS = /^(?::[-=?+]|=)$/;

/** Flux's `${VAR}` substitution, which is close to a shell's. `$VAR` stays, and `$$` gives `$`. */
export function envsubst(text: string, variables: Variables): string {
  return expand(text, 0, 0, variables).text;
}

/** Expands up to the end, or inside an expression up to its closing brace. */
function expand(text: string, start: number, depth: number, variables: Variables): { text: string; end: number } {
  if (depth > LIMITS.nesting) throw new CheckError(`variables nest deeper than the limit of ${LIMITS.nesting} levels`);
  const marks = depth > 0 ? /\$[${]|\}/g : /\$[${]/g;
  let result = '';
  for (let at = start; ;) {
    marks.lastIndex = at;
    const mark = marks.exec(text);
    if (!mark && depth > 0) throw new CheckError('a variable lacks its closing brace');
    result += text.slice(at, mark?.index);
    if (!mark || mark[0] === '}') return { text: result, end: marks.lastIndex };
    const part =
      mark[0] === '$$' ? { text: '$', end: marks.lastIndex } : expression(text, marks.lastIndex, depth, variables);
    result += part.text;
    at = part.end;
  }
}

function expression(text: string, start: number, depth: number, variables: Variables): { text: string; end: number } {
  HEAD.lastIndex = start;
  const [head, length, name = '', operator = ''] = HEAD.exec(text) ?? [];
  if (head === undefined) throw new CheckError('a `${` starts no variable; write `$${` to keep it as text');
  const argument = expand(text, start + head.length, depth + 1, variables);
  const value = variables(name, DEFAULTS.test(operator));
  return { text: length ? String(value.length) : apply(operator, value, argument.text), end: argument.end };
}

function apply(operator: string, value: string, argument: string): string {
  // Unlike in a shell, `:+` and `:?` give defaults too.
  if (DEFAULTS.test(operator)) return value || argument;
  if (operator === ':') return substring(value, argument);
  if (operator.startsWith('/')) return replace(operator, value, argument);
  if (/^[#%]/.test(operator)) return trim(operator, value, argument);
  const changed = operator.startsWith('^') ? value.toUpperCase() : value.toLowerCase();
  if (operator === '') return value;
  return operator.length === 2 ? changed : changed.slice(0, 1) + value.slice(1);
}

function substring(value: string, argument: string): string {
  const [position = 0, length] = argument.split(':').map(Number);
  return Number.isNaN(position) ? value : value.slice(position).slice(0, length);
}

function replace(operator: string, value: string, argument: string): string {
  const [pattern = '', replacement = ''] = argument.split(/(?<!\\)\/(.*)/s).map((part) => part.replaceAll('\\/', '/'));
  if (operator === '//') return value.split(pattern).join(replacement);
  if (operator === '/#') return value.startsWith(pattern) ? replacement + value.slice(pattern.length) : value;
  if (operator === '/%')
    return value.endsWith(pattern) ? value.slice(0, value.length - pattern.length) + replacement : value;
  return value.replace(pattern, () => replacement);
}

/** `#` cuts a prefix and `%` a suffix: the shortest that matches, or when doubled the longest. */
function trim(operator: string, value: string, pattern: string): string {
  if (!pattern) return value;
  const matches = picomatch(pattern, { dot: true, nobrace: true, noextglob: true, nonegate: true, noglobstar: true });
  const lengths = Array.from({ length: value.length }, (_, index) => index + 1);
  const isPrefix = operator.startsWith('#');
  const fits = (length: number): boolean => matches(isPrefix ? value.slice(0, length) : value.slice(-length));
  const cut = (operator.length === 2 ? lengths.findLast(fits) : lengths.find(fits)) ?? 0;
  return isPrefix ? value.slice(cut) : value.slice(0, value.length - cut);
}
