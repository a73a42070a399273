import { type Resource, groupOf, isCrd } from '../../model/resource';
import { CheckError, attempt } from '../../util/errors';
import { type Json, asObject, asString } from '../../util/json';
import type { Origin } from '../../util/location';
import { memoize } from '../../util/memoize';
import { type FieldPath, scalarsOf, valueAt } from '../../util/path';
import { embeddedDocuments, locateInText } from '../../yaml/embedded';
import type { Document, Inventory } from '../inventory';
import { type Line, linesOf } from './scripts';

/** Lua or CEL that judges objects of one kind. Argo CD allows `*` in the group and the kind. */
export interface HealthCheck {
  readonly group: string;
  readonly kind: string;
  readonly lines: readonly Line[];
}

const EXPRESSION_KEYS = new Set<unknown>(['current', 'inProgress', 'failed', 'readyExpr', 'check']);

export const healthChecksOf = memoize(({ resources, documents = [], scripts = [] }: Inventory): HealthCheck[] => [
  ...resources.filter((resource) => !isCrd(resource)).flatMap(checksInResource),
  ...documents.flatMap(({ value, origin }) => checksIn(value, origin)),
  ...scripts.flatMap(({ file, text }) => {
    const [, group, kind] = /([^/]+)\/([^/]+)\/health\.lua$/.exec(file) ?? [];
    return group && kind ? [{ group, kind, lines: linesOf(text, (line) => ({ file, line })) }] : [];
  }),
]);

function checksInResource(resource: Resource): HealthCheck[] {
  return [resource, ...combinedChecksIn(resource)].flatMap((part) =>
    checksIn('body' in part ? part.body : part.value, part.origin, resource),
  );
}

/** The older spelling holds all checks in one key, as YAML. Argo CD runs none of them if that is broken. */
function combinedChecksIn({ kind, body, origin = { file: '' } }: Resource): Document[] {
  const path = ['data', 'resource.customizations'];
  const text = kind === 'ConfigMap' ? asString(valueAt(body, path)) : undefined;
  const documents = attempt(() => embeddedDocuments(text ?? '', origin, path));
  return documents instanceof CheckError ? [] : documents;
}

function checksIn(root: Json, origin: Origin | undefined, resource?: Resource): HealthCheck[] {
  return scalarsOf(root).flatMap(([path, text]) => {
    const subject = typeof text === 'string' ? subjectOf(root, path) : undefined;
    if (!subject || typeof text !== 'string') return [];
    return [{ ...subject, lines: linesOf(text, (line) => locateInText(origin, path, text, line), resource) }];
  });
}

/** What the text at a path judges, if it is a health check. */
function subjectOf(root: Json, path: FieldPath): Omit<HealthCheck, 'lines'> | undefined {
  const key = String(path.at(-1));
  const named =
    key === 'health.lua'
      ? /^(.*)\/(.+)$/.exec(String(path.at(-2)))
      : /^resource\.customizations\.health\.(.*)_(.+)$/.exec(key);
  if (named) return { group: named[1] ?? '', kind: named[2] ?? '' };
  if (!EXPRESSION_KEYS.has(key)) return undefined;
  // A dependency that names no kind is of the kind that depends on it.
  const parent = asObject(valueAt(root, path.slice(0, -1)));
  const { kind, group, apiVersion } = key === 'readyExpr' && !parent.kind ? asObject(root) : parent;
  return typeof kind === 'string' ? { kind, group: asString(group) ?? groupOf(asString(apiVersion) ?? '') } : undefined;
}
