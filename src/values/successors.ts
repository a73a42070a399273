import { valuesEntryOf } from '../deprecations/charts';
import { stepsOf } from '../deprecations/patterns';
import type { DeprecationCatalog } from '../model/catalog';
import type { Chart } from '../model/chart';
import { groupBy, unique, uniqueBy } from '../util/collections';
import { type JsonObject, isObject } from '../util/json';
import { type FieldPath, formatPath, startsWithPath, valueAt } from '../util/path';
import { markOn } from './marks';
import { mentionsOf } from './mentions';
import { allDefaultsOf, isBlank, mountsOf, nameOf, parentsOf, settingsOf } from './settings';

/** A key of the new chart that may have taken over from a lost one. */
export interface Candidate {
  readonly path: FieldPath;
  /** The registry or a comment in the chart names it. */
  readonly named: boolean;
  /** The old chart did not know it. */
  readonly isNew: boolean;
  /** The new chart lists or mentions it. Any other key can only lie in a free-form map. */
  readonly isKnown: boolean;
  /** The share of words that the two keys have in common. */
  readonly likeness: number;
}

const MOST_LIKELY = 4;
const VAGUE_WORDS = new Set(['enabled', 'enable', 'create', 'name', 'config']);

/** Gives the candidates for a lost key, likeliest first. */
export function candidateFinder(old: Chart, next: Chart, catalog: DeprecationCatalog): (key: FieldPath) => Candidate[] {
  const known = keysOf(next);
  const knownNow = new Set(known.map(formatPath));
  const knownBefore = new Set(keysOf(old).map(formatPath));
  // A key that only the old chart lists may lie in what is now a free-form map.
  const inMaps = keysOf(old).filter((path) => isObject(valueAt(allDefaultsOf(next), path.slice(0, -1))));
  const byName = groupBy([...known, ...inMaps], nameOf);
  const movesOf = moveFinder(known, knownNow, allDefaultsOf(next));

  return (key) => {
    const named = [...remounted(key, old, next), ...namedSuccessors(key, [next, old], catalog)];
    const namesakes = (VAGUE_WORDS.has(nameOf(key)) ? undefined : byName.get(nameOf(key))) ?? [];
    const candidates = uniqueBy([...named, ...movesOf(key), ...namesakes], formatPath).map((path) => {
      const nearestKnown = [...parentsOf(path), path].findLast((above) => knownNow.has(formatPath(above))) ?? path;
      const [isNew, isKnown] = [!knownBefore.has(formatPath(nearestKnown)), knownNow.has(formatPath(path))];
      return { path, named: named.includes(path), isNew, isKnown, likeness: likenessOf(key, path) };
    });
    // A key that the old chart knew by another name already had a job of its own.
    const isFree = ({ isNew, path, likeness }: Candidate): boolean =>
      isNew || (nameOf(path) === nameOf(key) && likeness >= 0.6);
    const isLikely = (one: Candidate): boolean => one.named || (one.likeness >= 0.4 && isFree(one));
    const others = candidates
      .filter(({ path }) => formatPath(path) !== formatPath(key))
      .sort((a, b) => rankOf(b) - rankOf(a));
    // Any other namesake must prove itself by feeding the very same place.
    const [likeliest, sameName] = [others.filter(isLikely).slice(0, MOST_LIKELY), new Set(namesakes.map(formatPath))];
    return unique([...likeliest, ...others.filter(({ path }) => sameName.has(formatPath(path)))]);
  };
}

function rankOf({ named, isNew, isKnown, likeness }: Candidate): number {
  return Number(named) * 2 + Number(isNew) / 4 + Number(isKnown) / 10 + likeness;
}

/** A key moves on its own, or along with one above it, to a key that shares a word with it. */
function moveFinder(
  known: readonly FieldPath[],
  knownNames: ReadonlySet<string>,
  defaults: JsonObject,
): (key: FieldPath) => FieldPath[] {
  const byWord = groupBy(
    known.flatMap((path) => wordsOf(path.slice(-2)).map((word) => ({ word, path }))),
    ({ word }) => word,
  );
  const sharingWord = (path: FieldPath): Set<FieldPath> =>
    new Set(wordsOf(path.slice(-2)).flatMap((word) => byWord.get(word)?.map((entry) => entry.path) ?? []));
  const canTake = (to: FieldPath, path: FieldPath, from: FieldPath): boolean => {
    const [holder, present] = [valueAt(defaults, to), valueAt(defaults, path)];
    if (knownNames.has(formatPath(path))) return !isObject(present) || isBlank(present);
    // A key that the chart does not know can only have moved along with a map that is gone.
    const hasMoved = isBlank(valueAt(defaults, from)) && likenessOf([nameOf(from)], [nameOf(to)]) > 0;
    return hasMoved && (isObject(holder) || isBlank(holder));
  };
  return (key) =>
    [...parentsOf(key), key].flatMap((from) =>
      [...sharingWord(from)].flatMap((to) => {
        const path = [...to, ...key.slice(from.length)];
        return canTake(to, path, from) ? [path] : [];
      }),
    );
}

/** The same key of the same subchart, under its new alias. */
function remounted(key: FieldPath, old: Chart, next: Chart): FieldPath[] {
  const owner = mountsOf(old).findLast(({ prefix }) => startsWithPath(key, prefix));
  const taken = new Set(mountsOf(old).map(({ prefix }) => formatPath(prefix)));
  return mountsOf(next)
    .filter(({ prefix, chart }) => chart.name === owner?.chart.name && !taken.has(formatPath(prefix)))
    .map(({ prefix }) => [...prefix, ...key.slice(owner?.prefix.length)]);
}

function keysOf(chart: Chart): FieldPath[] {
  const listed = settingsOf(allDefaultsOf(chart)).flatMap(({ path }) => [...parentsOf(path), path]);
  return uniqueBy([...listed, ...mentionsOf(chart).keys()], formatPath);
}

function namedSuccessors(key: FieldPath, charts: readonly Chart[], catalog: DeprecationCatalog): FieldPath[] {
  return charts.flatMap((chart) => {
    const entry = valuesEntryOf(catalog, chart, key);
    const registered = entry?.replacement && [...stepsOf(entry.replacement), ...key.slice(stepsOf(entry.name).length)];
    const mark = markOn(chart, key);
    const word =
      mark &&
      /\b(?:use|favou?r of|replaced (?:by|with)|moved to|renamed to)\W+(?:Values\.)?([\w.-]*\w)/i.exec(mark.text)?.[1];
    const spelt = word ? [...word.split('.'), ...key.slice(mark.path.length)] : undefined;
    // A comment may name a sibling by its last name alone.
    const commented = spelt && mark ? [spelt, [...mark.path.slice(0, -1), ...spelt]] : [];
    return [...(registered ? [registered] : []), ...commented];
  });
}

export function wordsOf(path: FieldPath): string[] {
  const words = path.flatMap((step) => String(step).match(/[A-Z]+(?![a-z])|[A-Z]?[a-z\d]+/g) ?? []);
  return [...new Set(words.map((word) => word.toLowerCase().replace(/(?<=\w{3})s$/, '')))];
}

export function likenessOf(a: FieldPath, b: FieldPath): number {
  const [ours, theirs] = [wordsOf(a), wordsOf(b)];
  const weigh = (words: readonly string[]): number =>
    words.reduce((sum, word) => sum + (VAGUE_WORDS.has(word) ? 0.5 : 1), 0);
  return (2 * weigh(ours.filter((word) => theirs.includes(word)))) / (weigh(ours) + weigh(theirs) || 1);
}
