import { type Json, type JsonObject, isObject } from '../../model/json';
import { memoize } from '../../model/memoize';
import { type Resource, annotationOf, withBody } from '../../model/resource';

export const lastAppliedOf = memoize((resource: Resource): JsonObject | undefined => {
  try {
    const applied = JSON.parse(
      annotationOf(resource, 'kubectl.kubernetes.io/last-applied-configuration') ?? 'null',
    ) as Json;
    return isObject(applied) ? applied : undefined;
  } catch {
    return undefined;
  }
});

/** The object as its author wrote it, without the server's defaults, where that is known. */
export const asWritten = memoize((resource: Resource): Resource => {
  const applied = resource.live && lastAppliedOf(resource);
  return applied ? withBody(resource, applied) : resource;
});
