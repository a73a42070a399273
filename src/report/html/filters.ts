import { compareText, isDefined, unique } from '../../util/collections';
import { type Markup, type Part, markup } from '../markup';

/** By name: what an item can be filtered on. page.js matches each menu against the item's `data-NAME`. */
export type Facets<Item> = Readonly<Record<string, (item: Item) => string | undefined>>;

export function facetAttributes<Item>(facets: Facets<Item>, item: Item): Part {
  return Object.entries(facets).map(([name, valueOf]) => markup` data-${name}="${valueOf(item)}"`);
}

export function filterForm<Item>(noun: string, facets: Facets<Item>, items: readonly Item[]): Markup {
  const menus = Object.entries(facets).map(([name, valueOf]) => {
    const values = unique(items.map(valueOf));
    const options = values.filter(isDefined).sort(compareText);
    return markup`<select name="${name}" aria-label="Filter by ${name}"${values.length < 2 && ' hidden'}>
      <option value="">Any ${name}</option>
      ${options.map((value) => markup`<option value="${value}">${value}</option>`)}
    </select>`;
  });
  return markup`<form class="filters scripted" role="search" aria-label="Filter ${noun}" autocomplete="off">
    <input type="search" placeholder="Search ${noun}" aria-label="Search ${noun}">
    ${menus}
    <button type="reset">Clear</button>
    <output class="muted"></output>
  </form>`;
}
