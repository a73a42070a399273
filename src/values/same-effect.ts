import { scalarsOf } from '../util/path';
import { type ChangedLine, objectOf } from './output';
import { type Probe, unquoted, withoutMarkers } from './probes';
import type { Candidate } from './successors';

/** The lines that a probe changed. */
export interface Effect {
  readonly lines: readonly ChangedLine[];
  readonly probe?: Probe;
}

const ALIKE = 0.7;

/**
 * How a candidate's effect compares with the lost key's. Undefined when it is no successor. `oldObjects` are all that
 * the old chart rendered.
 */
export function matchOf(
  { named, isNew, isKnown, likeness }: Candidate,
  old: Effect,
  next: Effect,
  oldObjects: ReadonlySet<string>,
): { samePlace: boolean } | undefined {
  const before = old.lines;
  const after = before.some(({ isTest }) => isTest) ? next.lines : next.lines.filter(({ isTest }) => !isTest);
  if (after.length === 0) return undefined;
  const overlaps = (placeOf: (line: ChangedLine) => string, lines = after): boolean => {
    const [ours, theirs] = [new Set(before.map(placeOf)), new Set(lines.map(placeOf))];
    const shared = [...ours].filter((place) => theirs.has(place)).length;
    const larger = Math.max(ours.size, theirs.size);
    // A value may gain a use or two. Whole objects share many places with any other object.
    return shared > 0 && (larger <= 4 || shared >= larger * 0.6);
  };

  // An object may be renamed. One that was there beside the key's own is a sibling, however like it.
  const [shaped, shapedKinds] = [new Set(before.map(nameOfObject)), new Set(before.map(({ kind }) => kind))];
  const isSibling = (line: ChangedLine): boolean =>
    shapedKinds.has(line.kind) && !shaped.has(nameOfObject(line)) && oldObjects.has(nameOfObject(line));
  const own = after.filter((line) => !isSibling(line));
  const inSameObject =
    overlaps((line) => `${nameOfObject(line)} ${spotOf(line)}`) ||
    overlaps((line) => `${line.file} ${spotOf(line)}`, own);
  if (inSameObject || ((named || likeness >= ALIKE) && overlaps(spotOf, own)))
    return printsAlike(old, { ...next, lines: after }) ? { samePlace: true } : undefined;
  const isElsewhere = own.length === 0 && overlaps(spotOf);
  return named || (isNew && isKnown && likeness >= 0.8 && !isElsewhere) ? { samePlace: false } : undefined;
}

function nameOfObject(line: ChangedLine): string {
  return withoutMarkers(objectOf(line));
}

/**
 * Reaching a place is not enough. Each text of the value that the old chart printed must be printed again, and not
 * as a part of something else, such as a URL behind a second `https://`.
 */
function printsAlike(old: Effect, next: Effect): boolean {
  const [before, after] = [printingsOf(old), printingsOf(next)];
  if (typeof old.probe?.value === 'object')
    return before.every(({ index }) => after.some((other) => other.index === index));
  const comparable = before.filter(({ spot }) => after.some((other) => other.spot === spot));
  return (
    comparable.length === 0 ||
    comparable.some(({ spot, around }) => after.some((other) => other.spot === spot && other.around === around))
  );
}

/** Where each marked text of a probe shows whole, by its index in the value, and the characters on either side. */
function printingsOf({ probe, lines }: Effect): { index: number; spot: string; around: string }[] {
  const texts = scalarsOf(probe?.value).map(([, scalar]) =>
    unquoted(typeof scalar === 'string' ? scalar : JSON.stringify(scalar)),
  );
  return texts.flatMap((text, index) =>
    lines.flatMap((line) => {
      const printed = unquoted(line.text);
      const at = line.added && probe?.marker && text.includes(probe.marker.text) ? printed.indexOf(text) : -1;
      const around = `${printed[at - 1] ?? ' '}${printed[at + text.length] ?? ' '}`;
      return at < 0 ? [] : [{ index, spot: spotOf(line), around }];
    }),
  );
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
