// Pours one of the user's values into the shape that the new chart has at some key.
import type { Conversion, ValuesEdit } from '../../model/values-edit';
import { unique, uniqueBy } from '../../util/collections';
import { type Json, type JsonObject, asObject, isObject, own } from '../../util/json';
import { type FieldPath, valueAt } from '../../util/path';
import { isBlank, nameOf, typeOf } from '../settings';
import { convert } from './edits';
import { leavesOf } from './effects';
import { likenessOf } from '../successors';
import { isSamePath } from './plan';
import { childOf, entryOf, keysIn } from './shape';
import { ANY_KEY } from './template-keys';

interface Task {
  readonly from: FieldPath;
  readonly value: Json;
  readonly to: FieldPath;
  readonly shape: Json | undefined;
  /** Where there are several ways, which to take. */
  readonly choice: number;
}

type Way = () => ValuesEdit[];

const CHOICES = [0, 1, 2];
const NAME_FIELD = /name|^key$|^id$/i;

/** The ways to do it, likeliest first. Each has one edit for every leaf of the value. */
export function fittings(from: FieldPath, value: Json, to: FieldPath, shape: Json | undefined): ValuesEdit[][] {
  const ways = CHOICES.map((choice) => fit({ from, value, to, shape, choice }));
  const keepsItsType = shape === null || shape === undefined || typeOf(shape) === typeOf(value);
  return uniqueBy(keepsItsType ? [...ways, asItIs({ from, value, to })] : ways, (edits) => JSON.stringify(edits));
}

function fit(task: Task): ValuesEdit[] {
  const { value, choice } = task;
  if (isBlank(value)) return asItIs(task);
  const ways = Array.isArray(value)
    ? waysForList(task, value)
    : isObject(value)
      ? waysForMap(task, value)
      : waysForScalar(task);
  return ways[Math.min(choice, ways.length - 1)]?.() ?? asItIs(task);
}

function asItIs({ from, value, to }: Pick<Task, 'from' | 'value' | 'to'>): ValuesEdit[] {
  return leavesOf(value).map(({ path }) => ({ op: 'move', from: [...from, ...path], to: [...to, ...path] }));
}

function converted({ from, to }: Task, as: Conversion): Way {
  return () => [{ op: 'convert', from: [from], to, as }];
}

/** The task for a part of the value, or for a place below the destination. */
function part(task: Task, inValue: FieldPath, inShape: FieldPath): Task {
  const [from, to] = [
    [...task.from, ...inValue],
    [...task.to, ...inShape],
  ];
  return { ...task, from, to, value: valueAt(task.value, inValue) ?? null, shape: inShape.reduce(childOf, task.shape) };
}

function waysForScalar(task: Task): Way[] {
  const { value, shape } = task;
  if (Array.isArray(shape)) return [() => fit(part(task, [], [0]))];
  if (isObject(shape)) {
    if (isObject(convert([value], { kind: 'from-yaml' }))) return [converted(task, { kind: 'from-yaml' })];
    return waysIntoField(task, shape);
  }
  const kind = (['string', 'number', 'boolean'] as const).find(
    (name) => name === typeof shape && name !== typeof value,
  );
  return kind && convert([value], { kind }) !== undefined ? [() => asItIs(task), converted(task, { kind })] : [];
}

/** `hosts: [a]` becomes `hosts: [{host: a}]`. An item has no defaults, so it may need the example's other fields. */
function waysIntoField(task: Task, shape: JsonObject): Way[] {
  const name = task.from.filter((step) => typeof step === 'string').slice(-1);
  const rank = (key: string): number =>
    likenessOf(name, [key]) + Number(NAME_FIELD.test(key)) / 4 + Number(typeof shape[key] === typeof task.value) / 3;
  const isScalar = (key: string): boolean => key !== ANY_KEY && (shape[key] === null || typeof shape[key] !== 'object');
  const fields = Object.keys(shape)
    .filter(isScalar)
    .toSorted((a, b) => rank(b) - rank(a));
  return fields.flatMap((field) => {
    const others = typeof task.to.at(-1) === 'number' ? leavesOf({ ...shape, [field]: null }, task.to) : [];
    const sets = others.filter(({ value }) => !isBlank(value)).map((leaf): ValuesEdit => ({ op: 'set', ...leaf }));
    const alone: Way = () => asItIs(part(task, [], [field]));
    return sets.length > 0 ? [() => [...alone(), ...sets], alone] : [alone];
  });
}

function waysForList(task: Task, items: readonly Json[]): Way[] {
  const { shape } = task;
  const only = items.length === 1 ? [() => fit(part(task, [0], []))] : [];
  if (isObject(shape)) return [...nameFieldsOf(items).flatMap((field) => waysByName(task, items, field)), ...only];
  if (shape === undefined || shape === null || Array.isArray(shape))
    return [() => items.flatMap((_, index) => fit(part(task, [index], [index])))];
  const from = items.map((_, index) => [...task.from, index]);
  const as = { kind: 'join', separators: from.slice(1).map(() => ',') } as const;
  if (items.some((item) => typeof item === 'object')) return [converted(task, { kind: 'to-yaml' })];
  return only.length > 0
    ? only
    : [() => [{ op: 'convert', from, to: task.to, as }], converted(task, { kind: 'to-yaml' })];
}

/** The fields that tell the items apart, and can serve as keys. */
function nameFieldsOf(items: readonly Json[]): string[] {
  const isName = (field: string): boolean => {
    const names = items.map((item) => own(asObject(item), field));
    return names.every((name) => typeof name === 'string' && name !== '') && unique(names).length === items.length;
  };
  const fields = Object.keys(asObject(items[0])).filter((field) => NAME_FIELD.test(field) && isName(field));
  return fields.toSorted((a, b) => Number(b.startsWith('name')) - Number(a.startsWith('name'))).slice(0, 1);
}

function waysByName(task: Task, items: readonly Json[], field: string): Way[] {
  const each =
    (unwraps: boolean): Way =>
    () =>
      items.flatMap((_, index) => asEntry(part(task, [index], []), field, unwraps));
  const arePairs = items.every((item) => Object.keys(asObject(item)).length === 2);
  if (!arePairs) return [each(false)];
  return entryOf(asObject(task.shape)) ? [each(false), each(true)] : [each(true), each(false)];
}

/** `{name: a, value: b}` becomes `a: {value: b}` or, unwrapped, `a: b`. */
function asEntry(task: Task, field: string, unwraps: boolean): ValuesEdit[] {
  const { [field]: name, ...rest } = asObject(task.value);
  const entry = part({ ...task, value: rest }, unwraps ? Object.keys(rest) : [], [name as string]);
  return [{ op: 'remove', path: [...task.from, field] }, ...(unwraps ? asItIs(entry) : fit(entry))];
}

function waysForMap(task: Task, map: JsonObject): Way[] {
  const { shape } = task;
  if (typeof shape === 'string') return [converted(task, { kind: 'to-yaml' })];
  if (Array.isArray(shape)) {
    const [wrapped, listed] = [() => fit(part(task, [], [0])), () => asItems(task, map)];
    return sharedKeys(map, asObject(shape[0])) > 0 ? [wrapped, listed] : [listed, wrapped];
  }
  if (!isObject(shape)) return [];
  const entry = entryOf(shape);
  if (!entry || sharedKeys(map, entry) <= sharedKeys(map, shape)) return [() => byFields(task, map, shape)];
  const names = Object.keys(shape).filter((key) => key !== ANY_KEY && isObject(shape[key]));
  const named = typeof map.name === 'string' ? [() => asEntry(task, 'name', false)] : [];
  return [
    ...named,
    ...names.slice(0, 1).map((name) => () => fit(part(task, [], [name]))),
    () => byFields(task, map, shape),
  ];
}

export function sharedKeys(map: JsonObject, shape: JsonObject): number {
  return Object.keys(map).filter(
    (key) => (own(shape, key) ?? (entryOf(shape) ? undefined : own(shape, key))) !== undefined,
  ).length;
}

/** `a: b` becomes `{name: a, value: b}`. */
function asItems(task: Task, map: JsonObject): ValuesEdit[] {
  const fields = Object.keys(asObject(childOf(task.shape, 0)));
  const nameField = fields.find((field) => NAME_FIELD.test(field)) ?? 'name';
  const valueField = fields.includes('value') ? 'value' : (fields.find((field) => field !== nameField) ?? 'value');
  return Object.entries(map).flatMap(([key, child], index): ValuesEdit[] => {
    const item = isObject(child) ? fit(part(task, [key], [index])) : asItIs(part(task, [key], [index, valueField]));
    const isNamed = own(asObject(child), nameField) !== undefined;
    return isNamed ? item : [{ op: 'set', path: [...task.to, index, nameField], value: key }, ...item];
  });
}

/** A field that the shape lacks goes to a key below it with a like name, if there is one. */
function byFields(task: Task, map: JsonObject, shape: JsonObject): ValuesEdit[] {
  // A map that stays where it is has its keys tried one by one, which chooses better.
  const stays = isSamePath(task.from, task.to) && task.to.every((step) => typeof step === 'string');
  const free = new Set(stays ? [] : [...keysIn(shape, 2)].filter((path) => valueAt(map, path) === undefined));
  const take = (inValue: FieldPath): FieldPath | undefined => {
    const isFlat = typeof valueAt(map, inValue) !== 'object';
    const rank = (path: FieldPath): number =>
      likenessOf([nameOf(inValue)], [nameOf(path)]) -
      path.length / 100 -
      Number(isFlat && isObject(valueAt(shape, path)));
    const [best] = [...free].filter((path) => rank(path) > 0.45).toSorted((a, b) => rank(b) - rank(a));
    if (best && !entryOf(asObject(valueAt(shape, best)))) free.delete(best);
    return best;
  };
  return Object.entries(map).flatMap(([key, child]) => {
    const to = own(shape, key) !== undefined || !/^\w+$/.test(key) ? [key] : take([key]);
    if (!to && !isObject(child)) return asItIs(part(task, [key], [key]));
    if (to || !isObject(child) || isBlank(child) || entryOf(shape)) return fit(part(task, [key], to ?? [key]));
    return Object.keys(child).flatMap((inner) => fit(part(task, [key, inner], take([key, inner]) ?? [key, inner])));
  });
}
