import type { Target } from '../../model/report';
import { type Part, markup } from '../markup';
import { listSection } from './filters';

/** The charts' own text, which stays text: it is Markdown that nobody vetted. */
export function notesSection(targets: readonly Target[]): Part {
  const entries = targets.flatMap(({ name, notes = [] }) =>
    notes.map(
      ({ file, heading, text }) => markup`<details class="item" data-target="${name}">
        <summary><span></span> <b>${heading}</b> <span class="muted">${targets.length > 1 && `${name} · `}${file}</span></summary>
        <pre class="chart-text">${text}</pre>
      </details>`,
    ),
  );
  const card = markup`<div class="card items group">${entries}</div>`;
  return entries.length > 0 && listSection('notes', "The charts' notes on upgrading", card);
}
