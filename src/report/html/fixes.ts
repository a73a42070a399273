import type { Report } from '../../model/report';
import { fixSections } from '../fixes';
import { type Part, markup } from '../markup';

export function fixesSection(report: Report): Part {
  return fixSections(report).map(
    ({ heading, lines }) => markup`<section>
      <h2>${heading}</h2>
      ${lines.length > 0 && markup`<pre class="card chart-text">${lines.join('\n')}</pre>`}
    </section>`,
  );
}
