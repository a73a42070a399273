// Which text serves for each key or item of a map or list, and in what order they stand.
import { isAlias, isMap, isScalar, isSeq } from 'yaml';
import { groupBy } from '../../util/collections';
import { type Json, type JsonObject, asObject, isObject, own, sameJson } from '../../util/json';
import { type FieldPath, samePath, startsWithPath } from '../../util/path';
import { parseYaml } from '../parse';
import type { Draft } from './draft';
import { type Entry, entriesIn, nearestEntry } from './outline';

/** A value to write at `path`, from the text of `source` if there is one. */
export interface Member {
  readonly path: FieldPath;
  readonly wanted: Json;
  readonly source?: Entry;
  /** It is a merge key, or a key that a later one overrides. */
  readonly asWritten?: boolean;
}

/** What stands where `former` stood. The last slot has no `former`: it holds what comes after all that was there. */
export interface Slot {
  readonly former?: Entry;
  readonly members: readonly Member[];
}

export function isFilled(value: Json): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0;
}

/** Whether the source is a map or a list with something in it, of the kind that is wanted. */
export function isSameKind({ source, wanted }: Member): boolean {
  const fits = Array.isArray(wanted) ? isSeq(source?.node) : isObject(wanted) && isMap(source?.node);
  return fits && source?.children[0] !== undefined;
}

export function slotsOf(draft: Draft, parent: Member): Slot[] {
  const formers = isSameKind(parent) ? (parent.source?.children ?? []) : [];
  const { wanted, path } = parent;
  const merge = formers.find(isMergeKey);
  const merged = merge && mergedBy(draft, merge, parent);
  const survivors = formers.filter((entry) => !isEmptied(draft, entry.path, entry.value));
  const steps = Array.isArray(wanted) ? [...wanted.entries()] : Object.entries(asObject(wanted));

  const placed = steps.flatMap(([step, value = null]) => {
    const namesake =
      typeof step === 'number' ? survivors[step] : formers.findLast((entry) => entry.path.at(-1) === step);
    const kept = namesake && !isTaken(draft, namesake.path) ? namesake : undefined;
    const member = { path: [...path, step], wanted: value, source: movedTo(draft, [...path, step]) ?? kept };
    if (!kept && merged && sameJson(own(merged, String(step)), value)) return [];
    const isFree = typeof step === 'string' && !merged;
    return [{ member, former: namesake ?? (isFree ? holderOf(draft, formers, member.path) : undefined), kept }];
  });
  const byFormer = groupBy(placed, ({ former }) => former);
  return [...formers, undefined].map((former) => {
    const isOverridden =
      !byFormer.has(former) && placed.some(({ kept }) => kept && former && samePath(kept.path, former.path));
    if (former && (isMergeKey(former) ? merged : isOverridden))
      return { former, members: [{ path: former.path, wanted: null, source: former, asWritten: true }] };
    const here = (byFormer.get(former) ?? []).toSorted((a, b) => Number(!a.kept) - Number(!b.kept));
    return { former, members: here.map(({ member }) => member) };
  });
}

function movedTo({ revision, root }: Draft, path: FieldPath): Entry | undefined {
  const from = revision.moves?.find(({ to }) => samePath(to, path))?.from;
  const entry = from && nearestEntry(root, from);
  return entry?.path.length === from?.length ? entry : undefined;
}

/** A new key goes where the first thing that moves into it stood. */
function holderOf({ revision }: Draft, formers: readonly Entry[], path: FieldPath): Entry | undefined {
  const arrivals = revision.moves?.filter(({ to }) => startsWithPath(to, path)) ?? [];
  return formers.find((entry) => arrivals.some(({ from }) => startsWithPath(from, entry.path)));
}

function isTaken({ revision }: Draft, path: FieldPath): boolean {
  return revision.taken?.some((taken) => samePath(taken, path)) ?? false;
}

function isEmptied(draft: Draft, path: FieldPath, value: Json = null): boolean {
  if (isTaken(draft, path)) return true;
  const inner = Array.isArray(value) ? [...value.entries()] : Object.entries(asObject(value));
  return inner.length > 0 && inner.every(([step, item]) => isEmptied(draft, [...path, step], item));
}

function isMergeKey({ key }: Entry): boolean {
  return isScalar(key) && key.type === 'PLAIN' && key.source === '<<';
}

/** What a merge key brings now. Undefined if it has to go, since that is more than is wanted. */
function mergedBy(draft: Draft, merge: Entry, { source, wanted }: Member): JsonObject | undefined {
  const parts = (isSeq(merge.node) ? merge.children : [merge]).map(({ node }) => {
    if (!isAlias(node)) return parseYaml(JSON.stringify(node), '');
    // An anchor in this very map has not been written yet.
    const sibling = source && entriesIn(source).find((entry) => entry.node?.anchor === node.source);
    return draft.anchors.get(node.source) ?? sibling?.value;
  });
  if (!parts.every(isObject)) return undefined;
  const merged = Object.fromEntries(parts.toReversed().flatMap((part) => Object.entries(part)));
  return Object.keys(merged).every((key) => Object.hasOwn(asObject(wanted), key)) ? merged : undefined;
}
