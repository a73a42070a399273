import { formatLocation } from '../util/location';
import { describeAction, describeCounts, describeVersions } from './summary';
import type { TargetSummary } from './target-summaries';

export interface Column {
  readonly heading: string;
  readonly kind: 'name' | 'verdict' | 'prose' | 'version' | 'blocker' | 'counts' | 'literal';
  readonly cell: (summary: TargetSummary) => string | undefined;
}

const COLUMNS: readonly Column[] = [
  { heading: 'Target', kind: 'name', cell: ({ target }) => target.name },
  { heading: 'Verdict', kind: 'verdict', cell: ({ verdict }) => verdict },
  { heading: 'Chart', kind: 'prose', cell: ({ target }) => target.pin?.chart },
  { heading: 'Version', kind: 'version', cell: versionOf },
  { heading: 'Change', kind: 'prose', cell: ({ target }) => describeAction(target) },
  { heading: 'Highest passing', kind: 'version', cell: ({ target }) => target.plan?.highestPassing },
  { heading: 'Newest', kind: 'version', cell: ({ target }) => target.plan?.newest },
  { heading: 'Next is blocked by', kind: 'blocker', cell: blockerOf },
  { heading: 'Found', kind: 'counts', cell: describeCounts },
  { heading: 'Pinned in', kind: 'literal', cell: ({ target }) => target.pin && formatLocation(target.pin.location) },
];

/** The columns of the table of targets that have something to say. */
export function fleetColumns(summaries: readonly TargetSummary[]): Column[] {
  return COLUMNS.filter(({ cell }) => summaries.some(cell));
}

/** One target of `diff` or `upgrade` needs no table. */
export function isFleet(summaries: readonly TargetSummary[]): boolean {
  return summaries.length > 1 || summaries.some(({ target }) => target.pin ?? target.action);
}

function versionOf({ target }: TargetSummary): string {
  const { from, to, pin, plan } = target;
  const versions = from && !plan ? describeVersions(target) : (pin?.version ?? from ?? to ?? '');
  return `${versions}${pin?.floating ? ' (floating)' : ''}`.trim();
}

function blockerOf({ target }: TargetSummary): string | undefined {
  const blocker = target.plan?.blockedBy;
  return blocker && `${blocker.version}: ${blocker.rule ?? blocker.message}`;
}
