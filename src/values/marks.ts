import type { Chart } from '../model/chart';
import { type Json, type JsonObject, asObject, asString, objectsIn, own } from '../util/json';
import { memoize } from '../util/memoize';
import { type FieldPath, formatPath, startsWithPath, valueAt } from '../util/path';
import { chartFileText } from '../yaml/chart-values';
import { outlineOf } from './outline';
import { mountsOf, nameOf, parentsOf } from './settings';

/** A chart's own word that one of its keys is deprecated. */
export interface Mark {
  readonly path: FieldPath;
  readonly source: 'values.schema.json' | 'values.yaml';
  /** What the authors wrote, if anything. */
  readonly text: string;
}

/** The key or the highest one above it that the chart, or the subchart that owns it, marks deprecated. */
export function markOn(top: Chart, key: FieldPath): Mark | undefined {
  for (const path of [...parentsOf(key), key]) {
    for (const { prefix, chart } of mountsIn(top)) {
      const inside = path.slice(prefix.length);
      const mark = inside.length > 0 && startsWithPath(path, prefix) && markIn(chart, inside);
      if (mark) return { ...mark, path };
    }
  }
  return undefined;
}

const mountsIn = memoize((chart: Chart) => mountsOf(chart));

function markIn(chart: Chart, path: FieldPath): Omit<Mark, 'path'> | undefined {
  const comment = deprecationIn(commentsOf(chart).get(formatPath(path)) ?? [], path);
  if (comment) return { source: 'values.yaml', text: comment };
  const root = schemaOf(chart);
  const schemas = path.reduce(
    (found, step) => found.flatMap((schema) => childSchemas(schema, step, root)),
    expanded(root, root),
  );
  for (const schema of schemas) {
    const description = asString(schema.description) ?? '';
    const text = asString(schema.deprecationMessage) ?? deprecationIn(description.split('\n'), path);
    if (text !== undefined || schema.deprecated === true)
      return { source: 'values.schema.json', text: text ?? description };
  }
  return undefined;
}

/** The word must be said of this key, not of one that it replaces or of an API that it configures. */
function deprecationIn(lines: readonly string[], path: FieldPath): string | undefined {
  const start = lines.findIndex((line) => {
    const subject = /([\w.-]+)`? (?:is|are|has been|was|will be) (?:now |being )?deprecated\b/i.exec(line)?.[1];
    if (subject !== undefined)
      return (
        subject.split('.').at(-1) === nameOf(path) || /(?:^|\W )(?:this|these|it)(?: \w+){0,3}? deprecated/i.test(line)
      );
    return (
      /(?:^|[.:!-] )\W*deprecated(?:\W*$|[^\w ]| [^a-z]| (?:in|since|as|use|please|and|by)\b)|[[(@]deprecated[\]):, ]/i.test(
        line,
      ) || /^\W*DEPRECATED\b/.test(line)
    );
  });
  return start < 0
    ? undefined
    : lines
        .slice(start, start + 3)
        .join(' ')
        .replace(/^-- /, '')
        .trim();
}

/** By key: the comment above it, and the one at the end of its line. */
const commentsOf = memoize((chart: Chart): Map<string, string[]> => {
  const yaml = chartFileText(chart, 'values.yaml') ?? '';
  const comments = new Map<string, string[]>();
  if (!/deprecated/i.test(yaml)) return comments;
  for (const { parents, key, text, inList, comments: above } of outlineOf(yaml)) {
    if (key === undefined || inList) continue;
    // What stands above a key that is commented out is about that key.
    const ours = above.slice(
      above.findLastIndex((line) => /^# *[a-z][\w.-]*:(?: \S*)?$/.test(line) && !/deprecated/i.test(line)) + 1,
    );
    const lines = [...ours, ...(/ (#.*)/.exec(text)?.slice(1) ?? [])].map((line) => line.replace(/^#+ */, ''));
    comments.set(
      formatPath([...parents, key]),
      lines.filter((line) => line !== '' && !/^@(?:default|section|schema)/.test(line)),
    );
  }
  return comments;
});

const schemaOf = memoize((chart: Chart): JsonObject => {
  const text = chartFileText(chart, 'values.schema.json') ?? '';
  try {
    return /deprecat/i.test(text) ? asObject(JSON.parse(text) as Json) : {};
  } catch {
    // Helm reports a broken schema, unless it was told to skip it.
    return {};
  }
});

function childSchemas(schema: JsonObject, key: string | number, root: JsonObject): JsonObject[] {
  return expanded(asObject(own(asObject(schema.properties), String(key)) ?? schema.additionalProperties), root);
}

/** A schema with those that it takes in through `$ref` and `allOf`. */
function expanded(schema: JsonObject, root: JsonObject): JsonObject[] {
  const found = new Set([schema]);
  for (const { $ref, allOf } of found) {
    const target =
      typeof $ref === 'string' && $ref.startsWith('#/') ? valueAt(root, $ref.split('/').slice(1)) : undefined;
    objectsIn([target ?? null, ...objectsIn(allOf)]).forEach((part) => found.add(part));
  }
  return [...found];
}
