// A value that the repo does not show decides no verdict.
import { PLACEHOLDER } from '../model/circumstances';
import type { Resource } from '../model/resource';
import type { Upgrade } from '../model/upgrade';
import type { Json } from '../util/json';
import { type FieldPath, scalarsOf, valueAt } from '../util/path';

export const MAY_BE_PLACEHOLDER = 'it may come from a value that the repo does not show';

export function isPlaceholder(value: Json | undefined): boolean {
  return typeof value === 'string' && value.includes(PLACEHOLDER);
}

/** True at a placeholder, and above one that only one of the manifests has, as a selector is above its labels. */
export function restsOnPlaceholder({ circumstances }: Upgrade, path: FieldPath, next: Resource, old = next): boolean {
  if (!circumstances.hasPlaceholders) return false;
  const [before, after] = [old, next].map(({ body }) => valueAt(body, path));
  const differs = ([place, value]: [FieldPath, Json]): boolean =>
    isPlaceholder(value) && valueAt(before, place) !== valueAt(after, place);
  return isPlaceholder(after) || [...scalarsOf(before), ...scalarsOf(after)].some(differs);
}
