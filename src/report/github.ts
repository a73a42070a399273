import type { Severity } from '../model/finding';
import type { Report } from '../model/report';
import { groupBy } from '../util/collections';
import type { FormatOptions } from './options';
import { printable } from './paint';
import { type Remark, remarksOf, withFix } from './remarks';
import { describeDecision } from './summary';

const COMMANDS: Record<Severity, string> = { error: 'error', warning: 'warning', info: 'notice' };

/** Workflow commands, which GitHub Actions turns into annotations, and the decision for the log. */
export function formatGithub(report: Report, options: FormatOptions = {}): string {
  const decision = `${report.verdict.toUpperCase()}: ${describeDecision(report)}`;
  return `${[...joinedByFix(remarksOf(report, options)).map(toCommand), decision].join('\n')}\n`;
}

/** GitHub shows few annotations, so those that one action settles, and that point at no line, become one. */
function joinedByFix(remarks: readonly Remark[]): Remark[] {
  const actionOf = (remark: Remark): unknown => {
    const { rule, severity, target, fix, finding } = remark;
    return finding && !finding.location?.line ? [rule, severity, target, fix].join('\n') : remark;
  };
  return [...groupBy(remarks, actionOf).values()].map((same) => ({
    ...same[0],
    message: same.map(({ message }) => message).join('\n'),
  }));
}

function toCommand(remark: Remark): string {
  const { severity, place, title, rule } = remark;
  const properties = Object.entries({ file: place?.file, line: place?.line, title: `${title} [${rule}]` })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${encoded(String(value), /[%\n:,]/g)}`);
  return `::${COMMANDS[severity]} ${properties.join(',')}::${encoded(withFix(remark), /[%\n]/g)}`;
}

function encoded(text: string, reserved: RegExp): string {
  return printable(text).replace(reserved, encodeURIComponent);
}
