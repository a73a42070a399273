import { EFFECTS, type Finding, type JudgedGap, type NotChecked, SEVERITIES, type Severity } from '../model/finding';
import { redact } from '../model/redact';
import { REPORT_VERSION, type Report, type Results, type Verdict } from '../model/report';
import type { Waiver } from '../model/waiver';
import { runRules } from '../rules/run';
import { waiverAdded, waiverRules } from '../rules/waivers';
import { compareText, uniqueBy } from '../util/collections';
import { formatLocation } from '../util/location';
import { type Baseline, applyBaseline } from './baseline';
import { type IgnoredChange, withIgnoredFolded } from './ignored-changes';
import { applyWaivers } from './waivers';

export const FAIL_ON = ['error', 'warning', 'never'] as const;
export type FailOn = (typeof FAIL_ON)[number];

/** How a team wants findings weighed. */
export interface Judgement {
  readonly failOn?: FailOn;
  /** By rule id or by effect. */
  readonly severity?: Readonly<Record<string, Severity>>;
  readonly waivers?: readonly Waiver[];
  readonly baseline?: Baseline;
  readonly ignoredChanges?: readonly IgnoredChange[];
  readonly today: string;
  /** Under `audit --base`, where the settings above are the base's. */
  readonly change?: ChangeTerms;
}

/** How far a change has a say in its own check. */
interface ChangeTerms extends Pick<Judgement, 'severity'> {
  /** Whether the waivers that it adds count. */
  readonly mayWaive: boolean;
  /** The settings that it edits. */
  readonly postponed: readonly string[];
}

/** What a command hands over to be judged. */
export interface Outcome extends Results, Pick<Report, 'audit' | 'shard' | 'requiredBump'> {
  /** Only some of the repo's targets were checked, so a waiver that matches nothing may still be needed. */
  partial?: boolean;
  /** A reason for which every finding is waived. */
  waivesAll?: string;
}

export const EXIT_CODES: Record<Verdict, number> = { pass: 0, fail: 1, incomplete: 2 };

/** Judges an outcome. All that a command prints is made from the report, so this is where secrets are hidden. */
export function buildReport(command: string, outcome: Outcome, judgement: Judgement): Report {
  const { targets, audit, shard, requiredBump } = outcome;
  const waivers = [...(judgement.waivers ?? []), ...(outcome.waivers ?? [])].map((waiver) =>
    onTerms(waiver, judgement),
  );
  const {
    findings: marked,
    use,
    matched,
  } = applyWaivers(outcome.findings, waivers, targets, judgement.today, outcome.waivesAll);
  const aboutWaivers = runRules(
    waiverRules,
    { ...use, unused: outcome.partial ? [] : use.unused, postponed: judgement.change?.postponed },
    'waivers',
  );

  const usedWaivers = (judgement.waivers ?? []).flatMap((waiver) =>
    matched.has(waiver) && waiver.location ? formatLocation(waiver.location) : [],
  );

  const unapplied = new Set(targets.filter((target) => target.unapplied).map(({ name }) => name));
  const weighed = [...marked, ...inPlaceOrder(aboutWaivers.findings)].map((finding) =>
    atMostWarning(withSeverity(finding, judgement), unapplied),
  );
  const { baseline } = judgement;
  const { secrets } = outcome;
  const findings = (baseline ? applyBaseline(redact({ findings: weighed, secrets }).findings, baseline) : weighed).sort(
    worstFirst,
  );
  const notChecked = uniqueBy(outcome.notChecked, (entry) => JSON.stringify(entry)).map((gap) =>
    judgeGap(gap, findings),
  );
  const verdict = verdictOf({ findings, notChecked }, judgement.failOn);
  const report: Report = {
    schemaVersion: REPORT_VERSION,
    verdict,
    command,
    failOn: judgement.failOn ?? 'error',
    audit,
    shard: shard && { ...shard, usedWaivers },
    requiredBump,
    targets: targets.map((target) => withIgnoredFolded(target, judgement.ignoredChanges ?? [])),
    findings,
    notChecked,
  };
  return redact({ ...report, secrets });
}

/** A gap blocks unless a standing limit accounts for it. */
function judgeGap(gap: NotChecked, findings: readonly Finding[]): JudgedGap {
  const isRefusal = ({ effect, target, waived }: Finding): boolean =>
    effect === 'rejected' && target === gap.target && !waived;
  const stands = gap.limit === 'rejected' ? findings.some(isRefusal) : gap.limit !== undefined;
  return { ...gap, limit: stands ? gap.limit : undefined, blocking: stands ? undefined : true };
}

export function verdictOf(
  { findings, notChecked }: Pick<Report, 'findings' | 'notChecked'>,
  failOn: FailOn = 'error',
): Verdict {
  if (findings.some((finding) => fails(finding, failOn))) return 'fail';
  return notChecked.some((entry) => entry.blocking) ? 'incomplete' : 'pass';
}

export function fails({ severity, waived }: Finding, failOn: FailOn): boolean {
  return !waived && failOn !== 'never' && SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(failOn);
}

/** Findings about waivers, once each and in an order that does not depend on which shard found them. */
export function inPlaceOrder(findings: readonly Finding[]): Finding[] {
  const placeOf = ({ location, path, rule }: Finding): string =>
    [location?.file, String(location?.line).padStart(9), path, rule].join(' ');
  return uniqueBy(findings, placeOf).sort((a, b) => compareText(placeOf(a), placeOf(b)));
}

function onTerms(waiver: Waiver, { change }: Judgement): Waiver {
  const isRefused = waiver.added && change?.mayWaive === false && !waiver.ignored;
  return isRefused ? { ...waiver, ignored: 'the change adds it, and --config is given' } : waiver;
}

/** A change may raise a severity, and not lower one. */
function withSeverity(finding: Finding, judgement: Judgement): Finding {
  const given = [judgement, judgement.change ?? judgement].map(
    ({ severity = {} }) => severity[finding.rule] ?? severity[finding.effect] ?? finding.severity,
  );
  return { ...finding, severity: SEVERITIES.find((severity) => given.includes(severity)) ?? finding.severity };
}

/** Merging a file that nothing applies breaks nothing yet. */
function atMostWarning(finding: Finding, unapplied: ReadonlySet<string>): Finding {
  return finding.severity === 'error' && unapplied.has(finding.target) ? { ...finding, severity: 'warning' } : finding;
}

/** New waivers head the list. Within one rule and target, findings keep the order in which the rule gave them. */
export function worstFirst(a: Finding, b: Finding): number {
  return (
    Number(b.rule === waiverAdded.id) - Number(a.rule === waiverAdded.id) ||
    Number(a.waived !== undefined) - Number(b.waived !== undefined) ||
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    EFFECTS.indexOf(a.effect) - EFFECTS.indexOf(b.effect) ||
    compareText(a.rule, b.rule) ||
    compareText(a.target, b.target)
  );
}
