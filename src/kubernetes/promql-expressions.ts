import type { Resource } from '../model/resource';
import { CheckError } from '../util/errors';
import { type Json, asObject, asString, isObject } from '../util/json';
import { type Location, locate } from '../util/location';
import { type FieldPath, scalarsOf, startsWithPath, valueAt } from '../util/path';
import { type YamlDocument, parseDocuments } from '../yaml/documents';
import { partsAt } from './pods';

/** PromQL where it is written, ready for `parseQuery`. */
export interface Expression {
  readonly text: string;
  /** Inside a rule file or dashboard that is held as text, the path goes on below the key that holds it. */
  readonly path: FieldPath;
  readonly source: 'rule' | 'dashboard';
  /** The name of the alert, if it is one. */
  readonly alert?: string;
  /** The metric that it defines, if it is a recording rule. */
  readonly record?: string;
}

const RULE_KINDS = new Set(['PrometheusRule', 'VMRule', 'Rules', 'ClusterRules', 'GlobalRules']);

/** The fields in which a kind holds a whole rule file or dashboard as text. */
function embeddedFiles(resource: Resource): [FieldPath, Json][] {
  if (resource.kind === 'ConfigMap') return scalarsOf(valueAt(resource.body, 'data'), ['data']);
  if (resource.kind === 'GrafanaDashboard') return scalarsOf(valueAt(resource.body, 'spec.json'), ['spec', 'json']);
  return [];
}

/** The expressions of a PrometheusRule and its kin, and of the rule files and dashboards that an object holds. */
export function expressionsIn(resource: Resource): Expression[] {
  if (RULE_KINDS.has(resource.kind)) return ruleExpressions(resource.body.spec, ['spec']);
  return embeddedFiles(resource).flatMap(([path, text]) =>
    documentsIn(text).flatMap(({ value }) => expressionsInDocument(value, path)),
  );
}

/** The expressions of a parsed rule file or Grafana dashboard; none for any other document. */
export function expressionsInDocument(document: Json, path: FieldPath = []): Expression[] {
  if (!isObject(document)) return [];
  if ('groups' in document) return ruleExpressions(document, path);
  if (isObject(document.dashboard)) return expressionsInDocument(document.dashboard, [...path, 'dashboard']);
  const isDashboard = ['panels', 'rows', 'templating'].some((key) => key in document);
  return isDashboard ? dashboardExpressions(document, path) : [];
}

/** The line of an expression, counted on into an embedded file where that is written as a literal block. */
export function locateExpression(resource: Resource, { path, text }: Expression): Location | undefined {
  const location = locate(resource.origin, path);
  const file = embeddedFiles(resource).find(([prefix]) => startsWithPath(path, prefix));
  if (!file || location?.line === undefined) return location;
  const [prefix, content] = file;
  const header = resource.text
    ?.split('\n')
    .find((line) => /^\s*["']?(.*?)["']?:\s*\|/.exec(line)?.[1] === prefix.at(-1));
  const inner = path.slice(prefix.length);
  const documents = header === undefined ? [] : documentsIn(content);
  const document = documents.find(({ value }) => valueAt(value, inner) === text) ?? documents[0];
  return { ...location, line: location.line + (document?.origin.lineOf?.(inner) ?? 0) };
}

function documentsIn(text: Json): YamlDocument[] {
  if (typeof text !== 'string' || !/\bexpr["']?\s*:|"templating"/.test(text)) return [];
  try {
    return parseDocuments(text, '');
  } catch (error) {
    // A ConfigMap holds any kind of text; what is neither YAML nor JSON is no rule file.
    if (error instanceof CheckError) return [];
    throw error;
  }
}

function ruleExpressions(file: Json | undefined, path: FieldPath): Expression[] {
  return partsAt({ value: asObject(file), path }, ['groups'])
    .flatMap((group) => partsAt(group, ['rules']))
    .flatMap(({ value, path }) => {
      if (typeof value.expr !== 'string') return [];
      const names = { alert: asString(value.alert), record: asString(value.record) };
      return [{ text: value.expr, path: [...path, 'expr'], source: 'rule' as const, ...names }];
    });
}

function dashboardExpressions(dashboard: Json, prefix: FieldPath): Expression[] {
  return scalarsOf(dashboard).flatMap(([path, value]) => {
    const text = typeof value === 'string' ? queryAt(path, value) : undefined;
    return text ? [{ text, path: [...prefix, ...path], source: 'dashboard' as const }] : [];
  });
}

/** A panel's `expr`, or the PromQL in a variable's query: `label_values(up, job)` reads as `group by (job) (up)`. */
function queryAt(path: FieldPath, value: string): string | undefined {
  if (path.at(-1) === 'expr') return value;
  if (path[0] !== 'templating' || path.at(-1) !== 'query') return undefined;
  const [, series, label] = /^label_values\((.+),\s*(\w+)\s*\)$/s.exec(value.trim()) ?? [];
  return series ? `group by (${label}) (${series})` : /^query_result\((.+)\)$/s.exec(value.trim())?.[1];
}
