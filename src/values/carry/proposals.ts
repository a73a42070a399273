// Where the names and shapes of the new chart's keys suggest that a value should go. Only a render can accept one.
import type { DeprecationCatalog } from '../../model/catalog';
import type { Chart } from '../../model/chart';
import { type ValuesEdit, destinationOf } from '../../model/values-edit';
import type { Setting } from '../../model/values-evidence';
import { groupBy, unique, uniqueBy } from '../../util/collections';
import { type Json, type JsonObject, asObject, isObject } from '../../util/json';
import { lazy, once } from '../../util/memoize';
import { type FieldPath, formatPath, startsWithPath, valueAt } from '../../util/path';
import { isBlank, nameOf, parentsOf, typeOf, withSettings } from '../settings';
import { candidateFinder, likenessOf, wordsOf } from '../successors';
import { isSwitchValue } from './effects';
import { fittings, sharedKeys } from './fit';
import { type Step, isSamePath } from './plan';
import { defaultsInUse, entryOf, keysIn, requiredNamesOf, shapeAt, shapeOf } from './shape';
import { ANY_KEY } from './template-keys';

export interface Proposal {
  readonly step: Step;
  /** How likely it seems. It orders the trials, and decides between steps that render alike. */
  readonly prior: number;
}

/** A key of the user's, with as much of its value as is free to move. */
export interface Source extends Setting {
  /** Where earlier steps have put it. */
  readonly place: FieldPath;
}

export interface Charts {
  readonly old: Chart;
  readonly next: Chart;
  readonly catalog: DeprecationCatalog;
}

const LEAST_LIKELY = 0.6;
const DESTINATIONS_TRIED = 4;
const CHOICES = ['kind', 'type', 'mode', 'provider', 'backend'];
const SWITCHES = ['enabled', 'enable', 'create'];

export function proposer({ old, next, catalog }: Charts): (source: Source) => Proposal[] {
  const known = [...keysIn(shapeOf(next))];
  const byWord = groupBy(
    known.flatMap((path) => wordsOf([nameOf(path)]).map((word) => ({ word, path }))),
    ({ word }) => word,
  );
  const sharingWord = (name: string): FieldPath[] =>
    wordsOf([name]).flatMap((word) => byWord.get(word)?.map(({ path }) => path) ?? []);
  const candidatesOf = lazy(() => candidateFinder(old, next, catalog));
  const isNew = (path: FieldPath): boolean => valueAt(shapeOf(old), path) === undefined;

  function destinationsFor(source: Source): { to: FieldPath; prior: number }[] {
    const { path, place, value } = source;
    const named = candidatesOf()(path).flatMap((candidate) => (candidate.named ? [candidate.path] : []));
    const fields = [...keysIn(Array.isArray(value) ? value[0] : value, Array.isArray(value) ? 2 : 1)].map(nameOf);
    const holders = fields.flatMap(sharingWord).flatMap((key) => [key.slice(0, -1), key.slice(0, -2)]);
    const nearby = [place, place.slice(0, -1)].flatMap((parent) => [
      ...keysIn(shapeAt(shapeOf(next), parent), 2, parent),
    ]);
    const switches = isSwitchValue(value) ? sharingWord(nameOf(path.slice(0, -1))) : [];
    const isListed = valueAt(shapeOf(next), path) !== undefined;
    const all = [
      ...named,
      path,
      ...(Array.isArray(value) ? parentsOf(path) : []),
      ...sharingWord(nameOf(path)),
      ...holders,
      ...nearby,
      ...switches,
    ];
    const ranked = uniqueBy(
      unique(all).filter((to) => to.length > 0 && (isListed || !startsWithPath(to, path))),
      formatPath,
    ).map((to) => {
      // A list of named items may join a map of such, which the old chart had too.
      const takesItems =
        Array.isArray(value) && isObject(value[0]) && isObject(valueAt(shapeOf(next), [...to, ANY_KEY]));
      const novelty = takesItems ? 0.8 : isNew(to) ? 0.3 : isSamePath(to, path) ? 0 : -0.1;
      return { to, prior: Number(named.includes(to)) * 2 + novelty + affinity(source, to, shapeAt(shapeOf(next), to)) };
    });
    const likely = ranked.filter(({ prior }) => prior >= LEAST_LIKELY).toSorted((a, b) => b.prior - a.prior);
    // The entries of one map look alike, so only a render can choose among them.
    const isEntry = (to: FieldPath): boolean =>
      isObject(value) && to.length === path.length + 1 && startsWithPath(to, path);
    // A deprecated key is often folded into one that the old chart had too.
    const [known] = likely.filter(({ to }) => !isNew(to) && !isSamePath(to, path));
    return likely.filter(
      ({ to }, rank) => rank < DESTINATIONS_TRIED || to === known?.to || (rank < 3 * DESTINATIONS_TRIED && isEntry(to)),
    );
  }

  /** `ebpf.enabled: true` becomes `driver.kind: ebpf`. */
  function choicesFor({ path, value }: Source): Proposal[] {
    const name = nameOf(SWITCHES.includes(nameOf(path)) ? path.slice(0, -1) : path);
    const homes = value === true ? sharingWord(name).filter((key) => nameOf(key) === name && isNew(key)) : [];
    const keys = homes.flatMap((home) => CHOICES.map((choice) => [...home.slice(0, -1), choice]));
    return keys
      .filter((key) => typeof valueAt(shapeOf(next), key) === 'string')
      .map((key) => ({
        step: [
          { op: 'set', path: key, value: name },
          { op: 'remove', path },
        ],
        prior: 1,
      }));
  }

  const made = new Map<string, Proposal[]>();
  return (source) =>
    once(made, JSON.stringify(source), () => [
      ...destinationsFor(source).flatMap(({ to, prior }) => proposalsAt(source, to, next, prior)),
      ...choicesFor(source),
    ]);
}

/** How well the names and the shapes agree. */
function affinity({ path, place, value }: Source, to: FieldPath, shape: Json | undefined): number {
  const names =
    0.5 * Math.max(likenessOf([nameOf(path)], [nameOf(to)]), Number(sharesStem(path, to))) +
    0.6 * Math.max(likenessOf(path, to), likenessOf(place, to));
  const isBelow = to.length > path.length && startsWithPath(to, path);
  if (shape === undefined) return -1;
  if (shape === null) return names;
  if (isSwitchValue(value)) return typeof shape === 'object' ? -1 : names - Number(!isSwitchValue(shape)) / 2;
  if (typeof shape === 'boolean') return -1;
  const content = Array.isArray(value) ? value[0] : value;
  const example = asObject(Array.isArray(shape) ? shape[0] : shape);
  const forms = [example, entryOf(example) ?? {}];
  const shared = isObject(content) ? Math.max(...forms.map((form) => likeShare(content, form))) : 0;
  const changesType =
    typeOf(value) !== typeOf(shape) &&
    !isSamePath(to, path) &&
    !(Array.isArray(value) && (entryOf(example) ?? (typeof content === typeof shape && value.length === 1)));
  return names + 0.8 * shared + Number(isBelow) * 0.1 - Number(changesType) * 0.35;
}

/** As `hosts` and `hostname` do. */
function sharesStem(a: FieldPath, b: FieldPath): boolean {
  const [[ours = '', ...more], [theirs = '', ...others]] = [wordsOf([nameOf(a)]), wordsOf([nameOf(b)])];
  return more.length + others.length === 0 && ours.length > 3 && theirs.startsWith(ours);
}

/** The share of a map's keys that the shape has too, or under a like name. */
function likeShare(map: JsonObject, shape: JsonObject): number {
  const theirs = new Set(wordsOf(Object.keys(shape)));
  const words = wordsOf([...keysIn(map, 2)].map(nameOf));
  const exact = sharedKeys(map, shape) / (Object.keys(map).length || 1);
  return (exact + words.filter((word) => theirs.has(word)).length / (words.length || 1)) / 2;
}

/** Each way to write the value at one key. */
export function proposalsAt({ path, value }: Setting, to: FieldPath, next: Chart, prior: number): Proposal[] {
  const steps: Step[] = fittings(path, value, to, shapeAt(shapeOf(next), to));
  if (typeof value === 'boolean') steps.push([{ op: 'convert', from: [path], to, as: { kind: 'negation' } }]);
  return steps.map((step, rank) => ({ step, prior: prior - rank / 20 }));
}

/** The switches above these keys that are off unless they are set. */
export function switchesAbove(paths: readonly FieldPath[], values: JsonObject, next: Chart): FieldPath[] {
  const parents = uniqueBy(paths.flatMap(parentsOf), formatPath);
  return parents.flatMap((parent) => {
    const shape = asObject(shapeAt(shapeOf(next), parent));
    const name = SWITCHES.find((key) => shape[key] === null || typeof shape[key] === 'boolean');
    const key = [...parent, name ?? ''];
    const isOff = valueAt(values, key) === undefined && valueAt(defaultsInUse(next), key) !== true;
    return name && isOff && !paths.some((path) => isSamePath(path, key)) ? [key] : [];
  });
}

/** The proposal, and the same with the switches and the required keys that it may need. */
export function withWhatItNeeds(proposal: Proposal, values: JsonObject, next: Chart): Proposal[] {
  const written = proposal.step.map(destinationOf).filter((path) => path !== undefined);
  const sets = switchesAbove(written, values, next).map((path): ValuesEdit => ({ op: 'set', path, value: true }));
  const required = requiredBeside(written, values, next).map((setting): ValuesEdit => ({ op: 'set', ...setting }));
  const additions = uniqueBy([[], sets, [...sets, ...required]], ({ length }) => length);
  return additions.map((added, rank) => ({ step: [...added, ...proposal.step], prior: proposal.prior - rank / 100 }));
}

/** A named entry may lack defaults that a template requires. The map's other entries lend theirs. */
function requiredBeside(paths: readonly FieldPath[], values: JsonObject, next: Chart): Setting[] {
  const isUnset = (key: FieldPath): boolean =>
    (valueAt(values, key) ?? valueAt(defaultsInUse(next), key)) === undefined &&
    !paths.some((path) => startsWithPath(path, key));
  return uniqueBy(
    paths.map((path) => path.slice(0, -1)),
    formatPath,
  ).flatMap((entry) => {
    const lent = entry.length > 1 ? entryOf(asObject(valueAt(defaultsInUse(next), entry.slice(0, -1)))) : undefined;
    return Object.entries(lent ?? {}).flatMap(([name, value = null]) =>
      requiredNamesOf(next).has(name) && !isBlank(value) && isUnset([...entry, name])
        ? [{ path: [...entry, name], value }]
        : [],
    );
  });
}

/** The keys at and above the `wanted` ones, each with the `movable` settings below it. A list is not taken apart. */
export function sourcesFor(
  wanted: readonly Setting[],
  movable: readonly Setting[],
  placeOf: (path: FieldPath) => FieldPath,
): Source[] {
  const paths = uniqueBy(
    wanted.flatMap(({ path }) => [...parentsOf(path), path]),
    formatPath,
  );
  const free = withSettings({}, movable);
  return paths.flatMap((path) => {
    const [value, first] = [
      valueAt(free, path),
      wanted.find((setting) => startsWithPath(setting.path, path))?.path ?? path,
    ];
    const [moved, depth] = [placeOf(first), first.length - path.length];
    const place = moved.length > depth && !isBlank(value) ? moved.slice(0, moved.length - depth) : path;
    return value === undefined ? [] : [{ path, value, place }];
  });
}
