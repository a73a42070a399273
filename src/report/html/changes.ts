import type { Target } from '../../model/report';
import { type DiffEntry, diffEntries } from '../changes/entries';
import { describeFolded, highlightRows } from '../changes/overview';
import { type Markup, type Part, markup } from '../markup';
import { listSection } from './filters';

const MOST_LINES = 2000;
const LINE_CLASSES: Record<string, string> = { '-': 'removed', '+': 'added', '~': 'changed', '@': 'place' };

export function changesSection(targets: readonly Target[]): Part {
  const changed = targets.filter(({ changes = [] }) => changes.length > 0);
  const groups = changed.map((target) => changesOfTarget(target, targets.length > 1));
  return changed.length > 0 && listSection('changes', 'Changes', markup`<div class="items">${groups}</div>`);
}

function changesOfTarget({ name, changes = [] }: Target, namesTarget: boolean): Markup {
  const rows = highlightRows(changes).map(
    ({ topic, where, change }) =>
      markup`<tr><td>${topic}</td> <td>${where}</td> <td class="literal">${change}</td></tr>`,
  );
  const objects = diffEntries(changes).map((entry) => objectEntry(entry, name));
  return markup`<div class="group">
    ${namesTarget && markup`<h3 class="target">${name}</h3>`}
    ${rows.length > 0 && markup`<div class="card table"><table><tr><th>What</th><th>Where</th><th>Change</th></tr>${rows}</table></div>`}
    ${objects.length > 0 && markup`<div class="card">${objects}</div>`}
    <p class="muted${objects.length === 0 && ' item'}" data-target="${name}">${describeFolded(changes)}</p>
  </div>`;
}

function objectEntry({ action, title, lines }: DiffEntry, target: string): Markup {
  const shown = lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES), '  … the JSON report has the rest'] : lines;
  return markup`<details class="item object" data-target="${target}">
    <summary><span class="badge ${action}">${action}</span> <code>${title}</code></summary>
    <pre class="diff">${shown.map((line) => markup`<span class="${LINE_CLASSES[line.charAt(0)] ?? 'same'}">${line}${'\n'}</span>`)}</pre>
  </details>`;
}
