// An Application's `helm.parameters` and `fileParameters`: values as a list, each named as `--set` names it.
import { textOf } from '../declarations/fields';
import { type ValuesEdit, sourcesOf } from '../model/values-edit';
import { isDefined } from '../util/collections';
import { type Json, type JsonObject, asArray, asObject } from '../util/json';
import { type FieldPath, startsWithPath, withValueAt } from '../util/path';
import { convert } from '../values/carry/edits';
import type { Revision } from '../yaml/rewrite';
import { isCopy, noteOn } from './revision';

/** `a.b\.c[0]`. */
export function setKeyOf(path: FieldPath): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step.replace(/[\\.,=[]/g, '\\$&')}`));
  return steps.join('').slice(1);
}

function pathOf({ name }: JsonObject): FieldPath {
  return [...(textOf(name) ?? '').matchAll(/\[(\d+)\]|(?:\\.|[^.[\\])+/g)].map(([step, index]) =>
    index === undefined ? step.replace(/\\(.)/g, '$1') : Number(index),
  );
}

export function valuesOfParameters(list: Json): JsonObject {
  const entries = asArray(list).map(asObject);
  return entries.reduce((values, entry) => withValueAt(values, pathOf(entry), entry.value ?? entry.path ?? ''), {});
}

/** Undefined when a parameter cannot say what an edit makes. */
export function revisionOfParameters(list: Json, edits: readonly ValuesEdit[]): Revision | undefined {
  const entries = asArray(list).map((item, index) => {
    const entry = asObject(item);
    const own = editsOf(pathOf(entry), edits);
    const isSet = edits.some((edit) => edit.op === 'set' && setKeyOf(edit.path) === entry.name);
    const stays = own.every(isCopy) && !isSet;
    return { index, own, successors: [...(stays ? [entry] : []), ...own.flatMap((edit) => successorsOf(entry, edit))] };
  });
  const added = edits.flatMap((edit) => (edit.op === 'set' ? [withValue({}, edit.path, edit.value)] : []));
  const wanted = [...entries.flatMap(({ successors }) => successors), ...added];
  if (!wanted.every(isDefined)) return undefined;
  return {
    wanted,
    taken: entries.filter(({ successors }) => successors.length === 0).map(({ index }) => [index]),
    moves: entries.flatMap(({ index, successors: [first] }) =>
      first ? { from: [index], to: [wanted.indexOf(first)] } : [],
    ),
    commentedOut: entries.flatMap(({ index, own }) =>
      own.flatMap((edit) => (edit.op === 'comment-out' ? { path: [index], note: noteOn(edit) } : [])),
    ),
  };
}

/** The edits that read a key. One that names it more exactly takes it out of a map that moves as a whole. */
function editsOf(path: FieldPath, edits: readonly ValuesEdit[]): ValuesEdit[] {
  const depthOf = (edit: ValuesEdit): number =>
    sourcesOf(edit).find((from) => startsWithPath(path, from))?.length ?? -1;
  const deepest = Math.max(0, ...edits.filter((edit) => !isCopy(edit)).map(depthOf));
  return edits.filter((edit) => depthOf(edit) >= deepest);
}

function successorsOf(entry: JsonObject, edit: ValuesEdit): (JsonObject | undefined)[] {
  const path = pathOf(entry);
  if (edit.op === 'move') return [{ ...entry, name: setKeyOf([...edit.to, ...path.slice(edit.from.length)]) }];
  if (edit.op !== 'convert') return [];
  const isWhole = edit.from.length === 1 && edit.from[0]?.length === path.length;
  return [isWhole ? withValue(entry, edit.to, convert([entry.value], edit.as)) : undefined];
}

function withValue(entry: JsonObject, path: FieldPath, value: Json | undefined): JsonObject | undefined {
  if (value === undefined || typeof value === 'object') return undefined;
  // `--set` takes these for something other than text.
  const needsForce = typeof value === 'string' && /^(?:true|false|null|0|-?[1-9]\d*)$/i.test(value);
  const forced = needsForce || (typeof value === 'string' && entry.forceString === true);
  const parameter = { ...entry, name: setKeyOf(path), value: String(value) };
  return withValueAt(parameter, ['forceString'], forced ? true : undefined);
}
