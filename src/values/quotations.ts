// Helm's errors quote their input: whole, in part, escaped, or as a template changed it. No search for the user's values
// finds all that, so a quotation is dropped unless its words are known to come from elsewhere.
import { type Chart, chartTree } from '../model/chart';
import { PLACEHOLDER } from '../model/circumstances';
import { couldBeSecret, isIdentifier } from '../model/secret-values';
import { REDACTED } from '../model/secrets';
import { type JsonObject, asString } from '../util/json';
import { scalarsOf } from '../util/path';
import { withoutParsedText } from '../yaml/errors';
import { decodeText } from '../yaml/text';

const SINGLE_QUOTED = String.raw`(?<!\w)'(?:[^'\\]|\\.)*'`;

/** Where the schema validator prints the value that it refuses. A format's reason repeats pieces of it. */
const REFUSED_VALUE = new RegExp(
  String.raw`(?<=: )${SINGLE_QUOTED}(?= does not match pattern| is not valid )|(?<=(?:imum|multipleOf): got )\S+(?=, want)`,
  'g',
);

/** Text of any shape, up to the end: a chart's own `fail` or `required`, or a value that Go prints bare. */
const FREE_TEXT =
  /(?<=execution error at \([^)]*\): |can't iterate over |improper constraint: |non-comparable types? |--set-json data ).*/;

const QUOTATION = new RegExp(
  [
    String.raw`"(?:[^"\\]|\\.)*"`,
    SINGLE_QUOTED,
    '`.*`',
    String.raw`(?<= at <).*?(?=>: )`,
    String.raw`(?<=evaluate field |evaluating interface \{\}\.|unmarshal number |bad number syntax: )[^\s"]+`,
    String.raw`(?<=value must be (?:one of )?)\d+(?:, \d+)*`,
  ].join('|'),
  'g',
);

/** These keys are the schema's own words, even where it lies on another host. */
const MISSING_KEYS = /': missing propert(?:y|ies) (?:'[^']*', )*$/;

/** What a user's value may hold for `tpl`: the names of keys and of the chart's helpers. */
const NAMES_IN_TEXT = new RegExp(String.raw`\.Values[\w.]*|(?:include|template) "[^"]+"|${PLACEHOLDER}[\w-]*`, 'g');
const OWN_TEXT = /^(?:templates\/|values\.schema\.json$|Chart\.yaml$)/;
const HELMS_WORDS = 'charts gotpl nil true false allOf anyOf oneOf not';

/** `words` may be shown: see `wordsOf` and `readableWords`. */
export function withoutQuotedInput(complaint: string, words: ReadonlySet<string>): string {
  const isReadable = (text: string): boolean => {
    const found = wordsOf(text);
    // Signs alone are punctuation, or the pointer to the root, unless there are enough for a password.
    return found.length > 0 ? found.every((word) => words.has(word)) : text.length <= 3;
  };
  const start = FREE_TEXT.exec(complaint)?.index ?? complaint.length;
  const structured = withoutParsedText(complaint.slice(0, start))
    .replace(REFUSED_VALUE, (value) => (value.includes(PLACEHOLDER) && isReadable(value) ? value : 'the value'))
    .replace(QUOTATION, (quotation, at: number, text: string) =>
      isReadable(quotation) || MISSING_KEYS.test(text.slice(0, at)) ? quotation : REDACTED,
    );
  const tokens = complaint
    .slice(start)
    .split(' ')
    .map((token) => (isReadable(token) ? token : REDACTED));
  return structured + tokens.filter((token, index) => token !== REDACTED || tokens[index - 1] !== REDACTED).join(' ');
}

/** The words of a chart's own text, of the keys in `values`, and of those values that name something. */
export function readableWords(chart: Chart, values: readonly JsonObject[], names: readonly string[]): Set<string> {
  const inChart = [...chartTree(chart)].flatMap(({ files }) =>
    [...files].flatMap(([path, bytes]) => (OWN_TEXT.test(path) ? [path, decodeText(bytes)] : [path])),
  );
  // An escape or a verb of printf is no part of the word that follows it.
  const written = inChart.flatMap((text) => [text, text.replace(/\\[nt]|%[a-z]/g, ' ')]);
  const inValues = values.flatMap((each) =>
    scalarsOf(each).flatMap(([path, value]) => {
      const [key = '', text] = [
        path.findLast((step) => typeof step === 'string'),
        asString(value) ?? JSON.stringify(value),
      ];
      const isName = !couldBeSecret(key, value) && isIdentifier(key, text);
      return [...path.map(String), ...(isName ? [text] : (text.match(NAMES_IN_TEXT) ?? []))];
    }),
  );
  return new Set([HELMS_WORDS, ...written, ...inValues, ...names].flatMap(wordsOf));
}

export function wordsOf(text: string): string[] {
  // A JSON pointer spells a slash as ~1.
  return (
    text
      .toLowerCase()
      .replaceAll('~1', '/')
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}
