// What `--fix` changed and left, in words.
import type { FixSummary } from '../model/fix-summary';
import type { Report } from '../model/report';
import type { Conversion, ValuesEdit } from '../model/values-edit';
import { listOf } from '../model/words';
import { groupBy } from '../util/collections';
import { type Location, formatLocation } from '../util/location';
import { formatPath } from '../util/path';

export interface FixSection {
  readonly heading: string;
  readonly lines: readonly string[];
}

const CONVERSIONS: Record<Conversion['kind'], string> = {
  string: 'as text',
  number: 'as a number',
  boolean: 'as a switch',
  negation: 'inverted',
  'to-yaml': 'as YAML text',
  'from-yaml': 'read as YAML',
  part: 'in part',
  join: 'joined',
};

export function fixSections({ targets }: Report): FixSection[] {
  const fixes = targets.flatMap(({ name, fix }) => (fix ? { fix, label: targets.length > 1 ? `[${name}] ` : '' } : []));
  const linesOf = (pick: (fix: FixSummary) => string[]): string[] =>
    fixes.flatMap(({ fix, label }) => pick(fix).map((line) => label + line));
  const sections = [
    { heading: fixes[0]?.fix.dryRun ? '--fix would change' : '--fix changed', lines: linesOf(changedLines) },
    { heading: 'Change these flags yourself', lines: linesOf(flagLines) },
    { heading: '--fix left', lines: linesOf(leftLines) },
  ].filter(({ lines }) => lines.length > 0);
  return sections.length > 0 || fixes.length === 0
    ? sections
    : [{ heading: '--fix found nothing to change', lines: [] }];
}

function changedLines({ pin, changed }: FixSummary): string[] {
  return [
    ...(pin ? [placed(pin.location, `the version, to ${pin.version}`)] : []),
    ...changed.map(({ edit, location }) => placed(location, describeEdit(edit))),
  ];
}

function flagLines({ flags }: FixSummary): string[] {
  const { add = [], drop = [] } = flags ?? {};
  return [
    ...(drop.length > 0 ? [`Leave out those that set ${listOf(drop)}`] : []),
    ...add.map((flag) => `Add ${flag}`),
  ];
}

function leftLines({ left }: FixSummary): string[] {
  return [...groupBy(left, ({ why, location }) => `${location?.file} ${why}`).values()].map((keys) => {
    const paths = keys.flatMap(({ path }) => path ?? []);
    return placed(keys[0].location, paths.length > 0 ? `${listOf(paths, 8)}: ${keys[0].why}` : keys[0].why);
  });
}

function placed(location: Location | undefined, text: string): string {
  return location ? `${formatLocation(location)}  ${text}` : text;
}

export function describeEdit(edit: ValuesEdit): string {
  switch (edit.op) {
    case 'move':
      return `${formatPath(edit.from)} → ${formatPath(edit.to)}${edit.keep ? ', as a copy' : ''}`;
    case 'convert':
      return `${edit.from.map(formatPath).join(', ')} → ${formatPath(edit.to)}, ${CONVERSIONS[edit.as.kind]}`;
    case 'set':
      return `${formatPath(edit.path)} is set to ${JSON.stringify(edit.value)}`;
    case 'remove':
      return `${formatPath(edit.path)} is no longer needed`;
    case 'comment-out':
      return `${formatPath(edit.path)} is commented out: ${edit.reason}`;
  }
}
