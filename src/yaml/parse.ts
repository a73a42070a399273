import { FAILSAFE_SCHEMA, type LoadOptions, Type, YAMLException, loadAll } from 'js-yaml';
import { CheckError, messageOf } from '../util/errors';
import { type Json, isObject } from '../util/json';
import { LIMITS } from '../util/limits';
import { withoutParsedText } from './errors';
import { resolvePlainScalar } from './scalars';

const TAG = 'tag:yaml.org,2002:';

// Each `<<` becomes a key of its own, so that `expand` can merge in Go's order: what comes later wins.
const MERGE_KEY = '\0<<';
let mergeKeys = 0;

const schema = FAILSAFE_SCHEMA.extend({
  implicit: [
    new Type('!plain', {
      kind: 'scalar',
      resolve: (text: string | null) => text === null || text === '<<' || resolvePlainScalar(text) !== text,
      construct: (text: string | null) => (text === '<<' ? MERGE_KEY + mergeKeys++ : resolvePlainScalar(text ?? '')),
    }),
  ],
  explicit: [
    ...['null', 'bool', 'int', 'float'].map(
      (name) =>
        new Type(TAG + name, { kind: 'scalar', construct: (text: string | null) => resolvePlainScalar(text ?? '') }),
    ),
    // Go ignores the tags that it does not know.
    ...(['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('', { kind, multi: true })),
  ],
});

// `json` lets the last of two equal keys win, as it does in Go.
const options: LoadOptions & { maxDepth: number } = { schema, json: true, maxDepth: LIMITS.nesting };

/** Reads the first document in `text` as Helm and kubectl would. `firstLine` is where it starts in `file`. */
export function parseYaml(text: string, file: string, firstLine = 1): Json {
  try {
    const value = (loadAll(text, null, options)[0] ?? null) as Json;
    return mayHaveAnchorOrMerge(text) ? expand(value, 0, { nodes: 0 }) : value;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw new CheckError(messageOf(error), { file, line: firstLine });
    const hint = /alias|tag/.test(error.reason) ? '; text that starts with *, & or ! needs quotes' : '';
    throw new CheckError(`invalid YAML: ${withoutParsedText(error.reason)}${hint}`, {
      file,
      line: firstLine + error.mark.line,
    });
  }
}

/** False only when the text has no anchor and no merge key. */
export function mayHaveAnchorOrMerge(text: string): boolean {
  return text.includes('<<') || (text.includes('&') && /(?:^|[\s[{,:])&[^\s&]/.test(text));
}

/** False only when the text has no alias. A part of a document that has one may not parse on its own. */
export function mayHaveAlias(text: string): boolean {
  return /[\s[{,]\*\w/.test(text);
}

/** A long text counts as many nodes, so that repeating one cannot fill the memory either. */
const TEXT_PER_NODE = 100;

/** Copies what aliases share and applies merge keys, within the limits. */
function expand(value: Json | undefined, depth: number, spent: { nodes: number }): Json {
  if (depth > LIMITS.nesting) throw new Error(`aliases nest deeper than the limit of ${LIMITS.nesting} levels`);
  spent.nodes += 1 + (typeof value === 'string' ? Math.floor(value.length / TEXT_PER_NODE) : 0);
  if (spent.nodes > LIMITS.expandedNodes)
    throw new Error(`aliases expand past the limit of ${LIMITS.expandedNodes} nodes`);
  if (Array.isArray(value)) return value.map((item) => expand(item, depth + 1, spent));
  if (!isObject(value)) return typeof value === 'string' && value.startsWith(MERGE_KEY) ? '<<' : (value ?? null);
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => {
      const expanded = expand(item, depth + 1, spent);
      if (!key.startsWith(MERGE_KEY)) return [[key, expanded]];
      const sources = Array.isArray(expanded) ? expanded.toReversed() : [expanded];
      if (!sources.every(isObject)) throw new Error('invalid YAML: `<<` needs a map or a list of maps');
      return sources.flatMap((source) => Object.entries(source));
    }),
  );
}
