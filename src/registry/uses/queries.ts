import { type Query, parseQuery } from '../../kubernetes/promql';
import { expressionsIn, expressionsInDocument, locateExpression } from '../../kubernetes/promql-expressions';
import { type Json, isObject, stringsIn } from '../../model/json';
import { type Location, type Origin, locate } from '../../model/location';
import { lazy, memoize } from '../../model/memoize';
import { type FieldPath, scalarsOf, valueAt } from '../../model/path';
import type { Resource } from '../../model/resource';
import type { Inventory } from '../inventory';
import { fitsWildcard } from '../patterns';
import { hasWord } from './scripts';
import type { Listed, Use } from './use';

interface WrittenQuery {
  readonly text: string;
  readonly query: () => Query;
  readonly resource?: Resource;
  readonly locate: () => Location | undefined;
}

const queriesOf = memoize(({ resources, documents = [] }: Inventory): WrittenQuery[] => {
  const written = [
    ...resources.flatMap((resource) =>
      expressionsIn(resource).map((expression) => ({
        text: expression.text,
        resource,
        locate: () => locateExpression(resource, expression),
      })),
    ),
    ...documents.flatMap(({ value, origin }) =>
      expressionsInDocument(value).map(({ text, path }) => ({ text, locate: () => locate(origin, path) })),
    ),
  ];
  return written.map((place) => ({ ...place, query: lazy(() => parseQuery(place.text)) }));
});

/** The expressions that spell an entry's name and, once parsed, pass a test. */
export function queryUses(inventory: Inventory, item: Listed, test: (query: Query) => boolean): Use[] {
  return queriesOf(inventory)
    .filter(({ text, query }) => text.includes(item.entry.name) && test(query()))
    .map(({ resource, locate }) => ({ ...item, resource, locate, path: item.entry.name }));
}

interface Relabeling {
  readonly labels: readonly string[];
  readonly regex: string;
  /** The monitor or scrape job that it belongs to, as text. */
  readonly owner: () => string;
  readonly resource?: Resource;
  readonly locate: () => Location | undefined;
}

const RELABEL_LIST = /^(?:metric|write)_?Relabel(?:ings|_?configs)$/i;

function relabelingsIn(root: Json, origin: Origin | undefined, resource?: Resource): Relabeling[] {
  return [...scalarsOf(root)].flatMap(([path]): Relabeling[] => {
    const isFirstSource = /^source_?labels$/i.test(String(path.at(-2))) && path.at(-1) === 0;
    const rulePath: FieldPath = path.slice(0, -2);
    const rule = isFirstSource && RELABEL_LIST.test(String(rulePath.at(-2))) ? valueAt(root, rulePath) : undefined;
    if (!isObject(rule)) return [];
    const owner = (): string => JSON.stringify(resource ? root : valueAt(root, rulePath.slice(0, -2)));
    const regex = typeof rule.regex === 'string' ? rule.regex : '';
    const labels = stringsIn(valueAt(root, path.slice(0, -1)));
    return [{ labels, regex, owner, resource, locate: () => locate(origin, rulePath) }];
  });
}

const relabelingsOf = memoize(({ resources, documents = [] }: Inventory): Relabeling[] => [
  ...resources
    .filter(({ kind }) => /Monitor$|Scrape|^Probe$|^Prometheus(?:Agent)?$/.test(kind))
    .flatMap((resource) => relabelingsIn(resource.body, resource.origin, resource)),
  ...documents.flatMap(({ value, origin }) => relabelingsIn(value, origin)),
]);

function relabelingUses(inventory: Inventory, item: Listed, test: (relabeling: Relabeling) => boolean): Use[] {
  return relabelingsOf(inventory)
    .filter(test)
    .map(({ resource, locate }) => ({ ...item, resource, locate, path: item.entry.name }));
}

/** A histogram or summary is read through these. */
function seriesOf(metric: string): string[] {
  return ['', '_bucket', '_sum', '_count'].map((suffix) => metric + suffix);
}

export function metricUses(inventory: Inventory, listed: readonly Listed[]): Use[] {
  return listed.flatMap((item) => {
    const series = seriesOf(item.entry.name);
    return [
      ...queryUses(inventory, item, ({ metrics }) => metrics.some((metric) => series.includes(metric))),
      ...relabelingUses(
        inventory,
        item,
        ({ labels, regex }) => labels.includes('__name__') && series.some((name) => hasWord(regex, name)),
      ),
    ];
  });
}

/** Whether one of the metrics is among the entry's, which by default are those named after its project. */
export function carries({ project, entry }: Listed, metrics: readonly string[]): boolean {
  const patterns = (entry.metrics ?? [`${project.name.replaceAll('-', '_')}_*`]).flatMap(seriesOf);
  return metrics.some((metric) => patterns.some((pattern) => fitsWildcard(metric, pattern)));
}

export function metricLabelUses(inventory: Inventory, listed: readonly Listed[]): Use[] {
  return listed.flatMap((item) => {
    const { name } = item.entry;
    const reads = ({ selectors, groupings }: Query): boolean =>
      selectors.some(
        ({ metrics, matchers }) => carries(item, metrics) && matchers.some(({ label }) => label === name),
      ) || groupings.some(({ metrics, label }) => label === name && carries(item, metrics));
    const relabels = ({ labels, regex, owner }: Relabeling): boolean =>
      labels.includes(name) && (carries(item, regex.split(/[^\w:]+/)) || owner().includes(item.project.name));
    return [...queryUses(inventory, item, reads), ...relabelingUses(inventory, item, relabels)];
  });
}
