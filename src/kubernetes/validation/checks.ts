// The vocabulary that the validation tables are written in. A field is named by a dotted pattern, where `*` stands for
// every entry of a list or map. Checks see the object decoded and defaulted, so an empty list or map is absent.
import { listOf } from '../../model/words';
import { groupBy } from '../../util/collections';
import { type Json, type JsonObject, asObject, isObject, own } from '../../util/json';
import { type FieldPath, valueAt } from '../../util/path';
import { type FeatureGate, type Server, isOn } from '../feature-gates';

/** A struct that is being validated. */
export interface Site extends Server {
  readonly value: JsonObject;
  readonly path: FieldPath;
  /** The whole object, and on an update the one that it replaces. */
  readonly root: JsonObject;
  readonly current?: JsonObject;
}

/** Paths start at the site. */
export interface Fault {
  readonly at: FieldPath;
  readonly says: string;
  readonly related?: readonly FieldPath[];
  readonly liftedBy?: FeatureGate;
}

export type Check = (site: Site) => Iterable<Fault>;

/** What is wrong with a value, if anything. */
export type Test = (value: Json, minor: number) => string | undefined;

/** By the name of a struct. */
export type Checks = Record<string, readonly Check[]>;

/** Every value that a pattern names. */
export function select(root: Json | undefined, pattern: string): [FieldPath, Json][] {
  return selectBelow(root, pattern.split('.'), []);
}

export function valuesAt(root: Json | undefined, pattern: string): Json[] {
  return select(root, pattern).map(([, value]) => value);
}

function selectBelow(value: Json | undefined, steps: readonly string[], path: FieldPath): [FieldPath, Json][] {
  const step = steps[path.length];
  if (value === undefined) return [];
  if (step === undefined) return [[path, value]];
  if (step !== '*') return isObject(value) ? selectBelow(own(value, step), steps, [...path, step]) : [];
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(asObject(value));
  return entries.flatMap(([key, item]) => selectBelow(item, steps, [...path, key]));
}

export function field(pattern: string, ...tests: readonly Test[]): Check {
  return ({ value, minor }) => select(value, pattern).flatMap(([at, item]) => firstFault(at, item, tests, minor));
}

export function fields(patterns: readonly string[], ...tests: readonly Test[]): Check {
  return all(...patterns.map((pattern) => field(pattern, ...tests)));
}

export function keysOf(name: string, test: Test): Check {
  return ({ value, minor }) =>
    select(value, `${name}.*`).flatMap(([at]) => {
      const says = test(String(at.at(-1)), minor);
      return says ? [{ at, says: `has a key that ${says}` }] : [];
    });
}

/** Annotations cannot be named by a pattern, since their keys have dots. */
export function annotation(key: string, ...tests: readonly Test[]): Check {
  const at = ['metadata', 'annotations', key];
  return ({ value, minor }) => {
    const written = valueAt(value, at);
    return written === undefined ? [] : firstFault(at, written, tests, minor);
  };
}

function firstFault(at: FieldPath, value: Json, tests: readonly Test[], minor: number): Fault[] {
  const says = tests.map((test) => test(value, minor)).find(Boolean);
  return says ? [{ at, says }] : [];
}

export function required(...names: readonly string[]): Check {
  return ({ value }) =>
    names
      .filter((name) => (valueAt(value, name) ?? '') === '')
      .map((name) => ({ at: name.split('.'), says: 'is required' }));
}

export function forbidden(...patterns: readonly string[]): Check {
  return fields(patterns, () => 'may not be set');
}

/** No value that the first pattern names may be among those that the second names. */
export function apartFrom(pattern: string, other: string): Check {
  const [list] = other.split('.');
  return (site) => {
    const taken = new Set(valuesAt(site.value, other));
    return field(pattern, (value) => (taken.has(value) ? `is in ${list} too` : undefined))(site);
  };
}

export function atMostOne(...names: readonly string[]): Check {
  return ({ value }) => {
    const given = names.filter((name) => value[name] !== undefined);
    const says = `has ${listOf(given)}, and may have only one of them`;
    return given.length > 1 ? [{ at: [], says, related: given.map((name) => [name]) }] : [];
  };
}

export function atLeastOne(...names: readonly string[]): Check {
  return ensure('', `needs one of ${names.join(', ')}`, (value) => names.some((name) => value[name] !== undefined));
}

export function exactlyOne(...names: readonly string[]): Check {
  return all(atLeastOne(...names), atMostOne(...names));
}

/** No two values that the patterns name may be equal, or have equal `keyOf`. */
export function distinct(patterns: string | readonly string[], keyOf = (value: Json): unknown => value): Check {
  return ({ value }) => {
    const found = [patterns].flat().flatMap((pattern) => select(value, pattern));
    return [...groupBy(found, ([, item]) => keyOf(item))].flatMap(([key, [[first], second]]) =>
      second && key !== undefined ? [{ at: second[0], says: `repeats ${JSON.stringify(key)}`, related: [first] }] : [],
    );
  };
}

/** A fault at `name`, or at the struct when that is empty, unless the condition holds. */
export function ensure(name: string, says: string, holds: (value: JsonObject, site: Site) => boolean): Check {
  return (site) => (holds(site.value, site) ? [] : [{ at: name ? name.split('.') : [], says }]);
}

export function all(...checks: readonly Check[]): Check {
  return (site) => checks.flatMap((check) => [...check(site)]);
}

/** `phrase` is added to what each fault says. */
export function when(
  phrase: string,
  applies: (value: JsonObject, site: Site) => boolean,
  ...checks: readonly Check[]
): Check {
  const check = all(...checks);
  return (site) =>
    applies(site.value, site)
      ? Array.from(check(site), (fault) => ({ ...fault, says: `${fault.says} ${phrase}`.trim() }))
      : [];
}

export function whenIs(name: string, values: Json | readonly Json[], ...checks: readonly Check[]): Check {
  const wanted: readonly (Json | undefined)[] = Array.isArray(values) ? values : [values as Json];
  return when(`when ${name} is ${spell(wanted)}`, (value) => wanted.includes(valueAt(value, name)), ...checks);
}

export function unlessIs(name: string, values: Json | readonly Json[], ...checks: readonly Check[]): Check {
  const wanted: readonly (Json | undefined)[] = Array.isArray(values) ? values : [values as Json];
  return when(`unless ${name} is ${spell(wanted)}`, (value) => !wanted.includes(valueAt(value, name)), ...checks);
}

export function whenSet(name: string, ...checks: readonly Check[]): Check {
  return when(`when ${name} is set`, (value) => valueAt(value, name) !== undefined, ...checks);
}

export function since(first: number, ...checks: readonly Check[]): Check {
  return when('', (_, { minor }) => minor >= first, ...checks);
}

export function before(first: number, ...checks: readonly Check[]): Check {
  return when('', (_, { minor }) => minor < first, ...checks);
}

export function withGate(gate: FeatureGate, ...checks: readonly Check[]): Check {
  return when('', (_, site) => isOn(gate, site), ...checks);
}

/** The fault names the gate, where the server would accept the value with it on. */
export function withoutGate(gate: FeatureGate, ...checks: readonly Check[]): Check {
  const check = when(`unless the feature gate ${gate} is on`, (_, site) => !isOn(gate, site), ...checks);
  return (site) => Array.from(check(site), (fault) => ({ ...fault, liftedBy: gate }));
}

export function onCreate(...checks: readonly Check[]): Check {
  return when('', (_, { current }) => !current, ...checks);
}

/** Runs checks on each struct that a pattern names, where the same type has other rules elsewhere. */
export function within(pattern: string, ...checks: readonly Check[]): Check {
  const check = all(...checks);
  return (site) =>
    select(site.value, pattern).flatMap(([path, value]) =>
      Array.from(check({ ...site, value: asObject(value), path: [...site.path, ...path] }), (fault) => ({
        ...fault,
        at: [...path, ...fault.at],
        related: fault.related?.map((other) => [...path, ...other]),
      })),
    );
}

function spell(values: readonly (Json | undefined)[]): string {
  return values.map(String).join(' or ');
}
