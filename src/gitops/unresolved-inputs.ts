import { PLACEHOLDER } from '../model/circumstances';
import type { NotChecked } from '../model/finding';
import type { Resource } from '../model/resource';
import { unique, uniqueBy } from '../util/collections';
import type { Json } from '../util/json';
import { scalarsOf } from '../util/path';

/** What went into an object or a release that a report must be careful about. */
export interface UnresolvedInputs {
  /** Inputs that the repo does not show. */
  readonly unknown: readonly NotChecked[];
  /** The unknown inputs are all variables, so every key of the values is known. */
  readonly onlyVariables?: boolean;
  /** The `what` of each Secret among those that may set any key of a release's values. */
  readonly hiddenKeys?: readonly string[];
  /** Values that came from a Secret. */
  readonly secrets: readonly string[];
}

export const ALL_RESOLVED: UnresolvedInputs = { unknown: [], secrets: [] };

export function placeholderFor(name: string): string {
  return `${PLACEHOLDER}-${name
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .slice(-30)
    .replace(/^-|-$/g, '')}`;
}

export function joinUnresolved(parts: readonly Partial<UnresolvedInputs>[]): UnresolvedInputs {
  return {
    unknown: uniqueBy(
      parts.flatMap((part) => part.unknown ?? []),
      ({ what }) => what,
    ),
    onlyVariables: parts.every((part) => part.onlyVariables === true || !part.unknown?.length),
    hiddenKeys: unique(parts.flatMap((part) => part.hiddenKeys ?? [])),
    secrets: unique(parts.flatMap((part) => part.secrets ?? [])),
  };
}

export function textsIn(value: Json): string[] {
  return scalarsOf(value).flatMap(([, scalar]) => (typeof scalar === 'string' ? [scalar] : []));
}

const byResource = new WeakMap<Resource, UnresolvedInputs>();

/** Notes what substitution put into an object, for whatever is made from it. */
export function withUnresolved(resource: Resource, unresolved: UnresolvedInputs): Resource {
  byResource.set(resource, unresolved);
  return resource;
}

export function unresolvedIn(resource: Resource): UnresolvedInputs {
  return byResource.get(resource) ?? ALL_RESOLVED;
}
