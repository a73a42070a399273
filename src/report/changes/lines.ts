// One object's changes as the lines of a diff, which every format for people shows.
import { structuredPatch } from 'diff';
import type { FieldChange, ObjectChange } from '../../model/object-change';
import { isCrd } from '../../model/resource';
import { groupBy } from '../../util/collections';
import { type Json, asObject, asString, objectsIn } from '../../util/json';
import { valueAt } from '../../util/path';
import { formatYaml } from '../../yaml/format';

const CONTEXT = 2;
/** Past this many differences, two texts have too little in common for a line diff to help. */
const MOST_EDITS = 2000;
const LAST_STEP = /(?:(?:^|\.)[\w$*-]+|\[(?:"(?:[^"\\]|\\.)*"|[^[\]]*)\])$/;
const SCHEMA_PATH = /^spec\.versions\[name=([^\]]*)\]\.schema\.openAPIV3Schema/;
const SIGNS = { add: '+', remove: '-', replace: '~' };

/** Each starts with `-`, `+`, `~` or a space, or with `@` where it names the place of those that follow. */
export function diffLinesOf({ resource, action, before, after, fields = [] }: ObjectChange): string[] {
  if (action !== 'changed') {
    const object = after ?? before ?? null;
    return marked(action === 'added' ? '+' : '-', formatYaml(isCrd(resource) ? outlineOfCrd(object) : object));
  }
  const shown = fields.filter(({ folded }) => !folded);
  const inSchema = shown.filter(({ path }) => isCrd(resource) && SCHEMA_PATH.test(path));
  const byParent = groupBy(
    shown.filter((field) => !inSchema.includes(field)),
    ({ path }) => path.replace(LAST_STEP, ''),
  );
  const byVersion = groupBy(inSchema, ({ path }) => SCHEMA_PATH.exec(path)?.[1]);
  return [
    ...[...byParent].flatMap(([parent, here]) => [
      ...(parent ? [`@ ${parent}`] : []),
      ...here.flatMap((field) => fieldLines(isCrd(resource) ? withoutSchemas(field) : field)),
    ]),
    ...[...byVersion].flatMap(([version, here]) => [`@ the schema of ${version}`, ...here.map(schemaLine)]),
  ];
}

function fieldLines({ path, pointer, before, after }: FieldChange): string[] {
  const key = (pointer.split('/').at(-1) ?? '').replaceAll('~1', '/').replaceAll('~0', '~');
  const isItem = /[^"]\]$/.test(path);
  const [oldFile, newFile] = [fileIn(before), fileIn(after)];
  if (oldFile !== undefined && newFile !== undefined)
    return [`  ${key}: |`, ...lineDiff(oldFile, newFile).map((line) => `${line.slice(0, 2)}  ${line.slice(2)}`)];
  const yamlOf = (value: Json | undefined): string =>
    value === undefined ? '' : formatYaml(isItem ? [value] : { [key]: value });
  const lines = lineDiff(yamlOf(before), yamlOf(after));
  return lines[0]?.startsWith('  …') ? [`  ${key}:`, ...lines] : lines;
}

/** A value that is a file's text. JSON on one line is spread over many, so that its diff can be read. */
function fileIn(value: Json | undefined): string | undefined {
  if (typeof value !== 'string') return undefined;
  if (value.trimEnd().includes('\n')) return `${value.trimEnd()}\n`;
  try {
    return /^\s*[[{].{80}/.test(value) ? `${JSON.stringify(JSON.parse(value), null, 2)}\n` : undefined;
  } catch {
    return undefined;
  }
}

function lineDiff(before: string, after: string): string[] {
  const patch = structuredPatch('', '', before, after, '', '', { context: CONTEXT, maxEditLength: MOST_EDITS });
  if (!patch) return [...marked('-', before), ...marked('+', after)];
  if (patch.hunks.length === 0) return ['~ (only hidden values or white space differ)'];
  return patch.hunks.flatMap(({ oldStart, lines }) => [
    ...(oldStart > 1 ? ['  …'] : []),
    ...lines.map((line) => `${line.charAt(0)} ${line.slice(1)}`),
  ]);
}

function marked(sign: string, text: string): string[] {
  return text
    .trimEnd()
    .split('\n')
    .map((line) => `${sign} ${line}`);
}

/** `+ spec.ports[].name`, or `~ spec.size.maximum: 3 → 5`. */
function schemaLine({ op, path, before, after }: FieldChange): string {
  const field = path
    .replace(SCHEMA_PATH, '')
    .replace(/\.items(?=\.)/g, '[]')
    .replace(/\.properties(?=[.[])/g, '')
    .replace(/^\./, '');
  const values = [before, after].filter((value) => value !== undefined).map((value) => JSON.stringify(value));
  const isBrief = values.every((value) => value.length <= 80 && !value.startsWith('{'));
  return `${SIGNS[op]} ${field}${isBrief ? `: ${values.join(' → ')}` : ''}`;
}

/** A version that comes or goes would bring its whole schema along. */
function withoutSchemas(field: FieldChange): FieldChange {
  const outline = (value: Json | undefined): Json | undefined =>
    asObject(value).schema ? { ...asObject(value), schema: undefined } : value;
  return { ...field, before: outline(field.before), after: outline(field.after) };
}

function outlineOfCrd(crd: Json): Json {
  const versions = objectsIn(valueAt(crd, 'spec.versions')).flatMap(({ name }) => asString(name) ?? []);
  return { kind: valueAt(crd, 'spec.names.kind'), scope: valueAt(crd, 'spec.scope'), versions: versions.join(', ') };
}
