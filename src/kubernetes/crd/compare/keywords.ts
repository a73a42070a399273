import { listOf } from '../../../model/words';
import { type Json, asArray, asString, objectsIn, sameJson, stringsIn } from '../../../util/json';
import { describeRule, ruleText } from '../cel/rules';
import { rootField } from '../fields';
import { EMBEDDED_RESOURCE, LIST_MAP_KEYS, LIST_TYPE, MAP_TYPE, type Schema, VALIDATIONS } from '../schema';
import { describeValues, isMultiple, keywordViolations } from '../validate';
import type { KeywordChange } from './change';
import { acceptsAllOf } from './patterns';

/** Undefined when the two spellings mean the same. */
export type KeywordImpact = Pick<KeywordChange, 'impact' | 'what'> | undefined;
type Comparison = (before: Schema, after: Schema) => KeywordImpact;

export const LOOSER: KeywordImpact = { impact: 'compatible', what: 'allows more' };

export function tighter(what: string): KeywordImpact {
  return { impact: 'breaking', what };
}

/** The keywords that constrain a value by themselves. Each is asked only when it differs. */
export const COMPARISONS = new Map<string, Comparison>([
  ['enum', compareEnum],
  ['pattern', beyondEnum(comparePattern)],
  ['format', beyondEnum(compareFormat)],
  ['multipleOf', beyondEnum(compareMultiple)],
  ['minimum', beyondEnum((before, after) => compareBound(before, after, 'minimum', 'exclusiveMinimum'))],
  ['maximum', beyondEnum((before, after) => compareBound(before, after, 'maximum', 'exclusiveMaximum'))],
  ...['minLength', 'maxLength', 'minItems', 'maxItems', 'minProperties', 'maxProperties'].map(
    (keyword): [string, Comparison] => [keyword, beyondEnum((before, after) => compareBound(before, after, keyword))],
  ),
  ['nullable', (before, after) => compareFlag(!before.nullable, !after.nullable, 'may no longer be null')],
  [
    'uniqueItems',
    (before, after) => compareFlag(before.uniqueItems, after.uniqueItems, 'may no longer repeat an item'),
  ],
  [EMBEDDED_RESOURCE, compareEmbedded],
  [LIST_TYPE, compareListType],
  [MAP_TYPE, compareMapType],
  [VALIDATIONS, compareRules],
]);

/** Keywords that only qualify another, whose comparison covers them. */
export const QUALIFIERS = new Map([
  ['exclusiveMinimum', 'minimum'],
  ['exclusiveMaximum', 'maximum'],
  [LIST_MAP_KEYS, LIST_TYPE],
]);

/** Where an enum listed every value, a new limit changes nothing as long as they all still fit. */
function beyondEnum(comparison: Comparison): Comparison {
  return (before, after) => {
    const values = asArray(before.enum);
    const fits = (value: Json): boolean =>
      [...keywordViolations(rootField(value, { ...after, enum: [] }))].length === 0;
    return values.length > 0 && values.every(fits) ? undefined : comparison(before, after);
  };
}

function show(value: Json | undefined): string {
  return asString(value) ?? JSON.stringify(value);
}

function was(value: Json | undefined): string {
  return value === undefined ? '' : ` (was ${show(value)})`;
}

function compareFlag(before: Json | undefined, after: Json | undefined, what: string): KeywordImpact {
  if (Boolean(before) === Boolean(after)) return undefined;
  return after ? tighter(what) : LOOSER;
}

function compareEnum(before: Schema, after: Schema): KeywordImpact {
  const [old, now] = [asArray(before.enum), asArray(after.enum)];
  if (now.length === 0) return old.length === 0 ? undefined : LOOSER;
  if (old.length === 0) return tighter(`now allows only ${describeValues(now)}`);
  const lost = missingFrom(now, old);
  if (lost.length > 0) return tighter(`no longer allows ${describeValues(lost)}`);
  return missingFrom(old, now).length > 0 ? LOOSER : undefined;
}

function missingFrom(list: readonly Json[], wanted: readonly Json[]): Json[] {
  const scalars = new Set(list);
  return wanted.filter((value) => !scalars.has(value) && !list.some((other) => sameJson(value, other)));
}

function comparePattern(before: Schema, after: Schema): KeywordImpact {
  const [old, now] = [asString(before.pattern) ?? '', asString(after.pattern) ?? ''];
  if (!acceptsAllOf(now, old)) return tighter(`must now match ${now}${was(before.pattern)}`);
  return acceptsAllOf(old, now) ? undefined : LOOSER;
}

/** Formats that every value of their type has. */
const WIDEST_FORMATS = new Set<Json | undefined>([undefined, '', 'int64', 'double', 'password']);

function compareFormat(before: Schema, after: Schema): KeywordImpact {
  if (!WIDEST_FORMATS.has(after.format))
    return tighter(`must now have the format ${show(after.format)}${was(before.format)}`);
  return WIDEST_FORMATS.has(before.format) ? undefined : LOOSER;
}

function compareMultiple({ multipleOf: old }: Schema, { multipleOf: now }: Schema): KeywordImpact {
  if (typeof now !== 'number' || (typeof old === 'number' && isMultiple(old, now))) return LOOSER;
  return tighter(`must now be a multiple of ${now}${was(old)}`);
}

function compareBound(before: Schema, after: Schema, keyword: string, exclusive = ''): KeywordImpact {
  // Turned so that higher is always stricter. A count has no values below zero.
  const sign = keyword.startsWith('min') ? 1 : -1;
  const strictness = (schema: Schema): number => {
    const bound = schema[keyword];
    if (typeof bound !== 'number') return sign === 1 && !exclusive ? 0 : -Infinity;
    if (schema[exclusive] !== true) return sign * bound;
    return sign * bound + (schema.type === 'integer' ? 1 : Math.max(Math.abs(bound), 1) * Number.EPSILON);
  };
  if (strictness(after) === strictness(before)) return undefined;
  if (strictness(after) < strictness(before)) return LOOSER;
  return tighter(
    `now has ${after[exclusive] === true ? 'the exclusive ' : ''}${keyword} ${show(after[keyword])}${was(before[keyword])}`,
  );
}

function compareEmbedded(before: Schema, after: Schema): KeywordImpact {
  if (Boolean(before[EMBEDDED_RESOURCE]) === Boolean(after[EMBEDDED_RESOURCE])) return undefined;
  if (after[EMBEDDED_RESOURCE]) return tighter('must now be a whole resource, with apiVersion and kind');
  return tighter('is no longer an embedded resource, so its apiVersion, kind and metadata may be pruned');
}

function compareListType(before: Schema, after: Schema): KeywordImpact {
  const [old, now] = [before[LIST_TYPE] ?? 'atomic', after[LIST_TYPE] ?? 'atomic'];
  const [oldKeys, keys] = [stringsIn(before[LIST_MAP_KEYS]), stringsIn(after[LIST_MAP_KEYS])];
  const keepsKeys = oldKeys.every((key) => keys.includes(key));
  if (old === now && keepsKeys) return keys.length === oldKeys.length ? undefined : LOOSER;
  if (now === 'map') return tighter(`may no longer have two items with the same ${listOf(keys)}`);
  if (now !== 'atomic' && old !== 'map') return tighter('may no longer repeat an item');
  return {
    impact: 'minor',
    what: `has the list type ${show(now)}${was(old)}, so server-side apply merges it differently`,
  };
}

function compareMapType(before: Schema, after: Schema): KeywordImpact {
  const [old, now] = [before[MAP_TYPE] ?? 'granular', after[MAP_TYPE] ?? 'granular'];
  if (old === now) return undefined;
  return {
    impact: 'minor',
    what: `has the map type ${show(now)}${was(old)}, so server-side apply merges it differently`,
  };
}

function compareRules(before: Schema, after: Schema): KeywordImpact {
  const rulesOf = (schema: Schema): Map<string, string> =>
    new Map(
      objectsIn(schema[VALIDATIONS]).map((validation) => [
        `${ruleText(validation).replace(/("[^"]*"|'[^']*')| /g, '$1')}\n${validation.optionalOldSelf === true}`,
        describeRule(validation),
      ]),
    );
  const [old, now] = [rulesOf(before), rulesOf(after)];
  const added = [...now].flatMap(([rule, wording]) => (old.has(rule) ? [] : [wording]));
  if (added.length > 0)
    return tighter(
      `has ${added.length > 1 ? 'new or changed CEL rules' : 'a new or changed CEL rule'}: ${listOf(added)}`,
    );
  return now.size < old.size ? LOOSER : undefined;
}
