import type { SurfaceType } from '../../model/registry';
import { uniqueBy } from '../../util/collections';
import { type SourceCode, type Surface, type TextFile, surfaceKey } from '../release';

// Go is read by its idioms, not compiled: a name that is built at run time is not seen.

const STRING = String.raw`"((?:[^"\\\n]|\\.)*)"`;
const STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"|`[^`]*`|'(?:[^'\\\n]|\\.)'|\/\/[^\n]*|\/\*[^]*?\*\//g;

/** Where a string literal declares a surface. */
const DECLARATIONS: readonly [SurfaceType, RegExp][] = [
  ['condition', declaration(String.raw`\b(?!\w*(?:Reason|Message))\w*Condition\w*(?: +[\w.]+)? *= *`)],
  ['condition', declaration(String.raw`\b\w+ +\w*ConditionType *= *`)],
  ['condition', declaration(String.raw`Condition\{[^{}]*?\bType: *`)],
  ['reason', declaration(String.raw`\b(?!\w*[Ee]vent)(?:[Rr]eason\w+|\w+Reason\w*)(?<!\.\w+)(?: +[\w.]+)? *= *`)],
  ['reason', declaration(String.raw`(?:\bReason: *|\.Reason *= *|\bCondition(?:True|False|Unknown),\s*)`)],
  ['finalizer', declaration(String.raw`\b\w*[Ff]inalizer\w* *= *`)],
  ['warning', declaration(String.raw`(?:append\(\w*[Ww]arn\w*,|\bWarnings\{)\s*(?:fmt\.Sprintf\(\s*)?`)],
];
const FLAG = declaration(
  String.raw`(?:\b\w*[Ff]lag\w*(?:\(\))?|\bfs|CommandLine)\.(?:(?:String|Bool|U?[Ii]nt|Float|Duration|Text|IP|Count|Func)\w*|VarP?)\(\s*(?:[^"(),]+,\s*)?`,
);
const METRIC =
  /\b(?:Counter|Gauge|Histogram|Summary)Opts\{((?:"(?:[^"\\\n]|\\.)*"|\{[^{}]*\}|[^{}"])*)\}(?:,\s*\[\]string\{([^}]*)\})?/g;

function declaration(before: string): RegExp {
  return new RegExp(before + STRING, 'g');
}

export function readSourceCode(files: readonly TextFile[]): SourceCode {
  const stripped = files.map(({ file, text }) => ({ file, text: withoutComments(text) }));
  return {
    surfaces: uniqueBy(stripped.flatMap(surfacesIn), surfaceKey),
    literals: new Set(stripped.flatMap(({ text }) => literalsIn(text))),
    notices: stripped.flatMap(({ text }) => noticesIn(text)),
    markers: files.flatMap(({ text }) => markersIn(text)),
  };
}

/** Also joins `"a" + "b"`. Line breaks stay, so that lines keep their numbers. */
function withoutComments(text: string): string {
  const lineBreaksOf = (part: string): string => part.replace(/[^\n]/g, '');
  return text
    .replaceAll('\r\n', '\n')
    .replace(STRING_OR_COMMENT, (token) => (token.startsWith('/') ? lineBreaksOf(token) : token))
    .replace(
      new RegExp(String.raw`${STRING}(?:\s*\+\s*${STRING})*`, 'g'),
      (sum) => `"${literalsIn(sum).join('')}"${lineBreaksOf(sum)}`,
    );
}

function literalsIn(code: string): string[] {
  return Array.from(code.matchAll(declaration('')), ([, literal = '']) => literal);
}

function surfacesIn({ file, text }: TextFile): Surface[] {
  const at = ({ index }: RegExpExecArray): Pick<Surface, 'locate'> => ({
    locate: () => ({ file, line: text.slice(0, index).split('\n').length }),
  });
  const declared = DECLARATIONS.flatMap(([type, pattern]) =>
    Array.from(text.matchAll(pattern), (match) => ({
      type,
      name: (match[1] ?? '').replaceAll('\\"', '"'),
      ...at(match),
    })),
  );
  const flags = Array.from(text.matchAll(FLAG), (match): Surface => {
    const [call = ''] = text.slice(match.index).split(/\)\n/, 1);
    return { type: 'flag', name: `--${match[1]}`, description: literalsIn(call).at(-1), ...at(match) };
  });
  const metrics = [...text.matchAll(METRIC)].flatMap((match) =>
    metricOf(match).map((surface) => ({ ...surface, ...at(match) })),
  );
  return [...declared.filter(isPublic), ...flags, ...metrics];
}

/** A warning about a deprecation goes with what it warns of. */
function isPublic({ type, name }: Surface): boolean {
  if (type === 'warning') return name !== '' && !/deprecat/i.test(name);
  return type === 'finalizer' ? /[./]/.test(name) : /^[A-Z]\w*$/.test(name);
}

function metricOf([, options = '', labels = '']: RegExpExecArray): Omit<Surface, 'locate'>[] {
  const option = (key: string): string | undefined => declaration(`\\b${key}: *`).exec(options)?.[1];
  if (!option('Name')) return [];
  const name = [option('Namespace'), option('Subsystem'), option('Name')].filter(Boolean).join('_');
  const description = option('Help');
  return [
    { type: 'metric', name, description },
    ...literalsIn(labels).map((label) => ({ type: 'metric-label' as const, name: label, owner: name, description })),
  ];
}

/** A flag's own help is no warning on use. */
function noticesIn(code: string): string[] {
  if (!/deprecat/i.test(code)) return [];
  const statements = code.replace(/(?<=[(,+]) *\n/g, ' ').split('\n');
  return statements.filter((statement) => /deprecat/i.test(statement) && statement.search(FLAG) < 0);
}

function markersIn(text: string): SourceCode['markers'] {
  const markers: { field: string; text: string }[] = [];
  let comment = '';
  for (const line of text.split('\n').map((written) => written.trim())) {
    const field = /`[^`]*\b(?:json|yaml):"([^",]+)/.exec(line)?.[1];
    const marker = /^\/\/ *Deprecated:[^]*/m.exec(comment)?.[0];
    if (field && marker) markers.push({ field, text: marker });
    // Lines that start with a plus are for code generators.
    if (!/^\/\/ *\+/.test(line)) comment = line.startsWith('//') ? `${comment}${line}\n` : '';
  }
  return markers;
}
