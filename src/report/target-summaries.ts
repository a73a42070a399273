import type { Finding, NotChecked } from '../model/finding';
import type { Report, Target, Verdict } from '../model/report';
import { groupBy } from '../util/collections';
import { verdictOf } from '../verdict/verdict';

/** One target's share of a report. */
export interface TargetSummary {
  readonly target: Target;
  readonly findings: Finding[];
  readonly notChecked: NotChecked[];
  /** Absent where nothing stands against a target but nothing was compared either, as under `audit --list`. */
  readonly verdict?: Verdict;
}

const WORST_FIRST = ['fail', 'incomplete', 'pass', undefined];

export function targetSummariesOf(report: Report): TargetSummary[] {
  const findings = groupBy(report.findings, ({ target }) => target);
  const gaps = groupBy(report.notChecked, ({ target }) => target);
  const summaries = report.targets.map((target): TargetSummary => {
    const share = { findings: findings.get(target.name) ?? [], notChecked: gaps.get(target.name) ?? [] };
    const own = verdictOf(share, report.failOn);
    const verdict = own === 'pass' ? (target.plan?.verdict ?? own) : own;
    const wasCompared = target.plan ?? target.objects ?? target.from ?? target.action;
    return { target, ...share, verdict: verdict === 'pass' && !wasCompared ? undefined : verdict };
  });
  return summaries.sort((a, b) => WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict));
}
