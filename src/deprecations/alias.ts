import type { ResourcePair } from '../model/changes';
import { sameJson } from '../util/json';
import type { Knowledge } from './catalog';

/** Whether an object only moves between two names of one API version, which is no change. */
export function isAliasChange({ old, new: next }: ResourcePair, knowledge: Knowledge): boolean {
  if (old.apiVersion === next.apiVersion) return false;
  const names: (string | undefined)[] = [old.apiVersion, next.apiVersion];
  const isAlias = knowledge
    .projects()
    .flatMap(({ entries }) => entries)
    .some(
      ({ alias, name, replacement, kinds }) =>
        alias && names.includes(name) && names.includes(replacement) && (kinds?.includes(old.kind) ?? true),
    );
  return isAlias && sameJson({ ...old.body, apiVersion: next.apiVersion }, next.body);
}
