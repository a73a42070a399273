// New flags, for values that are in no file.
import type { FixSummary } from '../model/fix-summary';
import type { KnownSecrets } from '../model/known-secrets';
import { type ValuesEdit, destinationOf, sourcesOf } from '../model/values-edit';
import { shellCommand } from '../model/words';
import { unique } from '../util/collections';
import { type Json, type JsonObject, asObject, isObject, sameJson } from '../util/json';
import { type FieldPath, differences, formatPath, startsWithPath, valueAt } from '../util/path';
import { applyEdits } from '../values/carry/edits';
import type { Holder } from './holders';
import { setKeyOf } from './parameters';
import { holdsSecret } from './secrets';
import { type Share, editsFor } from './shares';

/** A flag is escaped and quoted, so a later search would not find a secret in it: the `known` ones are left out here. */
export function newFlags(
  holders: readonly Holder[],
  shares: readonly Share[],
  known: readonly KnownSecrets[],
): FixSummary['flags'] {
  const parts = holders
    .filter(({ kind }) => kind === 'flags' || kind === 'stored')
    .map((holder) => flagsFor(holder, editsFor(holder, shares), known));
  const [add, drop] = [unique(parts.flatMap((part) => part.add)), unique(parts.flatMap((part) => part.drop))];
  return add.length + drop.length > 0 ? { add, drop } : undefined;
}

function flagsFor(
  { kind, values }: Holder,
  edits: readonly ValuesEdit[],
  known: readonly KnownSecrets[],
): { add: string[]; drop: string[] } {
  const after = applyEdits(values, edits);
  const changed = unique([...differences(values, after)].map((path) => JSON.stringify(upToList(path)))).map(
    (text) => JSON.parse(text) as FieldPath,
  );
  const add = changed
    .flatMap((path) => settingsIn(after, path))
    .map(([path, value]) => flagOf(path, value, values, edits, known));
  if (kind === 'flags')
    return { add, drop: changed.flatMap((path) => settingsIn(values, path)).map(([path]) => setKeyOf(path)) };
  const unset = changed
    .filter((path) => valueAt(after, path) === undefined)
    .map((path) => shellCommand('--set', `${setKeyOf(path)}=null`));
  // Any flag that gives a value makes Helm forget the stored ones, unless it is told to keep them.
  return { add: changed.length > 0 ? ['--reset-then-reuse-values', ...add, ...unset] : [], drop: [] };
}

function upToList(path: FieldPath): FieldPath {
  const list = path.findIndex((step) => typeof step === 'number');
  return list < 0 ? path : path.slice(0, list);
}

/** What one flag each sets: scalars, whole lists and empty maps. */
function settingsIn(values: JsonObject, path: FieldPath): [FieldPath, Json][] {
  const value = valueAt(values, path);
  if (value === undefined) return [];
  if (!isObject(value) || sameJson(value, {})) return [[path, value]];
  return Object.keys(asObject(value)).flatMap((key) => settingsIn(values, [...path, key]));
}

function flagOf(
  path: FieldPath,
  value: Json,
  before: JsonObject,
  edits: readonly ValuesEdit[],
  known: readonly KnownSecrets[],
): string {
  const isText = typeof value === 'string';
  const flag = isText ? '--set-string' : typeof value === 'boolean' || Number.isInteger(value) ? '--set' : '--set-json';
  const origins = originsOf(path, edits);
  const shown = isText ? value.replace(/[\\,]|^\{/g, '\\$&') : JSON.stringify(value);
  const isHidden = shown.includes('\n') || holdsSecret(before, origins, [[path, value]], known);
  return shellCommand(flag, `${setKeyOf(path)}=${isHidden ? `<from ${origins.map(formatPath).join(', ')}>` : shown}`);
}

/** The keys that a new value is made of. */
function originsOf(path: FieldPath, edits: readonly ValuesEdit[]): FieldPath[] {
  const origins = edits.flatMap((edit) => {
    const to = destinationOf(edit);
    if (to && edit.op === 'move' && startsWithPath(path, to)) return [[...edit.from, ...path.slice(to.length)]];
    return to && (startsWithPath(path, to) || startsWithPath(to, path)) ? sourcesOf(edit) : [];
  });
  return origins.length > 0 ? origins : [path];
}
