import { type Column, fleetColumns } from '../fleet';
import { type Markup, type Part, markup } from '../markup';
import type { TargetSummary } from '../target-summaries';
import { type Facets, facetAttributes, filterForm } from './filters';

const FACETS: Facets<TargetSummary> = { verdict: ({ verdict }) => verdict, engine: ({ target }) => target.engine };

export function fleetSection(summaries: readonly TargetSummary[]): Markup {
  const columns = fleetColumns(summaries);
  const row = (summary: TargetSummary): Markup =>
    markup`<tr${facetAttributes(FACETS, summary)}>
      ${columns.map((column) => markup`<td class="${column.kind}">${content(column, summary)}</td> `)}
    </tr>`;
  return markup`<section id="fleet">
    <h2>Fleet</h2>
    ${filterForm('targets', FACETS, summaries)}
    <div class="card scrolls" tabindex="0" role="group" aria-label="Targets">
      <table>
        <thead><tr>${columns.map(({ heading }) => markup`<th scope="col">${heading}</th>`)}</tr></thead>
        <tbody class="items">${summaries.map(row)}</tbody>
      </table>
    </div>
  </section>`;
}

function content({ kind, cell }: Column, summary: TargetSummary): Part {
  const text = cell(summary);
  if (!text) return markup`<span class="muted">–</span>`;
  if (kind === 'verdict') return markup`<span class="badge ${text}">${text}</span>`;
  const leadsToFindings = kind === 'name' && summary.findings.length > 0;
  return leadsToFindings ? markup`<a href="#findings" data-show="target" data-value="${text}">${text}</a>` : text;
}
