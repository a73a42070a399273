// Where a chart prints a secret in another form, such as encoded, cut short or hashed. It shows in a second render
// with other secrets: what differs between the two was made from one.
import { diffArrays } from 'diff';
import { keyOfValue, secretsOf } from '../model/known-secrets';
import { type Resource, indexByKey, keyOf, sameText } from '../model/resource';
import { couldBeSecret, isSecretName } from '../model/secret-values';
import { isSecret } from '../model/secrets';
import { unique } from '../util/collections';
import { type Json, type JsonObject, asString } from '../util/json';
import { differences, scalarsOf, valueAt } from '../util/path';
import { withSettings } from './settings';

const ALPHABETS = ['abcdefghijklmnopqrstuvwxyz', 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', '123456789'];
/** A run of the characters that encodings and hashes are written in, or one sign. */
const TOKEN = /[\w+/%$.]+(?:=+$)?|./g;
const LONGEST_GAP = 6;
const MOST_EDITS = 1000;

/**
 * The values with another text of the same shape for each secret: what has a telling key, or goes into a Secret.
 * Undefined where there is none. A template in a value stays, since it would no longer run.
 */
export function withOtherSecrets(values: JsonObject, rendered: readonly Resource[]): JsonObject | undefined {
  const inSecrets = secretsOf({ resources: rendered.filter(isSecret) }).inputs.flatMap(({ secrets }) => secrets);
  const settings = scalarsOf(values).flatMap(([path, value]) => {
    const [key, text] = [keyOfValue(values, path), asString(value) ?? JSON.stringify(value)];
    if (!couldBeSecret(key, value) || text.includes('{{')) return [];
    return isSecretName(key) || inSecrets.includes(text) ? [{ path, value: shifted(value, text) }] : [];
  });
  return settings.length > 0 ? withSettings(values, settings) : undefined;
}

function shifted(value: Json, text: string): Json {
  const other = text.replace(/[a-zA-Z1-9]/g, (character) => {
    const alphabet = ALPHABETS.find((candidate) => candidate.includes(character)) ?? character;
    return alphabet.charAt((alphabet.indexOf(character) + 1) % alphabet.length);
  });
  return typeof value === 'number' ? Number(other) || value : other;
}

/** The parts of `shown` that were made from a secret, given two steady renders: with the user's secrets, and with others. */
export function secretCopiesIn(
  shown: readonly Resource[],
  own: readonly Resource[],
  other: readonly Resource[],
): string[] {
  const [ownByKey, otherByKey] = [indexByKey(own), indexByKey(other)];
  const copies = shown.flatMap((resource) => {
    const [a, b] = [ownByKey.get(keyOf(resource)), otherByKey.get(keyOf(resource))];
    if (!a || !b || isSecret(resource) || sameText(a, b)) return [];
    return [...differences(a.body, b.body)].flatMap((path) => {
      const [lines, ownLines, otherLines] = [resource, a, b].map(({ body }) => linesOf(valueAt(body, path)));
      return (lines ?? []).flatMap((line, index) =>
        ownLines?.[index] === otherLines?.[index] ? [] : differingParts(line, otherLines?.[index] ?? ''),
      );
    });
  });
  return unique(copies);
}

function linesOf(value: Json | undefined): string[] {
  return typeof value === 'string' || typeof value === 'number' ? String(value).split('\n') : [];
}

/** The tokens of `line` that `other` lacks. The few signs between two of them, as in `a&amp;b`, go with them. */
function differingParts(line: string, other: string): string[] {
  const runs = diffArrays<string>(other.match(TOKEN) ?? [], line.match(TOKEN) ?? [], { maxEditLength: MOST_EDITS });
  if (!runs) return [line];
  const parts: string[] = [];
  let gap: string | undefined;
  for (const { value, added, removed } of runs) {
    const text = value.join('');
    if (added) parts.push(gap !== undefined && gap.length <= LONGEST_GAP ? `${parts.pop()}${gap}${text}` : text);
    if (added) gap = '';
    else if (!removed && gap !== undefined) gap += text;
  }
  return parts;
}
