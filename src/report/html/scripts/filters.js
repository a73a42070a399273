/* global document, location, history, addEventListener */
// One form filters every list of the page. The address holds its state (`#status=error&q=shop`), or one finding's id.
const PAGE_SIZE = 100;
const NOTICE_MILLISECONDS = 8000;
const FINGERPRINT = /^[0-9a-f]{16}$/;

const texts = new WeakMap();
const limits = new WeakMap();
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const fields = () => all('.filters [name]');
const itemsOf = (section) => (section ? all('.item', section) : []);
let noticeTimer;

function textOf(item) {
  if (item && !texts.has(item)) texts.set(item, `${item.dataset.target} ${item.textContent}`.toLowerCase());
  return texts.get(item) ?? '';
}

function formState() {
  return new URLSearchParams(fields().flatMap(({ name, value }) => (value ? [[name, value]] : [])));
}

/** An item has its target's row for context, and a row matches where one of its target's items does. */
function filter() {
  const menus = [...formState()].filter(([name]) => name !== 'q');
  const words = (formState().get('q') ?? '').toLowerCase().split(/\s+/).filter(Boolean);
  const rows = new Map(itemsOf(document.getElementById('fleet')).map((row) => [row.dataset.target, row]));
  const matches = (item, row = rows.get(item.dataset.target)) =>
    menus.every(([name, value]) => (item.dataset[name] ?? row?.dataset[name]) === value) &&
    words.every((word) => textOf(item).includes(word) || textOf(row).includes(word));

  const matching = new Set(all('.item').filter((item) => matches(item)));
  for (const item of [...matching]) matching.add(rows.get(item.dataset.target));
  for (const item of all('.item')) item.hidden = !matching.has(item);
  for (const group of all('.group')) group.hidden = itemsOf(group).every((item) => item.hidden);
  for (const section of all('.list')) paginate(section, PAGE_SIZE);
}

/** Only a page of matches is laid out, which keeps long lists quick. */
function paginate(section, limit) {
  const items = itemsOf(section);
  const matching = items.filter((item) => !item.hidden);
  matching.forEach((item, index) => item.classList.toggle('on-later-page', index >= limit));
  section.querySelector('output').textContent = `${matching.length} of ${items.length}`;
  section.querySelector('.nothing').hidden = matching.length > 0;
  section.querySelector('.more').hidden = matching.length <= limit;
  limits.set(section, limit);
}

function focusOn(finding) {
  const section = finding.closest('.list');
  const position = all('.item:not([hidden])', section).indexOf(finding);
  if (position >= limits.get(section)) paginate(section, position + PAGE_SIZE);
  finding.querySelector('summary').focus();
}

function move(step) {
  const findings = all('.finding:not([hidden])');
  const next = findings[findings.indexOf(document.activeElement.closest('.finding')) + step];
  if (next) focusOn(next);
}

function say(text) {
  document.getElementById('notice').textContent = text;
  clearTimeout(noticeTimer);
  if (text) noticeTimer = setTimeout(() => say(''), NOTICE_MILLISECONDS);
}

function followAddress() {
  const address = location.hash.slice(1);
  const state = new URLSearchParams(address);
  const finding = document.getElementById(address)?.closest('.finding');
  const wasHidden = finding?.hidden;
  for (const field of fields()) field.value = state.get(field.name) ?? '';
  const stale = fields().find(({ name, value }) => value !== (state.get(name) ?? ''));
  filter();

  if (stale) say(`This report has no ${stale.name} “${state.get(stale.name)}”, so that filter is off.`);
  else if (wasHidden) say('The filters hid this finding, so they are cleared. Back restores them.');
  else if (!finding && FINGERPRINT.test(address)) say(`This report has no finding ${address}. It may be fixed.`);
  else say('');
  if (!finding) return;
  finding.open = true;
  focusOn(finding);
  finding.firstElementChild.scrollIntoView();
}

/** A search is one step in the history, however many letters it has. */
function navigate(state, isTyping = false) {
  const method = isTyping && history.state?.isTyping ? 'replaceState' : 'pushState';
  if (location.hash.slice(1) !== String(state)) history[method]({ isTyping }, '', `#${state}`);
  followAddress();
}

function onClick(event) {
  const link = event.target.closest('a[href^="#"]');
  if (event.target.matches('.more')) {
    const section = event.target.closest('.list');
    paginate(section, limits.get(section) + PAGE_SIZE * 5);
  } else if (link?.dataset.filter) {
    event.preventDefault();
    navigate(new URLSearchParams({ [link.dataset.filter]: link.dataset.value }));
    document.querySelector(link.hash).scrollIntoView();
  } else if (link?.hash === location.hash) followAddress();
}

function onKey(event) {
  const search = document.querySelector('.filters input');
  const inForm = { Escape: () => navigate(''), ArrowDown: event.target === search && (() => move(1)) };
  const inPage = { Escape: () => navigate(''), '/': () => search?.focus(), j: () => move(1), k: () => move(-1) };
  const action = (event.target.matches('input, select') ? inForm : inPage)[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}

// Laying thousands of findings out again and again while they are parsed would take longer than all the rest.
document.documentElement.className = 'loading';
addEventListener('DOMContentLoaded', () => {
  document.documentElement.className = 'ready';
  addEventListener('input', ({ target }) => navigate(formState(), target.name === 'q'));
  addEventListener('submit', (event) => event.preventDefault());
  addEventListener('reset', () => navigate(''));
  addEventListener('click', onClick);
  addEventListener('keydown', onKey);
  addEventListener('hashchange', followAddress);
  followAddress();
});
