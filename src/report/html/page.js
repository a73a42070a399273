/* global document, location, addEventListener, matchMedia */
const FINDINGS_PER_PAGE = 100;

/** Ties a section's filter form to its items. Only a page of matches is laid out, which keeps long lists quick. */
function filterable(section, pageSize) {
  const form = section.querySelector('form');
  const search = form.querySelector('input');
  const more = section.querySelector('.more');
  const items = [...section.querySelector('.items').children];
  let texts;
  let limit = pageSize;

  function matching() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const menus = [...form.querySelectorAll('select')].filter((menu) => menu.value);
    if (words.length > 0) texts ??= items.map((item) => item.textContent.toLowerCase());
    return items.filter(
      (item, index) =>
        menus.every((menu) => item.dataset[menu.name] === menu.value) &&
        words.every((word) => texts[index].includes(word)),
    );
  }

  function show(count = pageSize) {
    limit = count;
    const matches = matching();
    const shown = new Set(matches.slice(0, limit));
    for (const item of items) item.toggleAttribute('hidden', !shown.has(item));
    form.querySelector('output').value = `${matches.length} of ${items.length}`;
    more?.toggleAttribute('hidden', matches.length <= limit);
  }

  function showOnly(name, value) {
    for (const field of form.querySelectorAll('input, select')) field.value = field.name === name ? value : '';
    show();
  }

  /** Focuses the match that lies `step` away from the focused one, turning the page if need be. */
  function move(step) {
    const matches = matching();
    const next = matches.indexOf(document.activeElement.closest('details')) + step;
    if (next >= limit) show(limit + pageSize);
    matches[next]?.querySelector('summary').focus();
  }

  function reveal(id) {
    const index = items.findIndex((item) => item.firstElementChild.id === id);
    if (index < 0) return;
    if (items[index].hidden) {
      showOnly();
      show(index + pageSize);
    }
    items[index].open = true;
    items[index].querySelector('summary').focus();
  }

  form.addEventListener('input', () => show());
  form.addEventListener('submit', (event) => event.preventDefault());
  form.addEventListener('reset', () => showOnly());
  form.addEventListener('keydown', ({ key }) => key === 'Escape' && showOnly());
  more?.addEventListener('click', () => show(limit + pageSize * 5));
  show();
  return { search, showOnly, move, reveal };
}

function navigable(findings) {
  const shortcuts = new Map([
    ['/', () => findings.search.focus()],
    ['j', () => findings.move(1)],
    ['k', () => findings.move(-1)],
    ['Escape', () => findings.showOnly()],
  ]);
  addEventListener('keydown', (event) => {
    const action = shortcuts.get(event.key);
    if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target.matches('input, select')) return;
    event.preventDefault();
    action();
  });
  findings.search.addEventListener('keydown', ({ key }) => key === 'ArrowDown' && findings.move(1));
  addEventListener('click', ({ target }) => {
    const link = target.closest('[data-show]');
    if (link) findings.showOnly(link.dataset.show, link.dataset.value);
  });
  const followHash = () => findings.reveal(location.hash.slice(1));
  addEventListener('hashchange', followHash);
  followHash();
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const current = dataset.theme ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
  dataset.theme = current === 'dark' ? 'light' : 'dark';
}

// Laying thousands of findings out again and again while they are parsed would take longer than all the rest.
document.documentElement.className = 'loading';
addEventListener('DOMContentLoaded', () => {
  const [fleet, findings] = ['fleet', 'findings'].map((id) => document.getElementById(id));
  document.documentElement.className = 'ready';
  document.getElementById('theme').addEventListener('click', switchTheme);
  if (fleet) filterable(fleet, Infinity);
  if (findings) navigable(filterable(findings, FINDINGS_PER_PAGE));
});
