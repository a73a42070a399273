import { unique } from '../../../util/collections';
import { asObject, isObject, own, sameJson, stringsIn } from '../../../util/json';
import type { FieldPath } from '../../../util/path';
import {
  INT_OR_STRING,
  PRESERVE_UNKNOWN,
  RESOURCE_FIELDS,
  type Schema,
  admitsType,
  deprecationOf,
  propertiesOf,
  propertyOf,
  typesOf,
} from '../schema';
import { EACH_ITEM, EACH_KEY, type KeywordChange, type SchemaChange } from './change';
import { isKubernetesType } from './embedded';
import { JUNCTORS } from './junctors';
import { COMPARISONS, QUALIFIERS } from './keywords';

/** Keywords that say nothing about which values fit. */
const ANNOTATIONS = [
  'description',
  'title',
  'example',
  'examples',
  'externalDocs',
  'deprecated',
  '$comment',
  '$schema',
  '$id',
];
const STRUCTURE = [
  'type',
  INT_OR_STRING,
  'properties',
  'additionalProperties',
  PRESERVE_UNKNOWN,
  'items',
  'required',
  'default',
];
const NOT_CONSTRAINTS = new Set([...ANNOTATIONS, ...STRUCTURE]);

interface Place {
  readonly field: readonly string[];
  readonly schemaPath: FieldPath;
  /** Unknown fields are dropped, as they are outside `allOf` and its kin. */
  readonly prunes: boolean;
  /** Inside a copy of one of Kubernetes' own types. */
  readonly embedded: boolean;
}

/** Every difference in meaning between two schemas. */
export function compareSchemas(before: Schema, after: Schema, prunes = true): SchemaChange[] {
  return [...compare(before, after, { field: [], schemaPath: [], prunes, embedded: false })];
}

function* compare(before: Schema, after: Schema, outer: Place): Generator<SchemaChange> {
  if (sameJson(before, after)) return;
  const place = { ...outer, embedded: outer.embedded || (isKubernetesType(before) && isKubernetesType(after)) };
  const retyped = typeChange(before, after);
  if (retyped) yield at(place, retyped);
  if (retyped?.impact === 'breaking') return;

  for (const change of [...constraintChanges(before, after), ...defaultChanges(before, after)]) yield at(place, change);
  if (deprecationOf(after) && !deprecationOf(before)) {
    yield at(place, {
      kind: 'deprecated',
      impact: 'minor',
      what: `is now marked "${deprecationOf(after)?.replace(/\.$/, '')}"`,
    });
  }
  yield* propertyChanges(before, after, place);
  yield* requiredChanges(before, after, place);
  yield* otherKeyChanges(before, after, place);
  if (isObject(after.items) && admitsType(typesOf(before), 'array')) {
    const items = isObject(before.items) ? before.items : ANYTHING;
    yield* compare(items, after.items, below(place, EACH_ITEM, ['items']));
  } else if (Array.isArray(after.items) && !sameJson(before.items, after.items))
    yield at(place, notUnderstood('items'));
}

const ANYTHING: Schema = { [PRESERVE_UNKNOWN]: true };

function below(place: Place, step: string, schemaSteps: FieldPath = ['properties', step]): Place {
  return { ...place, field: [...place.field, step], schemaPath: [...place.schemaPath, ...schemaSteps] };
}

/** Only the operator writes `status`, so stricter rules there are its own affair; a field that goes is not. */
function at({ field, schemaPath, embedded }: Place, change: KeywordChange): SchemaChange {
  const operatorOnly = field[0] === 'status' && ['validation', 'required', 'default'].includes(change.kind);
  const quieter = change.impact === 'breaking' && change.kind !== 'unknown' && (embedded || operatorOnly);
  return { ...change, impact: quieter ? 'minor' : change.impact, field, schemaPath };
}

function typeChange(before: Schema, after: Schema): KeywordChange | undefined {
  const [old, now] = [typesOf(before), typesOf(after)];
  const covers = (wide?: string[], narrow?: string[]): boolean =>
    narrow?.every((type) => admitsType(wide, type)) ?? !wide;
  if (covers(now, old) && covers(old, now)) return undefined;
  const [from, to] = [old?.join(' or ') ?? 'any', now?.join(' or ') ?? 'any'];
  const impact = covers(now, old) ? 'compatible' : 'breaking';
  return { kind: 'type', impact, what: `changes type from ${from} to ${to}`, before: from, after: to };
}

function* constraintChanges(before: Schema, after: Schema): Generator<KeywordChange> {
  const differing = [...Object.keys(before), ...Object.keys(after)]
    .filter((keyword) => !NOT_CONSTRAINTS.has(keyword) && !sameJson(own(before, keyword), own(after, keyword)))
    .map((keyword) => QUALIFIERS.get(keyword) ?? keyword);
  for (const keyword of unique(differing)) {
    const comparison = COMPARISONS.get(keyword) ?? JUNCTORS.get(keyword);
    const verdict = comparison?.(before, after, implies);
    if (verdict) yield { kind: 'validation', keyword, ...verdict, before: before[keyword], after: after[keyword] };
    else if (!comparison) yield notUnderstood(keyword);
  }
}

function notUnderstood(keyword: string): KeywordChange {
  return { kind: 'unknown', keyword, impact: 'breaking', what: `changes its ${keyword}, whose effect is not known` };
}

function implies(narrow: Schema, wide: Schema): boolean {
  return compareSchemas(narrow, wide, false).every(({ impact }) => impact !== 'breaking');
}

function* defaultChanges({ default: before }: Schema, { default: after }: Schema): Generator<KeywordChange> {
  if (sameJson(before ?? null, after ?? null)) return;
  const [old, now] = [JSON.stringify(before), JSON.stringify(after)];
  const change = { kind: 'default', impact: 'breaking', before, after } as const;
  if (after == null) yield { ...change, what: `loses its default of ${old}` };
  else if (before != null) yield { ...change, what: `changes its default from ${old} to ${now}` };
  // To a Go program, an empty string is what an unset one was.
  else yield { ...change, impact: after === '' ? 'minor' : 'breaking', what: `gains the default ${now}` };
}

/** What a key outside `properties` must fit; undefined when such a key is dropped or refused. */
function otherKeysOf(schema: Schema, { prunes }: Place): Schema | undefined {
  const { additionalProperties } = schema;
  if (isObject(additionalProperties)) return additionalProperties;
  if (additionalProperties === false || !admitsType(typesOf(schema), 'object')) return undefined;
  return additionalProperties === true || schema[PRESERVE_UNKNOWN] === true || !prunes ? ANYTHING : undefined;
}

function* propertyChanges(before: Schema, after: Schema, place: Place): Generator<SchemaChange> {
  const [oldOthers, others] = [otherKeysOf(before, place), otherKeysOf(after, place)];
  // Where unknown fields were always kept, a property that goes was still a promise. Elsewhere the schema opens up.
  const opensUp = others && (!oldOthers || !place.prunes);
  for (const name of unique([...propertiesOf(before), ...propertiesOf(after)].map(([key]) => key))) {
    const [old, now] = [propertyOf(before, name), propertyOf(after, name)];
    const child = below(place, name);
    if (place.field.length === 0 && place.prunes && RESOURCE_FIELDS.has(name)) {
      yield* compare({ ...old, type: undefined }, { ...now, type: undefined }, { ...child, prunes: false });
    } else if (old && now) yield* compare(old, now, child);
    else if (old && opensUp) yield* compare({ ...old, default: undefined }, others, { ...child, prunes: false });
    else if (old) yield at(child, { kind: 'removed', impact: 'breaking', what: 'is removed' });
    else if (now && oldOthers) yield* describedField(oldOthers, now, child);
    else yield at(child, { kind: 'added', impact: 'compatible', what: 'is new' });
  }
}

/** A key that was free gets a schema, which values already written may not fit. */
function describedField(others: Schema, now: Schema, place: Place): Iterable<SchemaChange> {
  const changes = [...compare(others, { ...now, default: undefined }, place)];
  return changes.map((change) =>
    change.kind === 'type' && change.before === 'any'
      ? {
          ...change,
          kind: 'validation',
          keyword: 'type',
          what: `was free-form, and must now be of type ${typesOf(now)?.join(' or ')}`,
        }
      : change,
  );
}

function* requiredChanges(before: Schema, after: Schema, place: Place): Generator<SchemaChange> {
  const [old, now] = [new Set(stringsIn(before.required)), new Set(stringsIn(after.required))];
  for (const name of new Set([...old, ...now])) {
    if (old.has(name) && now.has(name)) continue;
    const change = requirementOf(propertyOf(before, name), propertyOf(after, name), now.has(name));
    yield at(below(place, name), { kind: 'required', ...change });
  }
}

function requirementOf(
  old: Schema | undefined,
  now: Schema | undefined,
  required: boolean,
): Omit<KeywordChange, 'kind'> {
  if (!required) return { impact: 'compatible', what: 'is no longer required' };
  if (asObject(now).default === undefined)
    return { impact: 'breaking', what: old ? 'is now required' : 'is new, and required' };
  return { impact: old ? 'breaking' : 'minor', what: 'is now required, though the server fills in its default' };
}

function* otherKeyChanges(before: Schema, after: Schema, place: Place): Generator<SchemaChange> {
  const [old, now] = [otherKeysOf(before, place), otherKeysOf(after, place)];
  const keyword =
    'additionalProperties' in before || 'additionalProperties' in after ? 'additionalProperties' : PRESERVE_UNKNOWN;
  if (old && now) yield* compare(old, now, below(place, EACH_KEY, ['additionalProperties']));
  else if (now) yield at(place, { kind: 'validation', keyword, impact: 'compatible', what: 'now keeps any key' });
  else if (old && admitsType(typesOf(after), 'object')) {
    yield at(place, {
      kind: 'validation',
      keyword,
      impact: 'breaking',
      what: 'no longer keeps keys that its schema does not list',
    });
  }
}
