import { join } from 'node:path';
import { isBuiltInGroup } from '../../kubernetes/discovery';
import { type Resource, groupOf, toResource, versionOf, withBody } from '../../model/resource';
import { mergeValues } from '../../model/values';
import { type Written, withPart } from '../../model/written';
import { groupBy } from '../../util/collections';
import { type Json, type JsonObject, asArray, asObject, asString, isObject, own } from '../../util/json';
import type { Origin } from '../../util/location';
import { type FieldPath, scalarsOf, valueAt, withValueAt } from '../../util/path';
import { patchDocuments, patchesOf, pointerSteps } from './origins';
import { type Stage, stagedText } from './stage';

/** Words that YAML 1.1 reads as booleans and Kustomize as text, dates, and annotations that it acts on. */
const SPECIAL =
  /(?:[:,[-]\s+|\[|^\s*)(?:y|n|yes|no|on|off|\d{4}-\d\d?-\d\d?(?:[t ][\d:.+z-]+)?)\s*(?:[:#,\]}]|$)|config\.kubernetes\.io\//im;

export function needsKustomize(text: string): boolean {
  return SPECIAL.test(text);
}

/**
 * Applies a kustomization's `patches` if each is a JSON patch or a strategic merge into custom resources. Kustomize has
 * no schema for those, so maps merge and lists are replaced. Undefined for any other patch, and for any doubt.
 */
export function applyPlainPatches(stage: Stage, id: string, given: Resource[]): Resource[] | undefined {
  const resources = [...given];
  const places = groupBy(given.keys(), (place) => given[place]?.name);
  for (const [index, entry] of asArray(stage.kustomizations.get(id)?.value.patches).entries()) {
    const { patch, path, target, options } = asObject(entry);
    const text = typeof path === 'string' ? stagedText(stage, join(id, path)) : asString(patch);
    if (text === undefined || options || (patch && path) || text.includes('$patch') || needsKustomize(text))
      return undefined;
    const [document, second] = patchDocuments(stage, id, ['patches', index, path ? 'path' : 'patch']);
    if (!document || second) return undefined;

    const { value, origin } = document;
    const isTarget = targetOf(value, target);
    const name = asString(isObject(target) ? target.name : valueAt(value, 'metadata.name'));
    const candidates = name === undefined ? [...resources.keys()] : (places.get(name) ?? []);
    const matches = candidates.filter((place) => resources[place] && isTarget?.(resources[place]));
    if (!isTarget || (!target && matches.length !== 1)) return undefined;
    for (const place of matches) {
      const resource = resources[place];
      const patched =
        resource && (isObject(value) ? merged(resource, { value, origin }) : edited(resource, value, origin));
      if (!patched) return undefined;
      resources[place] = patched;
    }
  }
  return resources;
}

/** Undefined when the target is more than plain words. Without one, a patch names its object. */
function targetOf(patch: Json, target: Json | undefined): ((resource: Resource) => boolean) | undefined {
  const named = toResource(asObject(patch));
  if (!named?.name && !Array.isArray(patch)) return undefined;
  if (!isObject(target))
    return (
      named &&
      ((each) => (['apiVersion', 'kind', 'namespace', 'name'] as const).every((field) => each[field] === named[field]))
    );
  const isWord = ([field, word]: [string, unknown]): boolean =>
    /^(?:group|version|kind|name)$/.test(field) && typeof word === 'string' && /^[\w.-]+$/.test(word);
  if (!Object.entries(target).every(isWord)) return undefined;
  return ({ apiVersion, kind, name }) => {
    const actual: JsonObject = { group: groupOf(apiVersion), version: versionOf(apiVersion), kind, name };
    return Object.entries(target).every(([field, word]) => actual[field] === word);
  };
}

function merged(resource: Resource, part: Written): Resource | undefined {
  const { apiVersion, kind, name, namespace, body } = resource;
  const hasNull = [body, part.value].some((value) => scalarsOf(value).some(([, scalar]) => scalar === null));
  if (isBuiltInGroup(groupOf(apiVersion)) || hasNull || !agrees(part.value, body)) return undefined;
  const result = withValueAt({ ...mergeValues(body, part.value), apiVersion, kind }, ['metadata', 'name'], name);
  return toResource(withValueAt(result, ['metadata', 'namespace'], namespace), withPart(resource, part));
}

function edited(resource: Resource, operations: Json, origin: Origin): Resource | undefined {
  let body: JsonObject | undefined = asArray(operations).length > 0 ? resource.body : undefined;
  for (const operation of asArray(operations)) body &&= withOperation(body, asObject(operation));
  return (
    body &&
    patchesOf(operations, origin).reduce(
      (each, part) => ({ ...each, origin: withPart(each, part) }),
      withBody(resource, body),
    )
  );
}

/** Adds, replaces or removes a map's key below `spec`. Lists and failures are left to Kustomize. */
function withOperation(body: JsonObject, { op, path, value }: JsonObject): JsonObject | undefined {
  const steps: FieldPath = pointerSteps(asString(path) ?? '');
  if (steps[0] !== 'spec' || !isObject(valueAt(body, steps.slice(0, -1)))) return undefined;
  const exists = valueAt(body, steps) !== undefined;
  if (op === 'remove' && exists) return withValueAt(body, steps, undefined);
  const sets = (op === 'add' || (op === 'replace' && exists)) && (value ?? null) !== null;
  return sets ? withValueAt(body, steps, value) : undefined;
}

/** Kustomize has its own ways with an empty map, and with a value that changes its type. */
function agrees(patch: Json | undefined, current: Json | undefined): boolean {
  if (!isObject(patch)) return current === undefined || (typeof patch === typeof current && !isObject(current));
  const entries = Object.entries(patch);
  return (
    entries.length > 0 &&
    isObject(current ?? {}) &&
    entries.every(([key, item]) => agrees(item, own(asObject(current), key)))
  );
}
