import { type Column, fleetColumns } from '../fleet';
import { type Markup, type Part, markup } from '../markup';
import type { Standing } from '../target-summaries';
import { type Facets, facetAttributes, filterForm } from './filters';

const FACETS: Facets<Standing> = { verdict: ({ verdict }) => verdict, engine: ({ target }) => target.engine };

export function fleetSection(standings: readonly Standing[]): Markup {
  const columns = fleetColumns(standings);
  const row = (standing: Standing): Markup =>
    markup`<tr${facetAttributes(FACETS, standing)}>
      ${columns.map((column) => markup`<td class="${column.kind}">${content(column, standing)}</td> `)}
    </tr>`;
  return markup`<section id="fleet">
    <h2>Fleet</h2>
    ${filterForm('targets', FACETS, standings)}
    <div class="card scrolls" tabindex="0" role="group" aria-label="Targets">
      <table>
        <thead><tr>${columns.map(({ heading }) => markup`<th scope="col">${heading}</th>`)}</tr></thead>
        <tbody class="items">${standings.map(row)}</tbody>
      </table>
    </div>
  </section>`;
}

function content({ kind, cell }: Column, standing: Standing): Part {
  const text = cell(standing);
  if (!text) return markup`<span class="muted">–</span>`;
  if (kind === 'verdict') return markup`<span class="badge ${text}">${text}</span>`;
  const leadsToFindings = kind === 'name' && standing.findings.length > 0;
  return leadsToFindings ? markup`<a href="#findings" data-show="target" data-value="${text}">${text}</a>` : text;
}
