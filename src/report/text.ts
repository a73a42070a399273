import type { Report, Target, Verdict } from '../model/report';
import { listOf } from '../model/words';
import { groupBy } from '../util/collections';
import { ADDED_WAIVERS_HEADING, describeAddedWaivers } from './added-waivers';
import { fixSections } from './fixes';
import { MEANT_DELETIONS_HEADING, waiversForDeletions } from './meant-deletions';
import type { FormatOptions } from './options';
import { type Paint, type Style, painter } from './paint';
import { describeAssumptions, describeDecision, describeTarget } from './summary';
import { changeBlocks } from './text-changes';
import { findingBlocks } from './text-findings';
import { noteLines } from './text-notes';
import { pinTable } from './text-pins';

const VERDICT_STYLES: Record<Verdict, Style> = { pass: 'green', fail: 'red', incomplete: 'yellow' };

/** Worst first, grouped by rule, and one closing line with the decision. */
export function formatText(report: Report, options: FormatOptions = {}): string {
  const paint = painter(options.color);
  const { targets, verdict } = report;
  const added = describeAddedWaivers(report).map((line) => paint('yellow', `  ${line}`));
  const blocks = [
    added.length > 0 ? [paint('bold', ADDED_WAIVERS_HEADING), ...added] : [],
    targets.some((target) => target.pin ?? target.action)
      ? [...pinTable(targets, paint), ...describeAssumptions(report).map((line) => paint('dim', line))]
      : targets.flatMap((target) => targetLines(target, paint)),
    ...fixSections(report).map(({ heading, lines }) => [
      paint('bold', heading),
      ...lines.map((line) => paint('plain', `  ${line}`)),
    ]),
    ...targets.flatMap((target) => changeBlocks(target, options, paint)),
    ...findingBlocks(report, options, paint),
    deletionLines(report, paint),
    ...targets.map((target) => noteLines(target, options, paint)),
    notCheckedLines(report, paint),
    [`${paint(VERDICT_STYLES[verdict], verdict.toUpperCase())}: ${paint('plain', describeDecision(report))}`],
  ];
  return `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

function targetLines(target: Target, paint: Paint): string[] {
  const counts = Object.entries(target.objects ?? {}).flatMap(([state, count]) =>
    count > 0 ? [`${count} ${state}`] : [],
  );
  const details = [
    ...(counts.length > 0 ? [`Objects: ${counts.join(', ')}`] : []),
    ...(target.assumed ?? []).map((what) => `Assumed: ${what}`),
  ];
  return [paint('bold', describeTarget(target)), ...details.map((line) => paint('dim', line))];
}

function deletionLines(report: Report, paint: Paint): string[] {
  const waivers = waiversForDeletions(report);
  const lines = waivers.split('\n').map((line) => paint('plain', `  ${line}`));
  return waivers ? [paint('bold', MEANT_DELETIONS_HEADING), ...lines] : [];
}

function notCheckedLines({ notChecked, targets }: Report, paint: Paint): string[] {
  if (notChecked.length === 0) return [];
  const lines = [...groupBy(notChecked, ({ what, why }) => `${what}: ${why}`)].map(([text, entries]) => {
    const names =
      targets.length > 1
        ? listOf(
            entries.flatMap(({ target, what }) => (target === what ? [] : (target ?? []))),
            3,
          )
        : '';
    return paint(entries.some((entry) => entry.blocking) ? 'yellow' : 'plain', `  ${names && `[${names}] `}${text}`);
  });
  return [paint('bold', 'Not checked'), ...lines];
}
