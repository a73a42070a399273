import type { FieldPath } from '../../util/path';
import { type Token, actionsIn, argumentsAt, literalIn } from './syntax';

/** What the text of a template file, or of one `define` in it, says that it uses. It errs towards "more". */
export interface Reads {
  /** Of a named template. */
  readonly name?: string;
  text: string;
  /** It may see anything at or below these keys, counted from its `.Values`. */
  readonly keys: FieldPath[];
  readonly calls: Call[];
  readonly uses: Set<Use>;
}

/**
 * `context`: it prints or walks the whole of its `.`. `mutation`: it changes a map that it did not make, which other
 * templates may then read.
 */
type Use = 'tpl' | 'files' | 'subcharts' | 'context' | 'mutation';

interface Call {
  /** The callee's name or, where that is computed, the parts of it that are known. */
  readonly name: string | readonly string[];
  readonly passesContext: boolean;
}

interface Scope {
  readonly reads: Reads;
  /** Where its `define` starts. */
  readonly start?: number;
  /** `.` is still what the template was called with. */
  readonly isTop: boolean;
  /** Variables that hold a map of the template's own making. */
  readonly fresh: Set<string>;
}

const VALUES = /\.Values(?![\w])((?:\.\w+)*)/;
const METHOD = /^(?:AsMap|YAML|Table|PathValue|Encode)$/;
const WALKS_ALL = /^(?:(?:mustT|t)o(?:Yaml|YamlPretty|Json|PrettyJson|RawJson|Toml|String)|values|range)$/;
const MUTATES = /^(?:set|unset|(?:mustM|m)erge(?:Overwrite)?)$/;
const MAKES_MAP = /^(?:(?:mustD|d)eepCopy|(?:mustF|f)rom(?:Yaml|Json))$/;

/** The file's own text first, then each of its named templates. */
export function readsIn(template: string): [Reads, ...Reads[]] {
  const file: Scope = { reads: emptyReads(template), isTop: true, fresh: new Set() };
  const all: [Reads, ...Reads[]] = [file.reads];
  const open: Scope[] = [];
  for (const { start, end, tokens } of actionsIn(template)) {
    const scope = open.at(-1) ?? file;
    const [keyword, second] = [tokens[0]?.text, tokens[1]];
    tokens.forEach((_, index) => note(scope, tokens, index));
    if (keyword === 'define' || keyword === 'block') {
      const reads = emptyReads('', literalIn(second));
      all.push(reads);
      open.push({ reads, start, isTop: true, fresh: new Set() });
    } else if (keyword === 'if' || keyword === 'with' || keyword === 'range') {
      open.push({ ...scope, start: undefined, isTop: scope.isTop && keyword === 'if' });
    } else if (keyword === 'end' && open.pop()?.start !== undefined) {
      scope.reads.text = template.slice(scope.start, end);
    }
  }
  return all;
}

function emptyReads(text: string, name?: string): Reads {
  return { name, text, keys: [], calls: [], uses: new Set() };
}

function note({ reads, isTop, fresh }: Scope, tokens: readonly Token[], index: number): void {
  const text = tokens[index]?.text ?? '';
  const isContext = (argument: readonly Token[] = []): boolean =>
    argument.length === 1 && (argument[0]?.text === '$' || (isTop && argument[0]?.text === '.'));

  if (text[0] === '"' || text[0] === '`') {
    // The context's own key, as in `index . "Values"`, or a template that is put together for `tpl`.
    if (text.slice(1, -1) === 'Values' && !/^(?:dict|set)$/.test(functionAround(tokens, index))) reads.keys.push([]);
    if (text.includes('.Values') && text.includes('{{')) reads.keys.push([]);
  } else if (text[0] === '.' || text[0] === '$') {
    if (text.includes('.Files')) reads.uses.add('files');
    if (text.includes('.Subcharts')) reads.uses.add('subcharts');
    const key = keyAt(tokens, index);
    if (key) reads.keys.push(key);
  } else if (text === ':=' || text === '=') {
    const [variable = '', value] = [tokens[index - 1]?.text, tokens.slice(index + 1)];
    if (tokens[0]?.text !== 'range' && isFresh(value, fresh)) fresh.add(variable);
    else fresh.delete(variable);
  } else if (text === 'include' || text === 'template' || text === 'block') {
    const [name = [], context] = argumentsAt(tokens, index);
    reads.calls.push({ name: literalIn(name[0]) ?? knownPartsOf(name), passesContext: isContext(context) });
  } else if (text === 'tpl') {
    reads.uses.add('tpl');
  } else if (MUTATES.test(text)) {
    if (!isFresh(argumentsAt(tokens, index)[0] ?? [], fresh)) reads.uses.add('mutation');
  } else if (WALKS_ALL.test(text)) {
    const piped = tokens[index - 1]?.text === '|' && /^[(]?$/.test(tokens[index - 3]?.text ?? '');
    if (isContext(piped ? tokens.slice(index - 2, index - 1) : argumentsAt(tokens, index).at(-1)))
      reads.uses.add('context');
  }
}

/** The key that a chain of fields names, with what `(.Values.a).b` and `index .Values "a"` add to it. */
function keyAt(tokens: readonly Token[], index: number): FieldPath | undefined {
  let dotted = VALUES.exec(tokens[index]?.text ?? '')?.[1];
  if (dotted === undefined) return undefined;
  // Under the same name in another context, it is still read as `.Values`.
  if (dotted === '' && literalIn(tokens[index - 1]) === 'Values') return undefined;
  let [before, after] = [index - 1, index + 1];
  for (; tokens[before]?.text === '(' && tokens[after]?.text === ')'; before--, after += 2) {
    const field = tokens[after + 1];
    if (!field?.text.startsWith('.') || field.start !== (tokens[after]?.start ?? 0) + 1) break;
    dotted += field.text;
  }
  const steps = dotted.split('.').slice(1);
  if (/^(?:index|get|hasKey)$/.test(tokens[before]?.text ?? ''))
    for (let step; (step = literalIn(tokens[after++])) !== undefined && !step.includes('\\');) steps.push(step);
  const method = steps.findIndex((step) => METHOD.test(step));
  return method < 0 ? steps : steps.slice(0, method);
}

/** The function that the token is an argument of. */
function functionAround(tokens: readonly Token[], index: number): string {
  let depth = 0;
  const start = tokens.slice(0, index).findLastIndex(({ text }) => {
    depth += Number(text === ')') - Number(text === '(');
    return depth < 0 || (depth === 0 && /^(?:\||:?=|if|with|range)$/.test(text));
  });
  return tokens[start + 1]?.text ?? '';
}

function isFresh(value: readonly Token[], fresh: ReadonlySet<string>): boolean {
  const words = value.map(({ text }) => text).filter((text) => text !== '(' && text !== ')');
  const [first = '', second = ''] = words;
  if (
    first === 'dict' ||
    fresh.has(first.split('.')[0] ?? '') ||
    MAKES_MAP.test(first) ||
    MAKES_MAP.test(words.at(-1) ?? '')
  )
    return true;
  return MUTATES.test(first) && (second === 'dict' || fresh.has(second) || MAKES_MAP.test(second));
}

/** Of `(print $.Template.BasePath "/a.yaml")` or `(printf "%s.labels" .name)`. */
function knownPartsOf(name: readonly Token[]): string[] {
  const literals = argumentsAt(name, 1).map(([token]) => literalIn(token) ?? '');
  if (argumentsAt(name, 1).flat().length !== name.length - 3) return [];
  if (name[1]?.text === 'printf') return (literals[0] ?? '').split(/%[^a-z]*[a-z]/i);
  return name[1]?.text === 'print' ? literals : [];
}
