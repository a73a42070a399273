import { type Resource, toResource } from '../model/resource';
import { type Json, isObject } from '../util/json';
import { type Origin, originBelow } from '../util/location';
import { parseDocuments } from './documents';

/** The objects in one of the user's files, with Lists opened. Documents that are no manifests are passed over. */
export function parseManifests(stream: string, file: string): Resource[] {
  return parseDocuments(stream, file).flatMap(({ value, origin, text }) => resourcesIn(value, origin, text));
}

export function resourcesIn(value: Json, origin: Origin, text?: string): Resource[] {
  if (!isObject(value)) return [];
  if (typeof value.kind === 'string' && value.kind.endsWith('List') && 'items' in value) {
    // The items of a typed list, such as the API's own DeploymentList, do not repeat their kind.
    const typed = value.kind === 'List' ? {} : { apiVersion: value.apiVersion, kind: value.kind.slice(0, -4) };
    return (Array.isArray(value.items) ? value.items : []).flatMap((item, index) =>
      isObject(item) ? resourcesIn({ ...typed, ...item }, originBelow(origin, ['items', index])) : [],
    );
  }
  const resource = toResource(value, origin);
  return resource ? [{ ...resource, text }] : [];
}

/** Whether text that cannot be parsed was meant as a manifest. */
export function looksLikeManifest(text: string): boolean {
  return /(?:^|[{,])\s*["']?apiVersion["']?\s*:/m.test(text) && /(?:^|[{,])\s*["']?kind["']?\s*:/m.test(text);
}
