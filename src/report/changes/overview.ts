// What every format for people says about a target's changes, before and after the objects themselves.
import { type Fold, type ObjectChange, TOPICS, type Topic } from '../../model/object-change';
import { counted, listOf } from '../../model/words';
import { groupBy, unique } from '../../util/collections';

export interface HighlightRow {
  readonly topic: Topic;
  readonly where: string;
  readonly change: string;
}

const FOLDS: Record<Fold, [one: string, many?: string]> = {
  version: ['version label'],
  checksum: ['checksum'],
  random: ['random value'],
  description: ['description in a CRD', 'descriptions in CRDs'],
  ignored: ['change that the config ignores', 'changes that the config ignores'],
};

const ACTIONS = ['changed', 'added', 'removed'];

/** Those with something left once the rest is folded. */
export function shownChanges(changes: readonly ObjectChange[]): ObjectChange[] {
  return changes
    .filter(({ folded, fields }) => !folded && (fields?.some((field) => !field.folded) ?? true))
    .sort((a, b) => ACTIONS.indexOf(a.action) - ACTIONS.indexOf(b.action));
}

/** `Not shown: 12 version labels and 1 checksum.` */
export function describeFolded(changes: readonly ObjectChange[]): string | undefined {
  const folds = changes.flatMap(({ folded, fields = [] }) => folded ?? fields.flatMap((field) => field.folded ?? []));
  const counts = [...groupBy(folds, (fold) => fold)].map(([fold, { length }]) => counted(length, ...FOLDS[fold]));
  return counts.length > 0 ? `Not shown: ${listOf(counts)}.` : undefined;
}

/** One row for each change, however many objects it happens in. */
export function highlightRows(changes: readonly ObjectChange[]): HighlightRow[] {
  const rows = shownChanges(changes).flatMap(({ resource: { kind, name: object }, highlights = [] }) =>
    highlights.map(({ topic, name, before, after }) => ({
      topic,
      where: `${kind} ${object}${name && !object.includes(name) ? ` (${name})` : ''}`,
      change: describeChange(topic, before, after, kind.endsWith('Role')),
    })),
  );
  return [...groupBy(rows, ({ topic, change }) => `${topic} ${change}`).values()]
    .map((same) => ({ ...same[0], where: firstOf(unique(same.map(({ where }) => where))) }))
    .sort((a, b) => TOPICS.indexOf(a.topic) - TOPICS.indexOf(b.topic));
}

function firstOf([first = '', ...others]: readonly string[]): string {
  return others.length > 0 ? `${first} +${others.length}` : first;
}

function describeChange(topic: Topic, before: string | undefined, after: string | undefined, isRole: boolean): string {
  if (isRole) return [after && `can now ${after}`, before && `can no longer ${before}`].filter(Boolean).join('; ');
  if (before === undefined || after === undefined) return after ? `new: ${after}` : `gone: ${before}`;
  if (topic === 'ports') return `${withoutShared(before, after)} → ${withoutShared(after, before)}`;
  const repository = topic === 'image' ? /^[^@]*:(?=[^/]*$)/.exec(before)?.[0] : undefined;
  return `${before} → ${repository && after.startsWith(repository) ? after.slice(repository.length) : after}`;
}

function withoutShared(ports: string, others: string): string {
  const [own, shared] = [ports.split(', '), new Set(others.split(', '))];
  const differing = own.filter((port) => !shared.has(port));
  return (differing.length < own.length ? ['…', ...differing] : own).join(', ');
}
