// The search for each release's new values, in the course of an audit.
import { type FixPlan, carriedBy, declining, provenValues } from '../../fix/plan';
import { summaryOf } from '../../fix/summary';
import { planFor } from '../../fix/upgrade';
import type { OpenFile } from '../../fix/user-files';
import type { Deployable } from '../../gitops/deployable';
import type { FixSummary } from '../../model/fix-summary';
import type { ChartSide, CheckRequest } from '../../model/request';
import { CheckError, expectedOnly } from '../../util/errors';
import type { Revise } from '../job';

export interface ReleaseFix {
  readonly deployable: Deployable;
  readonly plan: FixPlan;
}

/** By target. An error says why there was no search. */
export type Fixes = Map<string, ReleaseFix | CheckError>;

/** Has each release whose chart changes checked with the values that a fix would give it, and notes that fix. */
export function searching(open: OpenFile, fixes: Fixes): Revise {
  return async (request, { deployable, deployed }) => {
    const { old, new: side } = request;
    if (!deployed || old?.kind !== 'chart' || side.kind !== 'chart' || !mayChangeChart(deployed, deployable))
      return request;
    const found = await planFor(request, open).catch(expectedOnly);
    if (found instanceof CheckError) {
      fixes.set(request.target, found);
      return request;
    }
    const plan = declining(
      found,
      ({ shares }) => shares.some(({ holder }) => !('file' in holder)),
      'no file of the repo holds it',
    );
    fixes.set(request.target, { deployable, plan });
    return plan.accepted.length === 0 ? request : withEvidence({ ...request, new: withProvenValues(side, plan) }, plan);
  };
}

/** A key that the user has just added, and that the same chart refuses, is theirs to correct. */
function mayChangeChart(deployed: Deployable, deployable: Deployable): boolean {
  const pinsOf = ({ content }: Deployable): string =>
    JSON.stringify(content.pins.map(({ pin }) => [pin().source, pin().chart, pin().version]));
  // `--to` compares a deployable with itself, at other versions.
  return deployed === deployable || deployable.content.chart !== undefined || pinsOf(deployed) !== pinsOf(deployable);
}

export function withProvenValues(side: ChartSide, plan: FixPlan): ChartSide {
  return { ...side, values: [{ kind: 'inline', values: provenValues(plan) }] };
}

function withEvidence(request: CheckRequest, plan: FixPlan): CheckRequest {
  const evidence = { ...request.evidence, carried: carriedBy(plan) };
  return { ...request, evidence };
}

/** For the check of the rewritten files. */
export function toldOf(fixes: Fixes): Revise {
  return (request) => {
    const fix = fixes.get(request.target);
    return Promise.resolve(fix && 'plan' in fix ? withEvidence(request, fix.plan) : request);
  };
}

export function summariesOf(fixes: Fixes): Map<string, FixSummary> {
  return new Map(
    [...fixes].map(([name, fix]) => [
      name,
      'plan' in fix ? summaryOf(fix.plan) : { changed: [], left: [{ why: fix.message }] },
    ]),
  );
}
