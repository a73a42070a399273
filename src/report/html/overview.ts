import type { NotChecked } from '../../model/finding';
import type { Report, Target } from '../../model/report';
import { listOf } from '../../model/words';
import { groupBy, unique } from '../../util/collections';
import { ADDED_WAIVERS_HEADING, describeAddedWaivers } from '../added-waivers';
import { isFleet } from '../fleet';
import { type Markup, type Part, markup } from '../markup';
import { describeCounts, describeDecision, describeTarget } from '../summary';
import type { TargetSummary } from '../target-summaries';
import { capitalized, describeGap } from '../wording';
import { STATUSES, statusOf } from './status';

export function overview(report: Report, summaries: readonly TargetSummary[]): Markup {
  const { verdict, targets, findings, notChecked } = report;
  const byStatus = groupBy(findings, statusOf);
  const tiles = Object.entries(STATUSES).map(([status, label]) =>
    tile(status, label, byStatus.get(status as keyof typeof STATUSES)?.length ?? 0, 'findings'),
  );
  const gapsId = notChecked.some((gap) => gap.blocking) ? 'blocking-gaps' : 'gaps';
  const assumed = unique(targets.flatMap((target) => target.assumed ?? []));
  // The tiles give the counts.
  const decision = describeDecision(report).replace(` (${describeCounts(report)})`, '');
  return markup`<section class="overview ${verdict}">
      <h1><span class="stamp">${verdict.toUpperCase()}</span> ${capitalized(decision)}</h1>
      ${!isFleet(summaries) && targets.map(targetLine)}
      ${assumed.length > 0 && markup`<p class="muted">Assumed: ${assumed.join('; ')}</p>`}
    </section>
    <nav class="tiles" aria-label="Counts">${tiles}${tile('incomplete', 'Not checked', notChecked.length, gapsId)}</nav>`;
}

function tile(status: string, label: string, count: number, section: string): Markup {
  if (count === 0) return markup`<div class="tile"><b>0</b> ${label}</div>`;
  const filter = section === 'findings' && markup` data-filter="status" data-value="${status}"`;
  return markup`<a class="tile ${status}" href="#${section}"${filter}><b>${count}</b> ${label}</a>`;
}

function targetLine(target: Target): Markup {
  const counts = Object.entries(target.objects ?? {}).map(([state, count]) => `${count} ${state}`);
  return markup`<p>${describeTarget(target)}${counts.length > 0 && markup` <span class="muted">· objects: ${counts.join(', ')}</span>`}</p>`;
}

export function addedWaiversSection(report: Report): Part {
  const items = describeAddedWaivers(report).map((line) => markup`<li>${line}</li>`);
  return (
    items.length > 0 &&
    markup`<section id="added-waivers">
      <h2>${ADDED_WAIVERS_HEADING}</h2>
      <ul class="card gaps incomplete">${items}</ul>
    </section>`
  );
}

export function gapsSection({ notChecked, targets }: Report, blocking: boolean): Part {
  const gaps = notChecked.filter((gap) => Boolean(gap.blocking) === blocking);
  const item = (same: [NotChecked, ...NotChecked[]]): Markup => {
    const names = targets.length > 1 ? same.flatMap(({ target }) => target ?? []) : [];
    return markup`<li><b>${same[0].what}</b>: ${same[0].why} <span class="muted">${listOf(names, 8)}</span></li>`;
  };
  return (
    gaps.length > 0 &&
    markup`<section id="${blocking ? 'blocking-gaps' : 'gaps'}">
      <h2>Not checked${blocking && ', and the answer depends on it'}</h2>
      <ul class="card gaps ${blocking && 'incomplete'}">${[...groupBy(gaps, describeGap).values()].map(item)}</ul>
    </section>`
  );
}
