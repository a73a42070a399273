// One object's changes as the lines of a diff, which every format for people shows.
import { structuredPatch } from 'diff';
import { isRole } from '../../kubernetes/rbac/access';
import type { FieldChange, Highlight, ObjectChange } from '../../model/object-change';
import { isCrd } from '../../model/resource';
import { groupBy } from '../../util/collections';
import type { Json } from '../../util/json';
import { formatYaml } from '../../yaml/format';
import { isInSchema, outlineOfCrd, schemaHunks, withoutSchemas } from './crds';

const CONTEXT = 2;
/** Past this many differences, two texts have too little in common for a line diff to help. */
const MOST_EDITS = 2000;
const LAST_STEP = /(?:(?:^|\.)[\w$*-]+|\[(?:"(?:[^"\\]|\\.)*"|[^[\]]*)\])$/;

/** The lines about one place in an object. The first, which starts with `@`, names it; the others start with `-`, `+`, `~` or a space. */
export type Hunk = readonly string[];

export function hunksOf({ resource, action, before, after, fields = [], highlights }: ObjectChange): Hunk[] {
  if (action !== 'changed') {
    const object = after ?? before ?? null;
    return [marked(action === 'added' ? '+' : '-', formatYaml(isCrd(resource) ? outlineOfCrd(object) : object))];
  }
  const shown = fields.filter(({ folded }) => !folded);
  if (isCrd(resource))
    return [
      ...fieldHunks(shown.filter((field) => !isInSchema(field)).map(withoutSchemas)),
      ...schemaHunks(shown.filter(isInSchema)),
    ];
  const others = shown.filter(({ pointer }) => !isRole(resource) || !pointer.startsWith('/rules'));
  return [...fieldHunks(others), ...(others.length < shown.length ? (highlights ?? []).map(permissionHunk) : [])];
}

function fieldHunks(fields: readonly FieldChange[]): Hunk[] {
  return [...groupBy(fields, ({ path }) => path.replace(LAST_STEP, ''))].map(([parent, here]) => [
    `@ ${parent || 'the top level'}`,
    ...here.flatMap(fieldLines),
  ]);
}

/** Charts regroup a role's rules freely, so what it permits says more than how they are written. */
function permissionHunk({ before, after }: Highlight): Hunk {
  const linesOf = (sign: string, phrases?: string): string[] =>
    phrases?.split('; ').map((phrase) => `${sign} ${phrase}`) ?? [];
  return ['@ rules', ...linesOf('-', before), ...linesOf('+', after)];
}

function fieldLines({ path, pointer, before, after }: FieldChange): string[] {
  const key = (pointer.split('/').at(-1) ?? '').replaceAll('~1', '/').replaceAll('~0', '~');
  const isItem = /[^"]\]$/.test(path);
  const [oldFile, newFile] = [fileIn(before), fileIn(after)];
  const isFile = oldFile !== undefined && newFile !== undefined;
  const yamlOf = (value: Json | undefined): string =>
    value === undefined ? '' : formatYaml(isItem ? [value] : { [key]: value });
  const lines = isFile ? lineDiff(oldFile, newFile) : lineDiff(yamlOf(before), yamlOf(after));
  if (lines.length === 0) return [`~ ${key}: only hidden values or white space differ`];
  if (isFile) return [`  ${key}: |`, ...lines.map((line) => `${line.slice(0, 2)}  ${line.slice(2)}`)];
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
