import type { Finding, Severity } from '../model/finding';
import type { Report } from '../model/report';
import { describeResource } from '../model/resource';
import { counted } from '../model/words';
import { groupBy, unique } from '../util/collections';
import { formatLocation } from '../util/location';
import { isAddedWaiver } from './added-waivers';
import { changeLines } from './change';
import type { FormatOptions } from './options';
import type { Paint, Style } from './paint';
import { titleOf } from './summary';
import { paintDiffLine } from './text-changes';
import { abridged } from './text-layout';

type Group = [Finding, ...Finding[]];

const SEVERITY_STYLES: Record<Severity, Style> = { error: 'red', warning: 'yellow', info: 'cyan' };

/** How many places a rule lists, and how many findings in each, before the rest are folded away. */
const SHOWN: Record<Severity, { places: number; findings: number }> = {
  error: { places: 50, findings: 10 },
  warning: { places: 6, findings: 3 },
  info: { places: 0, findings: 0 },
};
const EVERYTHING = { places: Infinity, findings: Infinity };

interface Setting extends FormatOptions {
  readonly paint: Paint;
  readonly namesTargets: boolean;
}

/** One block for each rule that found something; then the notes and the waived findings, a line each. */
export function findingBlocks({ findings, targets }: Report, options: FormatOptions, paint: Paint): string[][] {
  const setting = { ...options, paint, namesTargets: targets.length > 1 };
  const open = findings.filter((finding) => !finding.waived && !isAddedWaiver(finding));
  const groups = [...groupBy(open, ({ severity, effect, rule }) => `${severity} ${effect} ${rule}`).values()];
  const isBrief = ([first]: Group): boolean => first.severity === 'info' && !options.verbose;
  return [
    ...groups.filter((group) => !isBrief(group)).map((group) => ruleBlock(group, setting)),
    groups.filter(isBrief).map((group) => noteLine(group, setting)),
    waivedLines(findings, setting),
  ];
}

function ruleBlock(group: Group, setting: Setting): string[] {
  const { paint } = setting;
  const { severity, effect, rule, fix } = group[0];
  const limits = setting.verbose ? EVERYTHING : SHOWN[severity];
  const places = [...groupBy(group, (finding) => placeOf(finding, setting))];
  const sharesFix = places.length > 1 && group.every((finding) => finding.fix === fix);

  const entries = places.slice(0, limits.places).map(([place, here]) => {
    const shown = here.slice(0, limits.findings);
    const body = [
      ...shown.flatMap((finding) => findingLines(finding, setting)),
      ...foldedLine('    ', here.length - shown.length, paint),
      ...(sharesFix ? [] : fixLines(shown, '    ', paint)),
    ];
    return { heading: place ? [`  ${paint('bold', place)}`] : [], body };
  });
  // Places of which the same is said stand together above it.
  const alike = [...groupBy(entries, ({ body }) => body.join('\n')).values()];
  const folded = places.slice(limits.places).reduce((sum, [, here]) => sum + here.length, 0);
  const label = severity === 'info' ? 'note' : `${severity} (${effect})`;
  return [
    `${paint(SEVERITY_STYLES[severity], label)} ${paint('bold', titleOf(rule))} ${paint('dim', `[${rule}]`)}`,
    ...alike.flatMap((same) => [...same.flatMap(({ heading }) => heading), ...same[0].body]),
    ...foldedLine('  ', folded, paint),
    ...(sharesFix ? fixLines(group, '  ', paint) : []),
  ];
}

function fixLines(findings: readonly Finding[], indent: string, paint: Paint): string[] {
  return unique(findings.flatMap(({ fix }) => fix ?? []))
    .flatMap((fix) => indented(`Fix: ${fix}`, indent))
    .map((line) => paint('green', line));
}

function findingLines({ message, change }: Finding, { paint, showDiff }: Setting): string[] {
  const diff = showDiff && change ? changeLines(change) : [];
  return [
    ...indented(message, '    ').map((line) => paint('plain', line)),
    ...diff.map((line) => paintDiffLine(line, '      ', paint)),
  ];
}

function noteLine(group: Group, setting: Setting): string {
  const [first] = group;
  const subject = first.resource ? `${describeResource(first.resource)}: ` : '';
  const said =
    group.length === 1
      ? abridged(`${subject}${first.message}`)
      : `${titleOf(first.rule)} (${group.length}; --verbose lists them)`;
  return `${setting.paint('cyan', 'note')} ${setting.paint('plain', said)} ${setting.paint('dim', `[${first.rule}]`)}`;
}

function waivedLines(findings: readonly Finding[], setting: Setting): string[] {
  const waived = findings.filter((finding) => finding.waived);
  return [...groupBy(waived, ({ rule, waived }) => `${rule} ${waived?.reason} ${waived?.added}`).values()].map(
    (group) => {
      const [first] = group;
      const what = group.length === 1 ? placeOf(first, setting) || first.path : counted(group.length, 'finding');
      return setting.paint(
        'dim',
        `waived ${first.waived?.added ? 'by this change: ' : ''}${titleOf(first.rule)}, ${what}: ${first.waived?.reason} [${first.rule}]`,
      );
    },
  );
}

function placeOf({ target, resource, location }: Finding, { namesTargets }: Setting): string {
  const file = location && formatLocation(location);
  const parts = [
    namesTargets && `[${target}]`,
    resource && describeResource(resource),
    resource && file ? `(${file})` : file,
  ];
  return parts.filter(Boolean).join(' ');
}

function foldedLine(indent: string, count: number, paint: Paint): string[] {
  return count > 0 ? [paint('dim', `${indent}and ${count} more (--verbose lists them)`)] : [];
}

function indented(text: string, indent: string): string[] {
  return text
    .trimEnd()
    .split('\n')
    .map((line, index) => `${indent}${index === 0 ? '' : '  '}${line}`);
}
