import type { Project } from '../../model/catalog';
import type { Entry } from '../../model/registry';
import { type Resource, type ResourceRef, groupOf } from '../../model/resource';
import { type Location, type Origin, locate } from '../../util/location';
import type { FieldPath } from '../../util/path';
import type { Inventory } from '../inventory';

/** An entry, and whose it is. */
export interface Listed {
  readonly project: Project;
  readonly entry: Entry;
}

/** One place that leans on a listed surface. */
export interface Use extends Listed {
  readonly resource?: Resource;
  /** The field in the resource, or the surface's name where it is written inside some text. */
  readonly path: FieldPath | string;
  /** Finding a line costs a second parse, so it waits until the use is reported. */
  readonly locate: () => Location | undefined;
  /** Where no file shows it: "the last-applied annotation". */
  readonly seenIn?: string;
  /** Where the name stands by itself as a key or a value, so that it could be rewritten. */
  readonly spot?: Spot;
  /** Why a rewrite would not do here, though the entry has one. */
  readonly obstacle?: string;
}

export interface Spot {
  readonly origin: Origin;
  readonly path: FieldPath;
  readonly part: 'key' | 'value';
}

/** Finds the uses of entries that all have the same type of surface. */
export type Finder = (inventory: Inventory, listed: readonly Listed[]) => Iterable<Use>;

export function useInResource(listed: Listed, resource: Resource, path: FieldPath, part?: Spot['part']): Use {
  const { origin } = resource;
  return {
    ...listed,
    resource,
    path,
    locate: () => locate(origin, path),
    spot: origin && part && { origin, path, part },
  };
}

/** Whether an entry is about objects of this group and kind. */
export function coversKind(
  { project, entry }: Listed,
  { apiVersion, kind }: Pick<ResourceRef, 'apiVersion' | 'kind'>,
): boolean {
  const groups = entry.group === undefined ? project.recognise.groups : [entry.group];
  return (entry.kinds?.includes(kind) ?? true) && (groups?.includes(groupOf(apiVersion)) ?? true);
}

/** False only when the object certainly lacks the word, which spares parsing a large one. */
export function mayHold({ text }: Resource, word: string): boolean {
  return text === undefined || text.includes(word) || text.includes('\\/');
}
