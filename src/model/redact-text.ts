import { createHash } from 'node:crypto';
import { unique } from '../util/collections';
import type { KnownSecrets } from './known-secrets';
import { couldBeSecret, isPlain } from './secret-values';
import { REDACTED, hideUrlCredentials } from './secrets';

type Span = readonly [start: number, end: number];

/** Shorter text cannot be told from the words around it. */
const SHORTEST_SECRET = 4;
const SHORTEST_PIECE = 6;
const BASE64 = /[A-Za-z\d+/]{8,}={0,2}/g;
const SETTING = /^(?:- )?([\w.-]+) ?[:=](?: |$)"?(.*?)"?$/;

export function redactText(text: string, known: readonly KnownSecrets[]): string {
  return redactorFor(text, known)(text);
}

/** Hides secrets in the parts of `whole`, which is searched once. A secret that is part of a name shows in that name. */
export function redactorFor(whole: string, known: readonly KnownSecrets[]): (part: string) => string {
  const inputs = unique(known.flatMap((each) => each.inputs));
  const occurring = (spellings: readonly string[]): string[] =>
    unique(spellings).filter((spelling) => spelling.length >= SHORTEST_SECRET && whole.includes(spelling));
  const given = unique(inputs.flatMap((input) => input.secrets));
  const long = given.filter((secret) => secret.length >= SHORTEST_PIECE);
  const secrets = occurring([...given.flatMap(spellingsOf), ...long.flatMap(conversionsOf), ...encodedIn(whole, long)]);
  const words = occurring(unique(inputs.flatMap((input) => input.words)).flatMap(spellingsOf));
  const found = [...secrets, ...words];
  const allNames = found.length > 0 ? unique(inputs.flatMap((input) => [...input.names])) : [];
  const names = allNames.filter((name) => found.some((secret) => name.includes(secret)));

  return (part) => {
    const readable = names.flatMap((name) => spansOf(name, part));
    const hidden = [
      ...secrets.flatMap((secret) => spansOf(secret, part).filter((span) => !isPlain(secret) || isWord(part, span))),
      ...words.flatMap((word) => spansOf(word, part).filter((span) => isValue(part, span))),
    ].filter(([start, end]) => !readable.some(([from, to]) => from <= start && end <= to));
    return hideUrlCredentials(without(hidden, part));
  };
}

/** As it is, as templates print it, encoded, or in the pieces that YAML lays it out in. */
function spellingsOf(secret: string): string[] {
  const whole = [secret, ...asNumber(secret)];
  const json = JSON.stringify(secret).slice(1, -1);
  const goJson = json.replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
  const encoded = whole.map((text) => Buffer.from(text).toString('base64'));
  return [
    ...encoded,
    json,
    goJson,
    ...[...whole, ...piecesOf(secret)].flatMap((text) => [text, text.replaceAll("'", "''")]),
  ];
}

/** What the usual template functions make of it: `upper`, `lower`, `urlquery`, `sha1sum` and `sha256sum`. */
function conversionsOf(secret: string): string[] {
  const escaped = [...Buffer.from(secret)]
    .map((byte) => String.fromCharCode(byte))
    .map((character) => (/[\w.~-]/.test(character) ? character : `%${hexOf(character)}`))
    .join('');
  const digests = ['sha1', 'sha256'].map((algorithm) => createHash(algorithm).update(secret).digest('hex'));
  return [secret.toUpperCase(), secret.toLowerCase(), escaped, escaped.replaceAll('%20', '+'), ...digests];
}

function hexOf(character: string): string {
  return character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0');
}

/** The runs of base64 in a text that hold a secret among other text, as `user:password` does. */
function encodedIn(text: string, secrets: readonly string[]): string[] {
  const runs = secrets.length > 0 ? unique(text.match(BASE64) ?? []) : [];
  const decoded = runs.map((run) => Buffer.from(run, 'base64').toString());
  const all = decoded.join('\n');
  const held = secrets.filter((secret) => all.includes(secret));
  return runs.filter((_, index) => held.some((secret) => decoded[index]?.includes(secret)));
}

/** Helm reads a file's numbers as floats, and prints 48291736 as 4.8291736e+07. */
function asNumber(text: string): string[] {
  if (!/^(?:\d{7,20}|\d(?:\.\d+)?e\+\d\d)$/.test(text)) return [];
  return [
    String(Number(text)),
    Number(text)
      .toExponential()
      .replace(/(?<=\+)\d$/, '0$&'),
  ];
}

/** A block is indented a line at a time, and a long line is folded at its spaces. */
function piecesOf(secret: string): string[] {
  const lines = secret.split('\n').map((line) => line.trim());
  if (lines.length === 1)
    return secret.split(' ').filter((word) => word.length >= SHORTEST_PIECE && couldBeSecret('', word));
  return lines.filter((line) => line.length >= SHORTEST_PIECE && !isOrdinarySetting(line));
}

/** A line such as `enabled: true`, of a configuration file that is kept in a Secret. */
function isOrdinarySetting(line: string): boolean {
  const [, key, value = ''] = SETTING.exec(line) ?? [];
  return key !== undefined && !couldBeSecret(key, value);
}

function spansOf(wanted: string, text: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + wanted.length))
    spans.push([at, at + wanted.length]);
  return spans;
}

function isWord(text: string, [start, end]: Span): boolean {
  return !/[a-zA-Z\d]/.test(text.charAt(start - 1) + text.charAt(end));
}

/** The whole text, in quotes, or assigned to something. */
function isValue(text: string, [start, end]: Span): boolean {
  const [before, after] = [text.slice(Math.max(start - 2, 0), start), text.slice(end, end + 2)];
  if (/(?:^|: )$/.test(before)) return /^\r?(?:\n|$)/.test(after);
  return /["'=:]$/.test(before) && !/^[\w-]/.test(after);
}

function without(spans: readonly Span[], text: string): string {
  let result = '';
  let position = 0;
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    if (start >= position) result += text.slice(position, start) + REDACTED;
    position = Math.max(position, end);
  }
  return result + text.slice(position);
}
