import type { Finding } from '../../model/finding';
import { counted, listOf } from '../../model/words';
import { compareText, groupBy, unique } from '../../util/collections';
import { type Markup, type Part, markup } from '../markup';
import { subjectOf } from '../wording';
import { statusOf } from './status';

type Removal = NonNullable<Finding['removal']>;
type Milestone = [Finding & { removal: Removal }, ...Finding[]];

/** `kubernetes 1.35` */
export function describeRemoval({ project, version, date }: Removal): string {
  return `${project} ${version ?? date ?? '(not scheduled)'}`;
}

/** A line for each project, with a stop at each release that removes something in use. */
export function timelineSection(findings: readonly Finding[]): Part {
  const scheduled = findings.filter((finding): finding is Milestone[0] => finding.removal !== undefined);
  const milestones = [...groupBy(scheduled, ({ removal }) => describeRemoval(removal)).values()].sort(soonestFirst);
  const lanes = [...groupBy(milestones, ([{ removal }]) => removal.project)]
    .sort(([a], [b]) => compareText(a, b))
    .map(([project, stops]) => markup`<div class="lane"><h3>${project}</h3><ol>${stops.map(stop)}</ol></div>`);
  return lanes.length > 0 && markup`<section id="removals"><h2>Removals</h2><div class="card">${lanes}</div></section>`;
}

function soonestFirst([{ removal: a }]: Milestone, [{ removal: b }]: Milestone): number {
  return compareText(positionOf(a), positionOf(b));
}

/** Versions by number, then bare dates, then what has neither. */
function positionOf({ version, date }: Removal): string {
  if (version) return `0 ${version.replace(/^v/, '').replace(/\d+/g, (digits) => digits.padStart(9, '0'))}`;
  return date ? `1 ${date}` : '2';
}

function stop(findings: Milestone): Markup {
  // Findings come worst first, so the first gives the colour.
  const [worst] = findings;
  const { version, date } = worst.removal;
  const subjects = unique(findings.flatMap((finding) => finding.resource?.kind ?? subjectOf(finding) ?? []));
  const targets = unique(findings.map(({ target }) => target));
  return markup`<li class="${statusOf(worst)}">
    <a href="#findings" data-filter="removal" data-value="${describeRemoval(worst.removal)}">${version ?? date ?? 'Not scheduled'}</a>
    <span class="muted">${version && date}</span>
    <p>${counted(findings.length, 'use')}${targets.length > 1 && ` in ${targets.length} targets`}</p>
    <p class="muted">${listOf(subjects, 2)}</p>
  </li>`;
}
