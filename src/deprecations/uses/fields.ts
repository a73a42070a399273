import { type Part, partsAt, podTemplateOf } from '../../kubernetes/pods';
import { type Resource, groupKindOf, groupOf, isCrd } from '../../model/resource';
import { asObject, own } from '../../util/json';
import { valueAt } from '../../util/path';
import type { Inventory } from '../inventory';
import { fitsWildcard, matchesOf, setsAny, stepsOf } from '../patterns';
import { type Listed, type Use, coversKind, mayHold, useInResource } from './use';
import { asWritten, isOnlyDefaulted } from './written';

/** The parts of an object that an entry is about: the object itself, or for `Pod` its pod template. */
function partsFor(listed: Listed, resource: Resource, covered: boolean): Part[] {
  const { kinds, objectName = resource.name, unlessSet } = listed.entry;
  if (objectName !== resource.name) return [];
  const aboutPods = resource.kind !== 'Pod' && (kinds?.includes('Pod') ?? listed.entry.surface === 'annotation');
  const template = aboutPods ? podTemplateOf(asWritten(resource)) : undefined;
  const parts = [...(covered ? [{ value: asWritten(resource).body, path: [] }] : []), ...(template ? [template] : [])];
  return parts.filter(({ value }) => !setsAny(value, unlessSet));
}

export function* fieldUses({ resources }: Inventory, listed: readonly Listed[]): Generator<Use> {
  for (const item of listed) {
    const { name, equals } = item.entry;
    const keys = stepsOf(name).filter((step) => /\w/.test(step));
    const word = keys.at(-1) ?? '';
    // A list may be owned as a whole, which names none of the fields in it.
    const ownedKey = stepsOf(name.split('[]')[0] ?? '').findLast((step) => keys.includes(step)) ?? '';
    for (const resource of resources) {
      const covered = coversKind(item, resource);
      if (!(covered || coversPodsOf(item, resource)) || !mayHold(resource, word)) continue;
      if (isOnlyDefaulted(resource, ownedKey)) continue;
      for (const part of partsFor(item, resource, covered)) {
        for (const { path, value } of matchesOf(part.value, name)) {
          if (equals !== undefined && (typeof value === 'object' || String(value) !== equals)) continue;
          yield useInResource(item, resource, [...part.path, ...path], equals === undefined ? 'key' : 'value');
        }
      }
    }
  }
}

/** Whether an entry is about pods, and the object has a template for some. */
export function coversPodsOf({ entry }: Listed, resource: Resource): boolean {
  return entry.kinds?.includes('Pod') === true && podTemplateOf(resource) !== undefined;
}

/** Labels, annotations and finalizers go on other projects' objects, so the project's own groups do not narrow them. */
export function coversMetadata({ entry }: Listed, { apiVersion, kind }: Resource): boolean {
  return (entry.kinds?.includes(kind) ?? true) && (entry.group ?? groupOf(apiVersion)) === groupOf(apiVersion);
}

export function* annotationUses({ resources }: Inventory, listed: readonly Listed[]): Generator<Use> {
  for (const resource of resources.filter((candidate) => !isCrd(candidate))) {
    const keys = annotationKeysOf(resource);
    for (const item of listed.filter(({ entry }) => keys.some((key) => fitsWildcard(key, entry.name)))) {
      for (const part of partsFor(item, resource, coversMetadata(item, resource))) {
        for (const key of Object.keys(asObject(valueAt(part.value, 'metadata.annotations')))) {
          if (fitsWildcard(key, item.entry.name))
            yield useInResource(item, resource, [...part.path, 'metadata', 'annotations', key], 'key');
        }
      }
    }
  }
}

/** Of an object and its pod template. A large object of another kind is not parsed for this. */
function annotationKeysOf(resource: Resource): string[] {
  const written = asWritten(resource);
  return [written.head ?? written.body, podTemplateOf(written)?.value].flatMap((part) =>
    Object.keys(asObject(valueAt(part, 'metadata.annotations'))),
  );
}

export function* volumeUses({ resources }: Inventory, listed: readonly Listed[]): Generator<Use> {
  for (const resource of resources) {
    const volumes =
      groupKindOf(resource) === 'PersistentVolume'
        ? [{ value: asObject(resource.body.spec), path: ['spec'] }]
        : partsAt(podTemplateOf(resource), ['spec', 'volumes']);
    for (const { value, path } of volumes) {
      for (const item of listed.filter(({ entry }) => own(value, entry.name))) {
        yield useInResource(item, resource, [...path, item.entry.name]);
      }
    }
  }
}
