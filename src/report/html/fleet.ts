import type { Finding } from '../../model/finding';
import { type Column, fleetColumns } from '../fleet';
import { type Markup, type Part, markup } from '../markup';
import type { TargetSummary } from '../target-summaries';
import { type Facets, facetAttributes, listSection } from './filters';

export const TARGET_FACETS: Facets<TargetSummary> = {
  target: ({ target }) => target.name,
  verdict: ({ verdict }) => verdict,
  engine: ({ target }) => target.engine,
};

export function fleetSection(summaries: readonly TargetSummary[]): Markup {
  const columns = fleetColumns(summaries);
  const cell = (column: Column, summary: TargetSummary): Markup =>
    markup`<td class="${column.kind}" data-heading="${column.heading}">${content(column, summary)}</td> `;
  const row = (summary: TargetSummary): Markup =>
    markup`<tr class="item"${facetAttributes(TARGET_FACETS, summary)}>${columns.map((column) => cell(column, summary))}</tr>`;
  return listSection(
    'fleet',
    'Fleet',
    markup`<div class="card table group">
      <table>
        <thead><tr>${columns.map(({ heading }) => markup`<th scope="col">${heading}</th>`)}</tr></thead>
        <tbody class="items">${summaries.map(row)}</tbody>
      </table>
    </div>`,
  );
}

function content({ kind, cell }: Column, summary: TargetSummary): Part {
  const text = cell(summary);
  if (!text) return undefined;
  if (kind === 'verdict') return markup`<span class="badge ${text}">${text}</span>`;
  const finding = (kind === 'name' || kind === 'blocker') && leadingFinding(summary);
  if (finding) return markup`<a href="#${finding.fingerprint}">${text}</a>`;
  const leadsToFindings = kind === 'counts' && summary.findings.length > 0;
  return leadsToFindings
    ? markup`<a href="#findings" data-filter="target" data-value="${summary.target.name}">${text}</a>`
    : text;
}

/** The one that blocks the target's next version, or else its worst. */
function leadingFinding({ target, findings }: TargetSummary): Finding | undefined {
  return findings.find(({ rule, waived }) => !waived && rule === target.plan?.blockedBy?.rule) ?? findings[0];
}
