import type { DeprecationCatalog } from '../model/catalog';
import type { ResourcePair } from '../model/changes';
import { sameJson } from '../util/json';

/** Whether an object only moves between two names of one API version, which is no change. */
export function isAliasChange({ old, new: next }: ResourcePair, catalog: DeprecationCatalog): boolean {
  if (old.apiVersion === next.apiVersion) return false;
  const names: (string | undefined)[] = [old.apiVersion, next.apiVersion];
  const isAlias = catalog
    .projects()
    .flatMap(({ entries }) => entries)
    .some(
      ({ alias, name, replacement, kinds }) =>
        alias && names.includes(name) && names.includes(replacement) && (kinds?.includes(old.kind) ?? true),
    );
  return isAlias && sameJson({ ...old.body, apiVersion: next.apiVersion }, next.body);
}
