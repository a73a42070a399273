// When a render proves a step: the user's values stand where they stood, and nothing else of theirs has moved.
import { sourcesOf } from '../../model/values-edit';
import { startsWithPath } from '../../util/path';
import { type Comparison, type Progress, familyOf, isNamesake, progressBetween } from './comparison';
import { type Effect, unmet, unmetShare } from './effects';
import { type Fact, isBoilerplate, prints } from './facts';
import type { Step } from './plan';

export interface Proof {
  /** The values that work again. */
  readonly carried: readonly Effect[];
  readonly gained: readonly Fact[];
  /** Of two proven steps for the same values, the one with more is taken. */
  readonly merit: number;
}

/** A step may bring a Service or a Role along, as the new chart sees fit. These would be a surprise. */
const WEIGHTY = new Set(['workload', 'Ingress', 'PersistentVolumeClaim', 'CronJob', 'HTTPRoute']);
/** What a switch turns on differs between two versions of a chart, so this share of it is enough. */
const ENOUGH = 0.4;

export function effectsIn(step: Step, effects: readonly Effect[]): Effect[] {
  const sources = step.flatMap(sourcesOf);
  return effects.filter(({ path }) => sources.some((source) => startsWithPath(path, source)));
}

/** Whether enough of what was wrong with an effect in one output is right in the other. */
export function isMended(effect: Effect, worse: Comparison, better: Comparison): boolean {
  const [before, after] = [unmet(effect, worse).length, unmet(effect, better).length];
  const isBack = ({ object }: Fact): boolean => {
    const partner = better.pairs.get(object);
    return (
      !worse.pairs.has(object) &&
      partner !== undefined &&
      familyOf(object) !== 'workload' &&
      isNamesake(object, partner)
    );
  };
  return before > after && (effect.kind === 'prints' || before - after >= ENOUGH * before || effect.facts.some(isBack));
}

/** Undefined when the step does harm. It is proven only if it also carries something, or gains a fact that it is for. */
export function judgeStep(
  step: Step,
  effects: readonly Effect[],
  before: Comparison,
  after: Comparison,
): Proof | undefined {
  const progress = progressBetween(before, after);
  if (disturbs(effects, before, after, progress)) return undefined;
  const moved = effectsIn(step, effects);
  const carried = moved.filter((effect) => isMended(effect, before, after));
  if (spills(moved, after, progress) || bringsTooMuch(step, after, progress)) return undefined;

  if (turnsOnAnother(effects, carried, before, after, progress)) return undefined;

  const removals = carried.filter(({ kind }) => kind === 'removes');
  const cleared = removals.reduce((sum, effect) => sum + unmet(effect, before).length - unmet(effect, after).length, 0);
  const sets = step.filter(({ op }) => op === 'set').length;
  const merit =
    progress.gained.length +
    cleared +
    2 * carried.length +
    (Math.min(progress.replaced, 4) - progress.extra.length) / 4 -
    sets / 2;
  return { carried, gained: progress.gained, merit };
}

export function disturbs(
  effects: readonly Effect[],
  before: Comparison,
  after: Comparison,
  progress = progressBetween(before, after),
): boolean {
  // An object that was paired by likeness alone may have found a better partner.
  const isOnlyRepaired = (fact: Fact): boolean => {
    const partner = before.pairs.get(fact.object);
    return partner !== undefined && !isNamesake(partner, fact.object) && after.output.includes(partner);
  };
  const weightyIn = ({ added }: Comparison): number => added.filter((object) => WEIGHTY.has(familyOf(object))).length;
  // In an object that has only now come back, a value that removes something has yet to be carried.
  const wasMissing = ({ object }: Fact): boolean =>
    before.wanted.some((own) => isNamesake(own, object) && !before.pairs.has(own));
  const comesBack = (effect: Effect): boolean =>
    effect.kind === 'removes' &&
    !effect.facts.some(wasMissing) &&
    unmet(effect, after).length - unmet(effect, before).length > effect.facts.length / 2;
  return !progress.lost.every(isOnlyRepaired) || weightyIn(after) > weightyIn(before) || effects.some(comesBack);
}

/**
 * The values show in a new container or workload, but it is not the one that the user had switched on, as the rest of
 * it tells. Any sidecar can be given their image.
 */
function turnsOnAnother(
  effects: readonly Effect[],
  carried: readonly Effect[],
  before: Comparison,
  after: Comparison,
  { gained }: Progress,
): boolean {
  if (containerCount(after) <= containerCount(before)) return false;
  const shown = new Set(
    carried.flatMap(({ kind, facts }) => (kind === 'prints' ? facts.filter((fact) => gained.includes(fact)) : [])),
  );
  const switches = effects.filter(({ kind, reach }) => kind === 'adds' && reach.some((fact) => shown.has(fact)));
  return switches.some((effect) => unmetShare(effect, before) > 0.5 && !isMended(effect, before, after));
}

function containerCount({ output }: Comparison): number {
  const isImage = ({ steps }: Fact): boolean => steps.at(-1) === 'image';
  return output.reduce(
    (sum, object) => sum + (familyOf(object) === 'workload' ? object.facts.filter(isImage).length : 0),
    0,
  );
}

/** A switch that the user never set must bring back more than it adds to their objects, and nothing of the host. */
function bringsTooMuch(step: Step, after: Comparison, { gained, extra }: Progress): boolean {
  const unasked = extra.filter((fact) => !isBoilerplate(fact) && !after.added.includes(fact.object));
  const isOfHost = ({ steps, value }: Fact): boolean =>
    steps.includes('hostPath') ||
    (value === true && /^(?:privileged|host(?:Network|PID|IPC))$/.test(steps.at(-1) ?? ''));
  return step.some(({ op }) => op === 'set') && (unasked.length > gained.length || extra.some(isOfHost));
}

/** A value shows in an object of the old release that it had nothing to do with, as it would from a `global` key. */
function spills(moved: readonly Effect[], after: Comparison, { extra }: Progress): boolean {
  const shaped = new Set(moved.flatMap(({ reach }) => reach.map(({ object }) => after.pairs.get(object))));
  const printed = moved.filter(({ kind, facts }) => kind === 'prints' && facts.length > 0);
  return extra.some(
    (fact) =>
      !shaped.has(fact.object) &&
      !after.added.includes(fact.object) &&
      printed.some(({ value }) => prints(fact, value)),
  );
}
