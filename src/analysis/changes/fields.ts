import type { FieldChange } from '../../model/object-change';
import { unique } from '../../util/collections';
import { type Json, asArray, asObject, isObject, own, sameJson } from '../../util/json';
import { type FieldPath, formatPath } from '../../util/path';
import { isUnordered, labelOf, pairInAnyOrder, pairInOrder } from './list-items';

/** A value as it is written, and as the server would store it. */
interface Value {
  readonly written: Json | undefined;
  readonly meaning: Json | undefined;
}

interface Place {
  readonly steps: FieldPath;
  readonly path: string;
}

/** A change, with the steps that its pointer spells. */
export interface PlacedChange extends FieldChange {
  readonly steps: FieldPath;
}

/** The changes of meaning between two values, in the order of a JSON Patch. */
export function fieldChanges(before: Value, after: Value, place: Place = { steps: [], path: '' }): PlacedChange[] {
  if (sameJson(before.meaning ?? null, after.meaning ?? null) || sameJson(before.written, after.written)) return [];
  const [old, next] = [before.written ?? undefined, after.written ?? undefined];
  if (isObject(old) && isObject(next)) {
    return unique([...Object.keys(next), ...Object.keys(old)]).flatMap((key) =>
      fieldChanges(fieldOf(before, key), fieldOf(after, key), atKey(place, key)),
    );
  }
  if (Array.isArray(old) && Array.isArray(next)) return listChanges(before, after, place);
  return old === next ? [] : [changeAt(place, old, next)];
}

/** Changes inside items come first, then removals from the end, so that each index holds when its turn comes. */
function listChanges(before: Value, after: Value, place: Place): PlacedChange[] {
  const [old, next] = [itemsOf(before), itemsOf(after)];
  const [oldMeanings, newMeanings] = [meaningsOf(old), meaningsOf(next)];
  const inAnyOrder = isUnordered(String(place.steps.at(-1)), [...oldMeanings, ...newMeanings]);
  const pairs = (inAnyOrder ? pairInAnyOrder : pairInOrder)(oldMeanings, newMeanings);
  if (inAnyOrder && pairs.size === Math.max(old.length, next.length) && !oldMeanings.some(isObject)) return [];
  // A list of scalars, such as `args`, reads best whole.
  if (![...oldMeanings, ...newMeanings].some(isObject)) return [changeAt(place, before.written, after.written)];

  const paired = new Set(pairs.values());
  const edited = old.flatMap((item, index) => {
    const partner = next[pairs.get(index) ?? -1];
    return partner ? fieldChanges(item, partner, atItem(place, index, oldMeanings)) : [];
  });
  const removed = old.flatMap(({ written = null }, index) =>
    pairs.has(index) ? [] : changeAt(atItem(place, index, oldMeanings), written, undefined),
  );
  const added = next.flatMap(({ written = null }, index) =>
    paired.has(index) ? [] : changeAt(atItem(place, index, newMeanings), undefined, written),
  );
  return [...edited, ...removed.reverse(), ...added];
}

export function changeAt({ steps, path }: Place, before: Json | undefined, after: Json | undefined): PlacedChange {
  const op = before === undefined ? 'add' : after === undefined ? 'remove' : 'replace';
  const pointer = steps.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
  return { op, path, pointer, before, after, steps };
}

function fieldOf({ written, meaning }: Value, key: string): Value {
  return { written: own(asObject(written), key), meaning: own(asObject(meaning), key) };
}

function itemsOf({ written, meaning }: Value): Value[] {
  return asArray(written).map((item, index) => ({ written: item, meaning: asArray(meaning)[index] ?? item }));
}

function meaningsOf(items: readonly Value[]): Json[] {
  return items.map(({ meaning }) => meaning ?? null);
}

function atKey({ steps, path }: Place, key: string): Place {
  const step = formatPath([key]);
  return { steps: [...steps, key], path: path && !step.startsWith('[') ? `${path}.${step}` : path + step };
}

function atItem({ steps, path }: Place, index: number, items: readonly Json[]): Place {
  return { steps: [...steps, index], path: `${path}[${labelOf(items[index], items) ?? index}]` };
}
