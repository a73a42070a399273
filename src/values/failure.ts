import { uniqueBy } from '../util/collections';
import type { JsonObject } from '../util/json';
import { type FieldPath, formatPath, valueAt } from '../util/path';

/** One complaint in Helm's error. */
export interface Complaint {
  readonly kind: 'schema' | 'missing' | 'refusal' | 'template';
  /** The values key that it is about, when the error tells. */
  readonly path?: FieldPath;
  readonly reason: string;
  /** The template that failed, by its path inside the chart. */
  readonly template?: string;
}

/** Reads the error of a failed render. `values` are the user's. */
export function complaintsIn(failure: string, chartName: string, values: JsonObject): Complaint[] {
  const [, violations] = /values don't meet the specifications[^:]*: (.*)/.exec(failure) ?? [];
  const complaints = violations ? schemaComplaints(violations, chartName, values) : [];
  return complaints.length > 0 ? complaints : [templateComplaint(failure, values)];
}

/** `shop: - at '/replicas': got string, want integer`, or before Helm 3.18.5 `shop: - replicas: Invalid type`. */
const VIOLATION =
  /(?:^| )(?:([\w.-]+): )?- (?:at '([^']*)'|(\(root\)|\S+)): (.*?)(?= (?:[\w.-]+: )?- (?:at '|\S+: )|$)/g;
const NAMED_PROPERTIES =
  /^(?:additional|missing) propert(?:y|ies) (.*?)(?: not allowed| is not allowed)?$|^(\S+) is required$/i;

function schemaComplaints(violations: string, chartName: string, values: JsonObject): Complaint[] {
  let scope: FieldPath = [];
  const complaints = [...violations.matchAll(VIOLATION)].flatMap(([, chart, pointer, dotted = '', reason = '']) => {
    if (chart) scope = chart === chartName ? [] : [chart];
    const steps = pointer === undefined ? dotted.replace('(root)', '').split('.') : pointerSteps(pointer);
    const parent = withIndexes([...scope, ...steps.filter(Boolean)], values);
    const [, listed, single] = NAMED_PROPERTIES.exec(reason) ?? [];
    const names = (listed ?? single)?.split(', ').map((name) => name.replace(/^'|'$/g, ''));
    if (!names) return [{ kind: 'schema' as const, path: parent, reason }];
    const problem = /^additional/i.test(reason) ? 'it allows no such key' : 'it is required';
    return names.map((name) => ({ kind: 'schema' as const, path: [...parent, name], reason: problem }));
  });
  // "anyOf failed" only introduces the violations below it.
  const specific = complaints.filter(({ reason }) => !/(?:^validation|Of') failed/.test(reason));
  return uniqueBy(specific.length > 0 ? specific : complaints, ({ path }) => formatPath(path));
}

function pointerSteps(pointer: string): string[] {
  return pointer.split('/').map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function withIndexes(steps: FieldPath, values: JsonObject): FieldPath {
  return steps.reduce<FieldPath>(
    (path, step) => [...path, Array.isArray(valueAt(values, path)) ? Number(step) : step],
    [],
  );
}

function templateComplaint(failure: string, values: JsonObject): Complaint {
  const template = /[^\s/("]+\/((?:charts\/[^\s/]+\/)*templates\/[^\s:)"]+)/.exec(failure)?.[1];
  const scope = [...(template ?? '').matchAll(/charts\/([^/]+)\//g)].map(([, name = '']) => name);
  const [, refusal] = /execution error at \([^)]*\): (.*)/.exec(failure) ?? [];
  if (refusal) return { kind: 'refusal', path: keyNamedIn(refusal, scope, values), reason: refusal, template };

  const [, expression = '', reason = failure] = /.* at <(.*?)>: (.*)/.exec(failure) ?? [];
  const steps = /\.Values\.([\w.]+)/.exec(expression)?.[1]?.split('.');
  const field = /(?:nil pointer evaluating interface \{\}\.|can't evaluate field )(\w+)/.exec(reason)?.[1];
  const parent = field && steps?.includes(field) ? steps.slice(0, steps.lastIndexOf(field)) : steps;
  const path = parent?.length ? [...(parent[0] === 'global' ? [] : scope), ...parent] : undefined;
  return { kind: reason.startsWith('nil pointer') ? 'missing' : 'template', path, reason, template };
}

/** A `required` or `fail` message is free text. A key that the user sets wins, then one spelt as `.Values.key`. */
function keyNamedIn(message: string, scope: FieldPath, values: JsonObject): FieldPath | undefined {
  const words = [...message.matchAll(/(Values\.)?([A-Za-z_][\w-]*(?:\.[A-Za-z_][\w-]*)*)/g)].map(
    ([, prefix, word = '']) => ({ path: [...scope, ...word.split('.')], explicit: prefix !== undefined }),
  );
  const set = words.filter(({ path }) => valueAt(values, path) !== undefined);
  const deepest = set.toSorted((a, b) => b.path.length - a.path.length)[0];
  const isDotted = ({ path }: { path: FieldPath }): boolean => path.length > scope.length + 1;
  return (set.find(isDotted) ?? words.find(({ explicit }) => explicit) ?? deepest)?.path;
}
