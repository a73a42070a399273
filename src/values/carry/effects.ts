// What each of the user's values did to the old chart's output, and how much of that a new output keeps.
import type { Setting } from '../../model/values-evidence';
import { type Json, isObject } from '../../util/json';
import type { FieldPath } from '../../util/path';
import { changedProbe } from '../probes';
import { isBlank, nameOf } from '../settings';
import { type Comparison, compare, extraIn, familyOf, has, lostIn } from './comparison';
import { type Fact, type Output, isBoilerplate, prints } from './facts';

/** One scalar of the user's, or one empty list or map. */
export interface Effect extends Setting {
  /** How the facts show that it works: they print it, it switches them on, or it keeps them out of the output. */
  readonly kind: 'prints' | 'adds' | 'removes';
  /** Empty for a value that did nothing. */
  readonly facts: readonly Fact[];
  /** All that depended on it. */
  readonly reach: readonly Fact[];
}

/** Each scalar and each empty list or map. */
export function leavesOf(value: Json, path: FieldPath = []): Setting[] {
  if (typeof value !== 'object' || value === null || isBlank(value)) return [{ path, value }];
  return isObject(value)
    ? Object.entries(value).flatMap(([key, child = null]) => leavesOf(child, [...path, key]))
    : value.flatMap((item, index) => leavesOf(item, [...path, index]));
}

/** Another value that shows what this one does. Undefined leaves the key out. */
export function variedValue(setting: Setting): Json | undefined {
  const { value } = setting;
  if (isBlank(value)) return undefined;
  if (Array.isArray(value)) return [];
  return typeof value === 'string' && value.includes('\n') ? '' : changedProbe(setting, 0).value;
}

/** From the old chart's output with the setting as it is, and with it varied. */
export function effectsOf(setting: Setting, output: Output, varied: Output): Effect[] {
  const comparison = compare(output, varied);
  const reach = lostIn(comparison);
  const leaves = leavesOf(setting.value, setting.path);
  if (Array.isArray(setting.value) && !isBlank(setting.value)) {
    const effects = leaves.map((leaf): Effect => {
      const isItsField = (fact: Fact): boolean =>
        typeof leaf.value !== 'boolean' || fact.steps.at(-1) === nameOf(leaf.path);
      return {
        ...leaf,
        kind: 'prints',
        facts: reach.filter((fact) => prints(fact, leaf.value) && isItsField(fact)),
        reach,
      };
    });
    const isPrinted = effects.some(({ facts }) => facts.length > 0);
    return isPrinted ? effects : leaves.map((leaf) => ({ ...leaf, kind: 'adds', facts: reach, reach }));
  }

  const isSwitch = isSwitchValue(setting.value);
  const printed = reach.filter((fact) => prints(fact, setting.value));
  if (printed.length > 0 && !isSwitch) return [{ ...setting, kind: 'prints', facts: printed, reach }];
  const removed = isSwitch || isBlank(setting.value) ? extraIn(comparison) : [];
  if (removed.length > 3 * reach.length) return [{ ...setting, kind: 'removes', facts: removed, reach }];
  const telling = reach.filter((fact) => !isBoilerplate(fact));
  return [{ ...setting, kind: 'adds', facts: telling.length > 0 ? telling : reach, reach }];
}

export function isSwitchValue(value: Json): boolean {
  return typeof value === 'boolean' || value === 'true' || value === 'false';
}

/** The facts of an effect that an output has wrong. */
export function unmet({ kind, facts }: Effect, comparison: Comparison): Fact[] {
  return facts.filter((fact) => (kind === 'removes' ? isPresent(fact, comparison) : !comparison.holds(fact)));
}

/** The fact is from a render that the user's value prevented. */
function isPresent(fact: Fact, { wanted, pairs, added }: Comparison): boolean {
  const { object } = fact;
  const own = wanted.find(({ kind, name }) => kind === object.kind && name === object.name);
  const places = own ? [pairs.get(own)] : added.filter((other) => familyOf(other) === familyOf(object));
  return places.some((place) => place !== undefined && has(place, fact));
}

export function unmetShare(effect: Effect, comparison: Comparison): number {
  return unmet(effect, comparison).length / (effect.facts.length || 1);
}

/** Leaves to a switch only the facts that no value below it accounts for, so that those cannot prove it. */
export function withOwnFacts(effect: Effect, all: readonly Effect[]): Effect {
  if (effect.kind !== 'adds') return effect;
  const inner = all.filter(
    (other) => other.kind === 'prints' || (other.kind === 'adds' && other.reach.length < effect.reach.length),
  );
  const theirs = new Set(inner.flatMap(({ facts }) => facts));
  const facts = effect.facts.filter((fact) => !theirs.has(fact));
  return facts.length > 0 ? { ...effect, facts } : effect;
}
