import type { Finding, NotChecked } from '../model/finding';
import type { Report, Target, Verdict } from '../model/report';
import { counted, listOf } from '../model/words';
import { groupBy, unique, uniqueBy } from '../util/collections';
import { formatLocation } from '../util/location';
import { fails } from '../verdict/verdict';
import { ADDED_WAIVERS_HEADING, describeAddedWaivers, isAddedWaiver } from './added-waivers';
import { changeLines } from './change';
import { fixSections } from './fixes';
import { fleetColumns, isFleet } from './fleet';
import { changeSections, noteSections } from './markdown-changes';
import { type Section, formatSection, tableHead, tableRow } from './markdown-section';
import { codeBlock, codeSpan, plain } from './markdown-text';
import { MEANT_DELETIONS_HEADING, waiversForDeletions } from './meant-deletions';
import type { FormatOptions } from './options';
import { describeAssumptions, describeAudit, describeDecision, describeTarget, titleOf } from './summary';
import { type TargetSummary, targetSummariesOf } from './target-summaries';
import { capitalized, describeWaiver, labelOf, partsOfFix, subjectOf } from './wording';

/** GitHub takes 65,536 characters in a comment and 1 MiB in a job summary. The rest is room for whoever posts it. */
const COMMENT_BYTES = 60_000;
const JOB_SUMMARY_BYTES = 900_000;
/** How many entries each section lists, tried in turn until the report fits. */
const ENTRY_LIMITS = [Infinity, 500, 200, 100, 50, 25, 12, 6, 3, 2, 1];
const LONGEST_BLOCK = 3000;
const MOST_NAMED = 5;
const OPEN_TABLE_ROWS = 15;
/** Up to this many errors start unfolded. */
const OPEN_ERRORS = 5;
/** For the lines that say that the changes and the notes did not fit. */
const ROOM_FOR_CUTS = 200;

const VERDICT_ICONS: Record<Verdict, string> = { pass: '✅', fail: '❌', incomplete: '⚠️' };
const SEVERITY_ICONS = { error: '🔴', warning: '🟡', info: '🔵' };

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
  const essential = sectionsOf(report, options);
  const changes = options.showDiff ? report.targets.flatMap(changeSections) : [];
  const notes = report.targets.flatMap(noteSections);
  const room = changes.length + notes.length > 0 ? bytes - ROOM_FOR_CUTS : bytes;
  const findings = fitted(decision, essential, room) ?? listing(decision, essential, 0);
  // A long changelog must not crowd out the changes, so the notes get what is left.
  const withChanges = appended(findings, changes, 'The changes', room);
  return `${appended(withChanges, notes, "The charts' notes", room)}\n`;
}

/** The sections after `start`, or a line that says that they did not fit. */
function appended(start: string, sections: readonly Section[], what: string, bytes: number): string {
  if (sections.length === 0) return start;
  return fitted(start, sections, bytes) ?? `${start}\n\n_${what} did not fit; the HTML and JSON reports have them._`;
}

/** The sections after `start`, all shortened alike until they fit. */
function fitted(start: string, sections: readonly Section[], bytes: number): string | undefined {
  const limit = ENTRY_LIMITS.find((each) => Buffer.byteLength(listing(start, sections, each)) < bytes);
  return limit === undefined ? undefined : listing(start, sections, limit);
}

function listing(start: string, sections: readonly Section[], limit: number): string {
  const filled = sections.filter(({ entries }) => entries.length > 0);
  return [start, ...filled.map((section) => formatSection(section, limit))].join('\n\n');
}

function sectionsOf(report: Report, options: FormatOptions): Section[] {
  const summaries = targetSummariesOf(report);
  const namesTargets = summaries.length > 1;
  const gaps = (blocking: boolean): string[] =>
    gapEntries(
      report.notChecked.filter((gap) => Boolean(gap.blocking) === blocking),
      namesTargets,
    );
  const waivers = waiversForDeletions(report);
  const byRule = groupBy(
    report.findings.filter((finding) => !isAddedWaiver(finding)),
    (finding) => `${labelOf(finding)} ${finding.rule}`,
  );
  const minorGaps = gaps(false);
  const assumptions = isFleet(summaries) ? describeAssumptions(report).map((line) => `- ${plain(line)}`) : [];
  const failing = report.findings.filter((finding) =>
    fails(finding, report.failOn === 'warning' ? 'warning' : 'error'),
  );
  const unfolded = new Set(failing.slice(0, OPEN_ERRORS));
  return [
    { entries: report.audit ? [`<sub>${plain(capitalized(describeAudit(report.audit)))}</sub>`] : [] },
    {
      heading: `**${ADDED_WAIVERS_HEADING}**\n`,
      entries: describeAddedWaivers(report).map((line) => `- ${plain(line)}`),
    },
    { heading: '**Not checked, and the answer depends on it**\n', entries: gaps(true) },
    isFleet(summaries) ? fleetSection(summaries) : { entries: report.targets.map(targetEntry) },
    ...[...byRule.values()].map((group) => ({
      ...ruleSection(group, namesTargets, options),
      isOpen: group.every((finding) => unfolded.has(finding)),
    })),
    ...fixSections(report).map(({ heading, lines }) => ({
      summary: `🔧 ${heading} (${lines.length})`,
      entries: lines.map((line) => `- ${codeSpan(line)}`),
    })),
    { heading: `**${plain(MEANT_DELETIONS_HEADING)}**\n`, entries: waivers ? [block(waivers, 'yaml')] : [] },
    { summary: `❔ Not checked (${minorGaps.length})`, entries: minorGaps },
    { summary: `💭 Assumptions (${assumptions.length})`, entries: assumptions },
  ];
}

function targetEntry(target: Target): string {
  const assumed = (target.assumed ?? []).map((what) => `<br>Assumed: ${plain(what)}`);
  return `**${plain(describeTarget(target))}**${assumed.join('')}`;
}

function fleetSection(summaries: readonly TargetSummary[]): Section {
  const columns = fleetColumns(summaries);
  const cellsOf = (summary: TargetSummary): string[] =>
    columns.map(({ kind, cell }) => {
      const icon = kind === 'verdict' && summary.verdict ? `${VERDICT_ICONS[summary.verdict]} ` : '';
      return icon + plain(cell(summary) ?? '');
    });
  return {
    summary: summaries.length > OPEN_TABLE_ROWS ? counted(summaries.length, 'target') : undefined,
    heading: tableHead(columns.map(({ heading }) => heading)),
    entries: summaries.map((summary) => tableRow(cellsOf(summary))),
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

/** One entry for each reason, however many targets and things it holds for. */
function gapEntries(gaps: readonly NotChecked[], namesTargets: boolean): string[] {
  return [...groupBy(gaps, ({ why }) => why)].map(([why, same]) => {
    const names = namesTargets ? unique(same.flatMap(({ target }) => target ?? [])).map(codeSpan) : [];
    const things = unique(same.filter(({ what, target }) => !namesTargets || what !== target).map(({ what }) => what));
    const subject = [listOf(names, MOST_NAMED), plain(listOf(things, MOST_NAMED))].filter(Boolean).join(' ');
    return `- ${subject}: ${plain(why)}`;
  });
}
