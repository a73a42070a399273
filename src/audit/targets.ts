// How deployables appear in a report, in every mode.
import { join } from 'node:path';
import { type Deployable, type MovablePin, targetName } from '../gitops/deployable';
import { type Finding, type StandingLimit, gapFrom } from '../model/finding';
import { type Results, type Target, joinResults } from '../model/report';
import { floatingPin } from '../rules/gitops/floating-pin';
import { runRules } from '../rules/run';
import { nameIn } from '../sources/tree';
import { isExactVersion } from '../util/version-range';
import { type Job, instantJob } from './job';

/** One pin as a target. A chart with several dependencies has one for each. */
export interface PinnedDeployable {
  readonly name: string;
  readonly deployable: Deployable;
  readonly pin: MovablePin;
}

export function pinsOf(deployable: Deployable): PinnedDeployable[] {
  const { pins } = deployable.content;
  return pins.map((pin) => ({
    deployable,
    pin,
    name: targetName(deployable) + (pins.length > 1 ? `/${pin.dependency}` : ''),
  }));
}

/** What is known of a target before anything is rendered. */
export function describeDeployable(
  deployable: Deployable,
  name = targetName(deployable),
  movable = deployable.content.pins[0],
): Target {
  const { releaseName, namespace, engine, unreached } = deployable;
  const assumed = [
    ...(unreached ? ['No entry point of the repo leads to it, so it may not be deployed'] : []),
    ...(deployable.assumed ?? []),
  ];
  return {
    name,
    engine: engine.name,
    assumed: assumed.length > 0 ? assumed : undefined,
    pin: movable && { ...movable.pin(), releaseName, namespace },
  };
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

/** Rules name a template by its path in the chart. One of a chart in the repo gets its path in the repo. */
export function locatedInRepo(results: Results, { content: { chart } }: Deployable): Results {
  const located = (finding: Finding): Finding => {
    const { location } = finding;
    if (!chart || !location || location.line || !/^(?:templates|crds)\//.test(location.file)) return finding;
    return { ...finding, location: { file: nameIn(chart.folder.tree, join(chart.folder.path, location.file)) } };
  };
  return { ...results, findings: results.findings.map(located) };
}

export function listed({ name, deployable, pin }: PinnedDeployable): Results {
  const target = describeDeployable(deployable, name, pin);
  return joinResults([{ targets: [target] }, floatingNote(target)]);
}

export function floatingNote({ name, pin }: Target): Partial<Results> {
  return pin ? runRules([floatingPin], pin, name) : {};
}

/**
 * Reports what could not be resolved of a deployable that is not otherwise checked. `limit` says why even a failure
 * of it does not hold the run up, where that is so.
 */
export function gapsJob(deployable: Deployable, { limit, withUnknown }: GapOptions = {}): Job {
  const target = targetName(deployable);
  const { failure, missing = [], unresolved, unread } = deployable.content;
  const gaps = [
    ...(failure ? [gapFrom(failure, target)] : []),
    ...missing,
    ...(unread ? [{ ...unread, limit: 'not-given' as const }] : []),
    ...(withUnknown ? (unresolved?.unknown ?? []) : []),
  ];
  const otherwise = limit ?? (deployable.unreached ? 'not-given' : undefined);
  return instantJob(target, () => ({
    notChecked: gaps.map((gap) => ({ ...gap, target, limit: gap.limit ?? otherwise })),
  }));
}

interface GapOptions {
  readonly limit?: StandingLimit;
  readonly withUnknown?: boolean;
}
