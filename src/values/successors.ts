import type { Chart } from '../model/chart';
import { groupBy, uniqueBy } from '../model/collections';
import { isObject } from '../model/json';
import { type FieldPath, formatPath, startsWithPath, valueAt } from '../model/path';
import { valuesEntryOf } from '../registry/charts';
import type { Knowledge } from '../registry/knowledge';
import { stepsOf } from '../registry/patterns';
import { markOn } from './marks';
import { mentionsOf } from './mentions';
import type { ChangedLine } from './output';
import { allDefaultsOf, nameOf, parentsOf, settingsOf } from './settings';

/** A key of the new chart that may have taken over from a lost one. */
export interface Candidate {
  readonly path: FieldPath;
  /** The registry or a comment in the chart names it. */
  readonly named: boolean;
  /** The old chart did not know it. */
  readonly isNew: boolean;
  /** The share of words that the two keys have in common. */
  readonly likeness: number;
}

const ALIKE = 0.7;
const VAGUE_WORDS = new Set(['enabled', 'enable', 'create', 'name', 'config']);

/** Gives the candidates for a lost key, likeliest first. */
export function candidateFinder(old: Chart, next: Chart, knowledge: Knowledge): (key: FieldPath) => Candidate[] {
  const known = keysOf(next);
  const [knownNow, knownBefore] = [known, keysOf(old)].map((keys) => new Set(keys.map(formatPath)));
  const defaults = allDefaultsOf(next);
  const byWord = groupBy(
    known.flatMap((path) => wordsOf([nameOf(path)]).map((word) => ({ word, path }))),
    ({ word }) => word,
  );
  const takesValue = (path: FieldPath): boolean => {
    const fallback = valueAt(defaults, path);
    return !isObject(fallback) || Object.keys(fallback).length === 0;
  };

  return (key) => {
    const named = namedSuccessors(key, [next, old], knowledge);
    // A key moves on its own or with one above it.
    const moves = [...parentsOf(key), key].flatMap((from) =>
      wordsOf(from.slice(from === key ? -2 : -1)).flatMap((word) =>
        (byWord.get(word) ?? []).map(({ path: to }) => ({ from, to, path: [...to, ...key.slice(from.length)] })),
      ),
    );
    const plausible = moves.filter(({ from, to, path }) =>
      knownNow?.has(formatPath(path))
        ? takesValue(path)
        : nameOf(from) === nameOf(to) || (takesValue(to) && isObject(valueAt(defaults, to))),
    );
    const candidates = uniqueBy([...named, ...plausible.map(({ path }) => path)], formatPath)
      .filter((path) => !startsWithPath(path, key))
      .concat(known.filter((path) => path.length === key.length + 1 && startsWithPath(path, key)))
      .map((path) => ({
        path,
        named: named.includes(path),
        isNew: !knownBefore?.has(formatPath(nearestKnown(path, knownNow))),
        likeness: likenessOf(key, path),
      }));
    const rank = ({ named, isNew, likeness, path }: Candidate): number =>
      Number(named) * 2 + Number(isNew) / 4 + Number(knownNow?.has(formatPath(path))) / 10 + likeness;
    return candidates.filter(({ named, likeness }) => named || likeness >= 0.4).sort((a, b) => rank(b) - rank(a));
  };
}

function nearestKnown(path: FieldPath, known: ReadonlySet<string> | undefined): FieldPath {
  return [...parentsOf(path), path].findLast((key) => known?.has(formatPath(key))) ?? path;
}

function keysOf(chart: Chart): FieldPath[] {
  const listed = settingsOf(allDefaultsOf(chart)).flatMap(({ path }) => [...parentsOf(path), path]);
  return uniqueBy([...listed, ...mentionsOf(chart).keys], formatPath);
}

function namedSuccessors(key: FieldPath, charts: readonly Chart[], knowledge: Knowledge): FieldPath[] {
  return charts.flatMap((chart) => {
    const entry = valuesEntryOf(knowledge, chart, key);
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

function wordsOf(path: FieldPath): string[] {
  const words = path.flatMap((step) => String(step).match(/[A-Z]+(?![a-z])|[A-Z]?[a-z\d]+/g) ?? []);
  return [...new Set(words.map((word) => word.toLowerCase().replace(/(?<=\w{3})s$/, '')))];
}

export function likenessOf(a: FieldPath, b: FieldPath): number {
  const [ours, theirs] = [wordsOf(a), wordsOf(b)];
  const weigh = (words: readonly string[]): number =>
    words.reduce((sum, word) => sum + (VAGUE_WORDS.has(word) ? 0.5 : 1), 0);
  return (2 * weigh(ours.filter((word) => theirs.includes(word)))) / (weigh(ours) + weigh(theirs) || 1);
}

/** How a candidate's effect compares with the lost key's. Undefined when it is no successor. */
export function matchOf(
  candidate: Candidate,
  before: readonly ChangedLine[],
  after: readonly ChangedLine[],
): { samePlace: boolean } | undefined {
  const { named, isNew, likeness } = candidate;
  const overlaps = (placeOf: (line: ChangedLine) => string): boolean => {
    const [ours, theirs] = [new Set(before.map(placeOf)), new Set(after.map(placeOf))];
    const shared = [...ours].filter((place) => theirs.has(place)).length;
    return (
      shared > 0 && shared * 2 >= Math.min(ours.size, theirs.size) && shared * 5 >= Math.max(ours.size, theirs.size)
    );
  };
  const inSameObject =
    overlaps((line) => `${line.objectName} ${spotOf(line)}`) || overlaps((line) => `${line.file} ${spotOf(line)}`);
  if (inSameObject || ((named || likeness >= ALIKE) && overlaps(spotOf))) return { samePlace: true };
  return named || (isNew && likeness >= 0.8) ? { samePlace: false } : undefined;
}

/** A line without a key of its own, such as an argument, is told by how it starts. */
export function spotOf({ kind, place, text }: ChangedLine): string {
  return `${kind} ${place}${place.endsWith('/') ? (/^["']?([\w.-]+) ?=|^["']?(--[\w.-]+)/.exec(text)?.slice(1).join('') ?? '') : ''}`;
}

/** Whether two switches moved the output in opposite directions. */
export function areOpposed(before: readonly ChangedLine[], after: readonly ChangedLine[]): boolean {
  const directions = new Map(before.map((line) => [`${spotOf(line)} ${line.text}`, line.added]));
  const votes = after.map((line) => {
    const direction = directions.get(`${spotOf(line)} ${line.text}`);
    return direction === undefined ? 0 : direction === line.added ? -1 : 1;
  });
  return votes.reduce((sum: number, vote) => sum + vote, 0) > 0;
}
