import type { Finding } from '../../model/finding';
import type { Report } from '../../model/report';
import { formatLocation } from '../../util/location';
import { type Markup, type Part, markup } from '../markup';
import { titleOf } from '../summary';
import { describeWaiver, partsOfFix, subjectOf } from '../wording';
import { type Facets, facetAttributes, listSection } from './filters';
import { sideBySide } from './side-by-side';
import { statusOf } from './status';
import { describeRemoval } from './timeline';

export const FINDING_FACETS: Facets<Finding> = {
  status: statusOf,
  effect: ({ effect }) => effect,
  surface: ({ surface }) => surface,
  rule: ({ rule }) => rule,
  removal: ({ removal }) => removal && describeRemoval(removal),
};

/** So many errors start unfolded. */
const OPEN_ERRORS = 3;

export function findingsSection({ findings, targets }: Report): Part {
  const entries = findings.map((finding, index) => {
    const isOpen = index < OPEN_ERRORS && statusOf(finding) === 'error';
    return markup`<details class="item finding" data-target="${finding.target}"${facetAttributes(FINDING_FACETS, finding)}${isOpen && ' open'}>
      ${summary(finding, targets.length > 1)}${details(finding)}
    </details>`;
  });
  return (
    findings.length > 0 && listSection('findings', 'Findings', markup`<div class="card items group">${entries}</div>`)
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
  const lines = markup`<div class="to-paste"><pre>${toPaste}</pre><button type="button" class="copy scripted">Copy</button></div>`;
  return markup`<div class="callout fix"><b>Fix</b> ${advice} ${toPaste && lines}</div>`;
}
