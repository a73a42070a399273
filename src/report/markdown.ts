import type { Finding, NotChecked } from '../model/finding';
import type { Report, Target, Verdict } from '../model/report';
import { counted } from '../model/words';
import { groupBy, uniqueBy } from '../util/collections';
import { formatLocation } from '../util/location';
import { ADDED_WAIVERS_HEADING, describeAddedWaivers, isAddedWaiver } from './added-waivers';
import { changeLines } from './change';
import { fleetColumns, isFleet } from './fleet';
import { codeBlock, codeSpan, plain } from './markdown-text';
import { markup } from './markup';
import type { FormatOptions } from './options';
import { describeDecision, describeTarget, titleOf } from './summary';
import { type TargetSummary, targetSummariesOf } from './target-summaries';
import { capitalized, describeGap, describeWaiver, labelOf, partsOfFix, subjectOf } from './wording';

/** GitHub takes 65,536 characters in a comment and 1 MiB in a job summary. The rest is room for whoever posts it. */
const COMMENT_BYTES = 60_000;
const JOB_SUMMARY_BYTES = 900_000;
/** How many entries each section lists, tried in turn until the report fits. */
const ENTRY_LIMITS = [Infinity, 500, 200, 100, 50, 25, 12, 6, 3, 2, 1];
const LONGEST_BLOCK = 3000;
const OPEN_TABLE_ROWS = 15;

const VERDICT_ICONS: Record<Verdict, string> = { pass: '✅', fail: '❌', incomplete: '⚠️' };
const SEVERITY_ICONS = { error: '🔴', warning: '🟡', info: '🔵' };

interface Section {
  /** A section with a summary is folded under it. */
  readonly summary?: string;
  readonly heading?: string;
  readonly entries: readonly string[];
}

/** For a pull-request comment: the decision first, and the details folded. */
export function formatMarkdown(report: Report, options: FormatOptions = {}): string {
  return formatWithin(COMMENT_BYTES, report, options);
}

export function formatJobSummary(report: Report, options: FormatOptions): string {
  return formatWithin(JOB_SUMMARY_BYTES, report, options);
}

function formatWithin(bytes: number, report: Report, options: FormatOptions): string {
  const { verdict } = report;
  const decision = `### ${VERDICT_ICONS[verdict]} hermes-check: ${verdict.toUpperCase()}\n\n${capitalized(describeDecision(report))}`;
  const sections = sectionsOf(report, options).filter(({ entries }) => entries.length > 0);
  const listing = (limit: number): string =>
    `${[decision, ...sections.map((section) => formatSection(section, limit))].join('\n\n')}\n`;
  return listing(ENTRY_LIMITS.find((limit) => Buffer.byteLength(listing(limit)) <= bytes) ?? 0);
}

function formatSection({ summary, heading, entries }: Section, limit: number): string {
  const left = entries.length - limit;
  const more = left > 0 ? `\n\n_${left} more did not fit; the HTML and JSON reports list everything._` : '';
  const body = [...(heading ? [heading] : []), ...entries.slice(0, limit)].join('\n') + more;
  if (!summary) return body;
  return `${markup`<details><summary>${summary.replace(/\s+/g, ' ')}</summary>`.source}\n\n${body}\n\n</details>`;
}

function sectionsOf(report: Report, options: FormatOptions): Section[] {
  const summaries = targetSummariesOf(report);
  const namesTargets = summaries.length > 1;
  const gaps = (blocking: boolean): string[] =>
    report.notChecked.filter((gap) => Boolean(gap.blocking) === blocking).map((gap) => gapEntry(gap, namesTargets));
  const byRule = groupBy(
    report.findings.filter((finding) => !isAddedWaiver(finding)),
    (finding) => `${labelOf(finding)} ${finding.rule}`,
  );
  const minorGaps = gaps(false);
  return [
    {
      heading: `**${ADDED_WAIVERS_HEADING}**\n`,
      entries: describeAddedWaivers(report).map((line) => `- ${plain(line)}`),
    },
    { heading: '**Not checked, and the answer depends on it**\n', entries: gaps(true) },
    isFleet(summaries) ? fleetSection(summaries) : { entries: report.targets.map(targetEntry) },
    ...[...byRule.values()].map((group) => ruleSection(group, namesTargets, options)),
    { summary: `❔ Not checked (${minorGaps.length})`, entries: minorGaps },
  ];
}

function targetEntry(target: Target): string {
  const assumed = (target.assumed ?? []).map((what) => `<br>Assumed: ${plain(what)}`);
  return `**${plain(describeTarget(target))}**${assumed.join('')}`;
}

function fleetSection(summaries: readonly TargetSummary[]): Section {
  const columns = fleetColumns(summaries);
  const row = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  const cellsOf = (summary: TargetSummary): string[] =>
    columns.map(({ kind, cell }) => {
      const icon = kind === 'verdict' && summary.verdict ? `${VERDICT_ICONS[summary.verdict]} ` : '';
      return icon + plain(cell(summary) ?? '');
    });
  return {
    summary: summaries.length > OPEN_TABLE_ROWS ? counted(summaries.length, 'target') : undefined,
    heading: `${row(columns.map(({ heading }) => heading))}\n${row(columns.map(() => '---'))}`,
    entries: summaries.map((summary) => row(cellsOf(summary))),
  };
}

function ruleSection(group: [Finding, ...Finding[]], namesTargets: boolean, options: FormatOptions): Section {
  const [first] = group;
  const icon = first.waived ? '⚪' : SEVERITY_ICONS[first.severity];
  const withNewFix = new Set(uniqueBy(group, ({ fix }) => fix));
  return {
    summary: `${icon} ${capitalized(labelOf(first))}: ${titleOf(first.rule)} [${first.rule}] (${group.length})`,
    entries: group.map((finding) =>
      findingEntry(withNewFix.has(finding) ? finding : { ...finding, fix: undefined }, namesTargets, options),
    ),
  };
}

function findingEntry(finding: Finding, namesTargets: boolean, { showDiff }: FormatOptions): string {
  const { target, location, message, waived, change, fix } = finding;
  const place = [namesTargets && target, subjectOf(finding), location && formatLocation(location)]
    .flatMap((part) => (part ? [codeSpan(part)] : []))
    .join(' · ');
  const paragraphs = [
    [place, plain(message)].filter(Boolean).join('<br>'),
    ...(showDiff && change ? [block(changeLines(change).join('\n'), 'diff')] : []),
    ...(waived ? [plain(describeWaiver(waived))] : fixParagraphs(fix)),
  ];
  return `- ${paragraphs.join('\n\n').replace(/\n(?=[^\n])/g, '\n  ')}`;
}

function fixParagraphs(fix: string | undefined): string[] {
  if (!fix) return [];
  const { advice, toPaste } = partsOfFix(fix);
  return [`**Fix:** ${plain(advice)}`, ...(toPaste ? [block(toPaste)] : [])];
}

/** Half a command is worse than none. */
function block(text: string, language?: string): string {
  return text.length > LONGEST_BLOCK ? '_Too long to show here; see the HTML report._' : codeBlock(text, language);
}

function gapEntry(gap: NotChecked, namesTargets: boolean): string {
  return `- ${namesTargets && gap.target ? `${codeSpan(gap.target)} ` : ''}${plain(describeGap(gap))}`;
}
