import type { Setting } from '../model/values-evidence';
import { groupBy } from '../util/collections';
import { type Json, isObject } from '../util/json';
import type { FieldPath } from '../util/path';
import type { ChangedLine } from './output';
import { isBlank } from './settings';

/** Another value for one key. Without a value, the key is left out. */
export interface Probe {
  readonly path: FieldPath;
  readonly value?: Json;
  readonly marker?: Marker;
}

/** Text that only this probe can have put into the output. */
interface Marker {
  readonly text: string;
  /** What stood in its place, unless the key was blank or unset. */
  readonly replaces?: string;
}

const ANY_MARKER = /\+?hcq\d+z|(?<![\d.])[1-9]\d{2,}(?!\d)/gi;
/** Templates loop over some numbers, so markers stay small. */
const FIRST_NUMBER = 101;
const VERSION = /^v?\d+\.\d+\.\d+(?:-[\w.-]+)?$/;
/** Templates and Helm itself branch on these fields of a list's items. */
const STRUCTURAL_FIELDS = new Set(['apiVersion', 'kind', 'type']);

export function wordMarker(id: number): string {
  return `hcq${id}z`;
}

export function withoutMarkers(text: string): string {
  return text.replace(/\+?hcq\d+z/gi, '');
}

/** The value changed as little as will show, so that templates still accept it. `id` makes its marker unique. */
export function changedProbe({ path, value }: Setting, id: number): Probe {
  const word = wordMarker(id);
  if (typeof value === 'boolean') return { path, value: !value };
  if (value === 'true' || value === 'false') return { path, value: String(value === 'false') };
  if (typeof value === 'number' || (typeof value === 'string' && /^\d+$/.test(value))) {
    const number = Number(value) === FIRST_NUMBER + id ? 10 * (FIRST_NUMBER + id) + 100_000 : FIRST_NUMBER + id;
    const marker = { text: String(number), replaces: String(value) };
    return { path, value: typeof value === 'number' ? number : marker.text, marker };
  }
  if (isBlank(value)) {
    const filled = Array.isArray(value) ? [word] : isObject(value) ? { [word]: word } : word;
    return { path, value: filled, marker: { text: word } };
  }
  const marked = withMarker(value, word);
  if (JSON.stringify(marked).includes(word)) return { path, value: marked, marker: { text: word, replaces: '' } };
  return { path, value: Array.isArray(value) ? [...value, ...value] : value };
}

function withMarker(value: Json, word: string): Json {
  if (typeof value === 'string') return markedText(value, word);
  if (Array.isArray(value)) return value.map((item) => withMarker(item, word));
  if (!isObject(value)) return value;
  const fields = Object.entries(value);
  return Object.fromEntries(
    fields.map(([key, item = null]) => [key, STRUCTURAL_FIELDS.has(key) ? item : withMarker(item, word)]),
  );
}

/** The text may be YAML or a template, so the marker joins its last word outside comments and actions. */
function markedText(text: string, word: string): string {
  if (VERSION.test(text)) return `${text}+${word}`;
  const literal = text.replace(/\{\{[^]*?\}\}|^[ \t]*#.*\n/gm, (hidden) => ' '.repeat(hidden.length));
  const end = [...literal.matchAll(/[a-z\d]+/gi)].map((match) => match.index + match[0].length).at(-1) ?? text.length;
  return text.slice(0, end) + word + text.slice(end);
}

/** For a key that a template only tests for being set. */
export function blankProbe({ path, value }: Setting): Probe | undefined {
  if (isBlank(value) || typeof value === 'boolean' || value === 0) return undefined;
  return { path, value: Array.isArray(value) ? [] : typeof value === 'number' ? 0 : '' };
}

/**
 * The lines that each probe's marker reached. Such a line must be one of the baseline's but for its markers, or
 * another probe in the same render may have opened the branch that prints it.
 */
export function linesByMarker(probes: readonly Probe[], changes: readonly ChangedLine[]): Map<Probe, ChangedLine[]> {
  const byText = new Map(probes.flatMap((probe) => (probe.marker ? [[probe.marker.text, probe] as const] : [])));
  const probeOf = (found: string): Probe | undefined => byText.get(found.toLowerCase().replace('+', ''));
  const removed = new Set(changes.filter(({ added }) => !added).map(({ text }) => unquoted(text)));

  const reached = changes.flatMap((line) => {
    if (!line.added) return [];
    const restored = line.text.replace(ANY_MARKER, (found) => probeOf(found)?.marker?.replaces ?? found);
    const wasThere = restored !== line.text && removed.has(unquoted(restored));
    const found = line.text.match(ANY_MARKER) ?? [];
    return found.flatMap((text) => {
      const probe = probeOf(text);
      return probe && (wasThere || probe.marker?.replaces === undefined) ? [{ probe, line }] : [];
    });
  });
  return new Map(
    [...groupBy(reached, ({ probe }) => probe)].map(([probe, hits]) => [probe, hits.map(({ line }) => line)]),
  );
}

export function unquoted(text: string): string {
  return text.replace(/["']/g, '');
}
