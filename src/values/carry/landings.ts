// Reads a render with markers: a marker at the place of a lost fact names the key that can bring the fact back.
import type { Chart } from '../../model/chart';
import type { Conversion, ValuesEdit } from '../../model/values-edit';
import { type JsonObject, asArray, asString, isObject } from '../../util/json';
import { type FieldPath, formatPath, startsWithPath, valueAt } from '../../util/path';
import { nameOf } from '../settings';
import { likenessOf } from '../successors';
import { familyOf } from './comparison';
import { convert } from './edits';
import type { Effect } from './effects';
import type { Fact } from './facts';
import { MARKER, type Marked, markerIn } from './markers';
import type { Proposal } from './proposals';
import { defaultsInUse } from './shape';

/** A fact with markers in it, as a pattern for the facts that their keys could print. */
export interface Landing {
  readonly fact: Fact;
  readonly pattern: RegExp;
  readonly markers: readonly Marked[];
}

/** What a key would have to hold. `name` is the key of a map's entry, or the name of a list's item. */
export interface Reading {
  readonly marker: Marked;
  readonly name?: string;
  readonly text?: string;
}

const textOf = ({ steps, value }: Fact): string => `${steps.join('\0')}\x01${value}`;

export function landingsIn(facts: readonly Fact[], markers: readonly Marked[]): Landing[] {
  return facts.flatMap((fact) => {
    const [text, seen, used] = [textOf(fact), new Set<string>(), new Set<Marked>()];
    let [source, end] = ['', 0];
    for (const match of text.matchAll(MARKER)) {
      const { id, isKey } = markerIn(match);
      const marker = markers.find((one) => one.id === id);
      if (!marker) continue;
      const group = `${isKey ? 'name' : 'text'}${id}`;
      source += escaped(text.slice(end, match.index)) + (seen.has(group) ? `\\k<${group}>` : `(?<${group}>[^\x01]+?)`);
      end = match.index + match[0].length;
      seen.add(group);
      used.add(marker);
    }
    const pattern = used.size > 0 && used.size < 6 && new RegExp(`^${source}${escaped(text.slice(end))}$`, 'i');
    return pattern ? [{ fact, pattern, markers: [...used] }] : [];
  });
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** A longer text takes a pattern too long to match. */
const LONGEST_TEXT = 500;

export function readingsOf({ fact, pattern, markers }: Landing, lost: Fact): Reading[] | undefined {
  if (familyOf(fact.object) !== familyOf(lost.object) || lost.key.length > LONGEST_TEXT) return undefined;
  const groups = pattern.exec(textOf(lost))?.groups;
  return (
    groups && markers.map((marker) => ({ marker, name: groups[`name${marker.id}`], text: groups[`text${marker.id}`] }))
  );
}

/** A chart may print nested keys joined by dots, as in a flag. Then the nested spelling comes first. */
export function withNestedName(readings: readonly Reading[], owners: readonly Effect[]): (readonly Reading[])[] {
  const isDotted = owners.some(({ path }) => nameOf(path).includes('.'));
  if (isDotted || !readings.some(({ name }) => name?.includes('.'))) return [readings];
  return [readings.map((reading) => ({ ...reading, name: reading.name?.replaceAll('.', '\0') })), readings];
}

/** The key that a reading stands for, and what else a new item of a list needs. */
export function placeFor(
  { marker, name }: Reading,
  values: JsonObject,
  next: Chart,
): { to: FieldPath; sets: ValuesEdit[] } | undefined {
  const { form, path, value } = marker;
  if (form === 'scalar') return { to: path, sets: [] };
  if (form === 'map') return name === undefined ? undefined : { to: [...path, ...name.split('\0')], sets: [] };
  // The user's list replaces the chart's.
  if (valueAt(values, path) === undefined && asArray(valueAt(defaultsInUse(next), path)).length > 0) return undefined;
  const item = [...path, asArray(valueAt(values, path)).length];
  if (!isObject(value)) return { to: item, sets: [] };
  return name === undefined
    ? undefined
    : { to: [...item, 'value'], sets: [{ op: 'set', path: [...item, 'name'], value: name }] };
}

/** The parts of an image's name, an address or a pair. */
const PARTS = [
  '^([^/]+)/',
  '^[^/]+/(.*)$',
  '^[^/]+/([^:@]+)',
  '^(.*)/[^/]*$',
  '/([^/:@]+)(?:[:@][^/]*)?$',
  '^(.*?):[^/]*$',
  '^[^@]*?:([^/]*)$',
  '^[^@]*:([^/@]*)@',
  '^([^@]*)@',
  '@(.*)$',
  '@sha256:(.*)$',
  '^(\\w+)://',
  '://(.*)$',
  '://([^/:]+)',
  ':(\\d+)(?:/.*)?$',
  '://[^/]+(/.*)$',
  '^([^=]+)=',
  '^[^=]+=(.*)$',
];
const SEPARATOR = /^(?::\/\/|[/:@.,=_ -])/;

/** The edit that writes `text` at `to`, made of the values that printed the fact. */
function editFor(text: string, owners: readonly Effect[], to: FieldPath, isNumber: boolean): ValuesEdit | undefined {
  const same = owners.find(({ value }) => typeof value !== 'object' && String(value) === text);
  if (same) return { op: 'move', from: same.path, to };
  const conversions: Conversion[] = [
    { kind: 'negation' },
    ...PARTS.map((pattern) => ({ kind: 'part' as const, pattern, ...(isNumber && { number: true }) })),
  ];
  for (const { path, value } of owners) {
    const as = conversions.find((one) => JSON.stringify(convert([value], one) ?? null).replace(/^"|"$/g, '') === text);
    if (as) return { op: 'convert', from: [path], to, as };
  }
  const [from, separators]: [FieldPath[], string[]] = [[], []];
  for (let rest = text; ;) {
    const next = owners.find(
      ({ path, value }) => typeof value !== 'object' && !from.includes(path) && rest.startsWith(String(value)),
    );
    if (!next) return undefined;
    from.push(next.path);
    rest = rest.slice(asString(convert([next.value], { kind: 'string' }))?.length);
    if (rest === '') return { op: 'convert', from, to, as: { kind: 'join', separators } };
    separators.push(SEPARATOR.exec(rest)?.[0] ?? '');
    rest = rest.slice(separators.at(-1)?.length);
  }
}

/** The steps that give each marked key its part of the lost fact: one that moves the user's values, one that copies. */
export function proposalsFrom(
  readings: readonly Reading[],
  owners: readonly Effect[],
  values: JsonObject,
  next: Chart,
): Proposal[] {
  const parts = readings.map((reading) => {
    const place = placeFor(reading, values, next);
    const edit = place && editFor(reading.text ?? '', owners, place.to, typeof reading.marker.value === 'number');
    return place && edit ? [...place.sets, edit] : [];
  });
  const step = parts.flat();
  const [owner, reading] = [owners[0], readings[0]];
  if (step.length === 0 || !owner || !reading) return [];
  const prior = 0.8 + likenessOf(owner.path, reading.marker.path) / 2 - formatPath(reading.marker.path).length / 200;
  const [only] = step;
  const kinds = ['string', 'number'] as const;
  const retyped =
    step.length === 1 && only?.op === 'move'
      ? kinds
          .filter((kind) => kind !== typeof owner.value && convert([owner.value], { kind }) !== undefined)
          .map((kind): Proposal => ({
            step: [{ op: 'convert', from: [only.from], to: only.to, as: { kind } }],
            prior: prior - 0.1,
          }))
      : [];
  return [{ step, prior }, ...retyped];
}

/** A landing at a value's own name, or in a list, may hold for all that is around the value. */
export function widened(from: FieldPath, { marker, name }: Reading): { from: FieldPath; to: FieldPath }[] {
  const index = from.findIndex((step) => typeof step === 'number');
  const to = marker.form === 'map' ? [...marker.path, ...(name?.split('\0') ?? [])] : marker.path;
  const holder = marker.form === 'scalar' ? to.slice(0, -1) : marker.path;
  if (index >= 0) return holder.length > 0 ? [{ from: from.slice(0, index), to: holder }] : [];
  if (marker.form === 'list') return from.length > 1 && nameOf(from) === name ? [{ from: from.slice(0, -1), to }] : [];
  const moves = [];
  for (let up = 1; up < Math.min(from.length, to.length) && startsWithPath(from.slice(-up), to.slice(-up)); up++)
    moves.push({ from: from.slice(0, -up), to: to.slice(0, -up) });
  return moves;
}
