import { type JsonObject, asString, isObject } from '../util/json';
import { memoize } from '../util/memoize';
import { valueAt } from '../util/path';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** The manifest that client-side apply recorded on a live object, if it did and the record is whole. */
export const lastAppliedIn = memoize((body: JsonObject): JsonObject | undefined => {
  try {
    const manifest: unknown = JSON.parse(asString(valueAt(body, ['metadata', 'annotations', LAST_APPLIED])) ?? 'null');
    return isObject(manifest) ? manifest : undefined;
  } catch {
    return undefined;
  }
});
