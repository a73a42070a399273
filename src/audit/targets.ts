// How units appear in a report, in every mode.
import { type MovablePin, type Unit, targetName } from '../gitops/deployable';
import type { NotChecked } from '../model/finding';
import { type Results, type Target, joinResults } from '../model/report';
import { floatingPin } from '../rules/gitops/floating-pin';
import { runRules } from '../rules/run';
import { isExactVersion } from '../sources/cache';
import { type Job, instantJob } from './job';

/** One pin as a target. A chart with several dependencies has one for each. */
export interface PinnedUnit {
  readonly name: string;
  readonly unit: Unit;
  readonly pin: MovablePin;
}

export function pinsOf(unit: Unit): PinnedUnit[] {
  const { pins } = unit.payload;
  return pins.map((pin) => ({ unit, pin, name: targetName(unit) + (pins.length > 1 ? `/${pin.dependency}` : '') }));
}

/** What is known of a target before anything is rendered. */
export function describeUnit(unit: Unit, name = targetName(unit), movable = unit.payload.pins[0]): Target {
  const { releaseName, namespace, engine, unreached } = unit;
  const assumed = unreached ? ['No entry point of the repo leads to it, so it may not be deployed'] : undefined;
  return { name, engine: engine.name, assumed, pin: movable && { ...movable.pin(), releaseName, namespace } };
}

/** Results with one target: what the pipeline says of it, and what the repo does. */
export function withTarget(known: Target, results: Partial<Results>): Results {
  const [found] = results.targets ?? [];
  const assumed = [...(known.assumed ?? []), ...(found?.assumed ?? [])];
  // An umbrella chart's own version says nothing, and a range is best shown as what it came to.
  const resolved = (written?: string, rendered?: string): string | undefined =>
    written && isExactVersion(written) ? written : (rendered ?? written);
  const versions = { from: resolved(known.from, found?.from), to: resolved(known.to, found?.to) };
  return joinResults([
    { ...results, targets: [{ ...found, ...known, ...versions, assumed: assumed.length > 0 ? assumed : undefined }] },
  ]);
}

export function listed({ name, unit, pin }: PinnedUnit): Results {
  const target = describeUnit(unit, name, pin);
  return joinResults([{ targets: [target] }, floatingNote(target)]);
}

export function floatingNote({ name, pin }: Target): Partial<Results> {
  return pin ? runRules([floatingPin], pin, name) : {};
}

/** Reports what could not be resolved of a unit that is not otherwise checked. */
export function gapsJob(unit: Unit, withUnknown = false): Job {
  const target = targetName(unit);
  const { failure, missing = [], doubts } = unit.payload;
  const gaps: NotChecked[] = [
    ...(failure ? [{ what: target, why: failure }] : []),
    ...missing,
    ...(withUnknown ? (doubts?.unknown ?? []) : []),
  ];
  return instantJob(target, () => ({ notChecked: gaps.map(({ what, why }) => ({ what, why, target })) }));
}
