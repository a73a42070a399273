import { EFFECTS, type Finding, type NotChecked } from '../model/finding';
import type { Report } from '../model/report';
import { allRules } from '../rules';
import { CheckError } from '../util/errors';
import { didYouMean } from '../util/suggest';
import { type Judgement, type Outcome, buildReport, fails, worstFirst } from '../verdict/verdict';

/** What blocks whatever an app's owners say. */
export interface Floor {
  /** Severities, effects and rule ids. */
  readonly names: readonly string[];
  /** The operator's own severities and waivers. */
  readonly judgement: Judgement;
}

export interface Policy {
  readonly judgement: Judgement;
  readonly warnOnly?: boolean;
  readonly floor?: Floor;
}

export interface Decision {
  readonly report: Report;
  /** The findings that count against the change, those of the floor first. */
  readonly failures: readonly Finding[];
  /** Those of them that only the operator can waive. */
  readonly floored: readonly Finding[];
  readonly gaps: readonly NotChecked[];
  /** The floor blocks, whatever warn-only says. */
  readonly binding: boolean;
  readonly blocked: boolean;
}

export function parseFloor(text: string): string[] {
  const names = text.split(/[\s,]+/).filter(Boolean);
  const known = ['error', 'warning', ...EFFECTS, ...allRules.map(({ id }) => id)];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return names;
  throw new CheckError(`the floor takes severities, effects and rules, not "${unknown}"${didYouMean(unknown, known)}`);
}

export function decide(command: string, outcome: Outcome, { judgement, warnOnly, floor }: Policy): Decision {
  const judged = buildReport(command, outcome, judgement);
  const floored = floor ? flooredFindings(command, outcome, floor) : [];
  const held = new Set(floored.map(({ fingerprint }) => fingerprint));
  const others = judged.findings.filter(({ fingerprint }) => !held.has(fingerprint));

  const failures = [...floored, ...others.filter((finding) => fails(finding, judgement.failOn ?? 'error'))];
  const gaps = judged.notChecked.filter(({ blocking }) => blocking);
  const verdict = failures.length > 0 ? 'fail' : judged.verdict;
  // Whoever can make the check fail could otherwise hide a finding of the floor behind warn-only.
  const binding = floored.length > 0 || (floor !== undefined && gaps.length > 0);
  return {
    report: { ...judged, verdict, findings: [...floored, ...others].sort(worstFirst) },
    failures,
    floored,
    gaps,
    binding,
    blocked: binding || (verdict !== 'pass' && !warnOnly),
  };
}

/** Judged afresh, without the waivers that annotations bring. */
function flooredFindings(command: string, outcome: Outcome, { names, judgement }: Floor): Finding[] {
  const isNamed = (finding: Finding, name: string): boolean =>
    name === 'error' || name === 'warning' ? fails(finding, name) : name === finding.effect || name === finding.rule;
  const { findings } = buildReport(command, { ...outcome, waivers: [] }, judgement);
  return findings.filter((finding) => !finding.waived && names.some((name) => isNamed(finding, name)));
}
