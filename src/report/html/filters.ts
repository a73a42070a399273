import { compareText, isDefined, unique } from '../../util/collections';
import { type Markup, type Part, markup } from '../markup';

/** By name: what an item can be filtered on. scripts/filters.js matches each menu against the item's `data-NAME`. */
export type Facets<Item> = Readonly<Record<string, (item: Item) => string | undefined>>;

export function facetAttributes<Item>(facets: Facets<Item>, item: Item): Part {
  return Object.entries(facets).map(([name, valueOf]) => markup` data-${name}="${valueOf(item)}"`);
}

/** A menu for each facet. One that would tell no two items apart is hidden, and only links set it. */
export function menusOf<Item>(facets: Facets<Item>, items: readonly Item[]): Part {
  return Object.entries(facets).map(([name, valueOf]) => {
    const values = unique(items.map(valueOf));
    const options = values.filter(isDefined).sort(compareText);
    return markup`<select name="${name}" aria-label="Filter by ${name}"${values.length < 2 && ' hidden'}>
      <option value="">Any ${name}</option>
      ${options.map((value) => markup`<option value="${value}">${value}</option>`)}
    </select>`;
  });
}

export function filterForm(menus: Part): Markup {
  return markup`<form class="filters scripted" role="search" autocomplete="off">
    <input type="search" name="q" placeholder="Search this report" aria-label="Search this report">
    ${menus}
    <button type="reset">Clear</button>
  </form>`;
}

/** A section whose `.item`s the form filters. */
export function listSection(id: string, heading: string, content: Part): Markup {
  return markup`<section id="${id}" class="list">
    <h2>${heading} <output class="muted"></output></h2>
    ${content}
    <p class="nothing card muted" hidden>Nothing here matches the filters.</p>
    <button type="button" class="more" hidden>Show more</button>
  </section>`;
}
