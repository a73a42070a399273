import type { Finding } from '../../model/finding';
import type { Report } from '../../model/report';
import { formatLocation } from '../../util/location';
import { type Markup, type Part, markup } from '../markup';
import { titleOf } from '../summary';
import { describeWaiver, partsOfFix, subjectOf } from '../wording';
import { type Facets, facetAttributes, filterForm } from './filters';
import { sideBySide } from './side-by-side';
import { statusOf } from './status';
import { describeRemoval } from './timeline';

const FACETS: Facets<Finding> = {
  status: statusOf,
  effect: ({ effect }) => effect,
  surface: ({ surface }) => surface,
  rule: ({ rule }) => rule,
  target: ({ target }) => target,
  removal: ({ removal }) => removal && describeRemoval(removal),
};

/** So many errors start unfolded. */
const OPEN_ERRORS = 3;

export function findingsSection({ findings, targets }: Report): Part {
  const entries = findings.map((finding, index) => {
    const isOpen = index < OPEN_ERRORS && statusOf(finding) === 'error';
    return markup`<details class="finding"${facetAttributes(FACETS, finding)}${isOpen && ' open'}>
      ${summary(finding, targets.length > 1)}${details(finding)}
    </details>`;
  });
  return (
    findings.length > 0 &&
    markup`<section id="findings">
      <h2>Findings</h2>
      ${filterForm('findings', FACETS, findings)}
      <div class="card items">${entries}</div>
      <button type="button" class="more" hidden>Show more</button>
    </section>`
  );
}

function summary(finding: Finding, namesTarget: boolean): Markup {
  const { rule, effect, target, message, fingerprint } = finding;
  const status = statusOf(finding);
  return markup`<summary id="${fingerprint}">
    <span class="badge ${status}">${status}</span>
    <span class="headline"><b>${titleOf(rule)}</b> <code>${subjectOf(finding)}</code></span>
    <span class="muted tags">${[namesTarget && target, effect !== 'note' && effect].filter(Boolean).join(' · ')}</span>
    <span class="message">${message}</span>
  </summary>`;
}

function details({ rule, path, location, fix, change, removal, waived, fingerprint }: Finding): Markup {
  const facts = Object.entries({
    File: location && formatLocation(location),
    Path: path,
    Removal: removal && [describeRemoval(removal), removal.version && removal.date].filter(Boolean).join(', '),
    Rule: rule,
    Fingerprint: markup`<a href="#${fingerprint}">${fingerprint}</a>`,
  });
  return markup`<div class="body">
    ${waived && markup`<p class="callout waived">${describeWaiver(waived)}</p>`}
    ${change && sideBySide(change)}
    ${fix && remedy(fix)}
    <dl>${facts.map(([name, value]) => value && markup`<div><dt>${name}</dt> <dd>${value}</dd></div> `)}</dl>
  </div>`;
}

function remedy(fix: string): Markup {
  const { advice, toPaste } = partsOfFix(fix);
  return markup`<div class="callout fix"><b>Fix</b> ${advice} ${toPaste && markup`<pre tabindex="0">${toPaste}</pre>`}</div>`;
}
