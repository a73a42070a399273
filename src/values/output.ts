import { groupBy } from '../util/collections';
import { lazy } from '../util/memoize';
import { splitDocuments } from '../yaml/documents';
import { type OutlineLine, outlineOf } from './outline';

/** A line of rendered output. */
export interface Line {
  /** The template, by its path inside the chart. */
  readonly file: string;
  readonly kind: string;
  readonly objectName: string;
  /** The object is one of Helm's tests. */
  readonly isTest: boolean;
  /** The keys above it and its own, with the name of the variable that it is the value of. */
  readonly place: string;
  readonly text: string;
}

export interface ChangedLine extends Line {
  readonly added: boolean;
}

/** What the chart renders to before any probe. */
export interface BaseRender {
  /** Each object, as `objectOf` names it. */
  objects(): ReadonlySet<string>;
  /** The templates whose output is partly random, and could hide a key's effect. */
  readonly randomFiles: ReadonlySet<string>;
  /** The lines in which another render of `files` differs, leaving out order, comments, checksums and random output. */
  changesIn(output: string, files: ReadonlySet<string>): ChangedLine[];
}

/** A digest tells that something changed, and does nothing itself. */
const CHECKSUM = /^\S*(?:checksum|hash|sha256)\S*: ["']?[\da-f]{8,}["']?$/i;
const TEST_HOOK = /helm\.sh\/hook["']?: *["']?test/;
const INLINE_NAME = /^metadata: *\{(?:(?:[^{}]|\{[^{}]*\})*?,)??\s*["']?name["']?: *["']?([^\s"',}]+)/m;
const TRAILING_COMMENT = /^([^"'#]*(?:"[^"]*"|'[^']*')?) +#.*/;
const ENCODED = /^\S+: ["']?([A-Za-z\d+/]{2,}={0,2})["']?$/;
/** What tells a line from its siblings: `key:`, `--flag=` or `name =`. */
const LABEL = /^["']?[\w./-]+ ?(?::|=(?!=|$))/;

/** `again` is a second render with the same values. */
export function baseRenderOf(output: string, again = output): BaseRender {
  const documents = documentsOf(output);
  const byFile = groupBy(documents, fileOf);
  const random = again === output ? [] : differingLines(documents, documentsOf(again));
  const randomSlots = groupBy(random, slotOf);
  const randomLines = new Set(random.map(identityOf));

  function withoutRandom(changes: readonly ChangedLine[]): ChangedLine[] {
    return [...groupBy(changes, slotOf)].flatMap(([slot, lines]) => {
      if (!randomSlots.has(slot)) return lines;
      const balanced = lines.filter(({ added }) => added).length * 2 === lines.length;
      const onlyRandom = lines.every((line) => line.added || randomLines.has(identityOf(line)));
      // Certificates differ in length from one render to the next.
      return onlyRandom && (balanced || slot.endsWith('\n')) ? [] : lines;
    });
  }
  return {
    objects: lazy(() => new Set(documents.flatMap((document) => linesOf(document).slice(0, 1).map(objectOf)))),
    randomFiles: new Set(random.map(({ file }) => file)),
    changesIn(other, files) {
      const before = [...files].flatMap((file) => byFile.get(file) ?? []);
      const after = documentsOf(other).filter((document) => files.has(fileOf(document)));
      return withoutRandom(differingLines(before, after));
    },
  };
}

/** The template that a document of Helm's output comes from. */
export function fileOf(document: string): string {
  return /^# Source: [^/\n]*\/(.*)/.exec(document)?.[1] ?? '';
}

/** `Deployment shop`. */
export function objectOf({ kind, objectName }: Line): string {
  return `${kind} ${objectName}`;
}

export function identityOf({ file, kind, place, text }: Line): string {
  return `${file}\n${kind}\n${place}\n${text}`;
}

function slotOf({ file, kind, place, text }: Line): string {
  return `${file}\n${kind}\n${place}\n${LABEL.exec(text)?.[0] ?? ''}`;
}

/** Each starts with the comment that names its template. Helm prints none after two separators in a row. */
export function documentsOf(output: string): string[] {
  let source = '';
  return splitDocuments(output).flatMap(({ text }) => {
    const document = text.trim();
    const own = /^# Source: .*/.exec(document)?.[0];
    source = own ?? source;
    if (own === document) return [];
    return own || !source ? [document] : [`${source}\n${document}`];
  });
}

function differingLines(before: readonly string[], after: readonly string[]): ChangedLine[] {
  const [goneDocuments, newDocuments] = unmatched(before, after, (text) => text);
  const [removed, added] = unmatched(goneDocuments.flatMap(linesOf), newDocuments.flatMap(linesOf), identityOf);
  return [...removed.map((line) => ({ ...line, added: false })), ...added.map((line) => ({ ...line, added: true }))];
}

/** What is left of two lists when equal items cancel out in pairs. */
function unmatched<Item>(a: readonly Item[], b: readonly Item[], keyOf: (item: Item) => string): [Item[], Item[]] {
  const left: Map<string, Item[]> = groupBy(a, keyOf);
  const right = b.filter((item) => left.get(keyOf(item))?.shift() === undefined);
  return [[...left.values()].flat(), right];
}

function linesOf(document: string): Line[] {
  const [file, isTest] = [fileOf(document), TEST_HOOK.test(document)];
  const kind = /^kind: *["']?(\w+)/m.exec(document)?.[1] ?? '';
  const outline = [...outlineOf(document)];
  const named = outline.find(({ parents, key }) => key === 'name' && parents.join() === 'metadata');
  const objectName = named ? valueIn(named) : (INLINE_NAME.exec(document)?.[1] ?? '');
  return outline
    .flatMap((line) => (kind === 'Secret' && line.parents.join() === 'data' ? decoded(line) : [line]))
    .flatMap((line, index, all) => {
      if (line.parents.at(-1) === 'annotations' && CHECKSUM.test(line.text)) return [];
      const previous = all[index - 1];
      const variable = line.key === 'value' && previous?.key === 'name' ? [valueIn(previous)] : [];
      const place = [...line.parents, ...variable, line.key ?? ''].join('/');
      return [{ file, kind, objectName, isTest, place, text: line.text.replace(TRAILING_COMMENT, '$1') }];
    });
}

function valueIn({ text }: OutlineLine): string {
  return text.replace(/^[^:]*: *|["']/g, '');
}

function decoded(line: OutlineLine): OutlineLine[] {
  const encoded = ENCODED.exec(line.text)?.[1];
  if (encoded === undefined) return [line];
  const text = Buffer.from(encoded, 'base64').toString();
  const parents = [...line.parents, line.key ?? ''];
  if (!text.includes('\n')) return [{ ...line, text: `${line.key}: ${text}` }];
  return [...outlineOf(text)].map((inner) => ({ ...inner, parents: [...parents, ...inner.parents] }));
}
