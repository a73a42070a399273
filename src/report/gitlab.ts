import type { Severity } from '../model/finding';
import type { Report } from '../model/report';
import type { FormatOptions } from './options';
import { type Remark, remarksOf, requiredPlace, withFix } from './remarks';

const SEVERITIES: Record<Severity, string> = { error: 'critical', warning: 'minor', info: 'info' };

/** GitLab's code quality report. */
export function formatGitlab(report: Report, options: FormatOptions = {}): string {
  return `${JSON.stringify(remarksOf(report, options).map(toIssue), null, 2)}\n`;
}

function toIssue(remark: Remark): object {
  const { file, line } = requiredPlace(remark);
  return {
    description: withFix(remark),
    check_name: remark.rule,
    fingerprint: remark.fingerprint,
    severity: SEVERITIES[remark.severity],
    location: { path: file, lines: { begin: line } },
  };
}
