import { type Query, parseQuery } from '../../kubernetes/promql';
import { expressionsIn, expressionsInDocument, locateExpression } from '../../kubernetes/promql-expressions';
import type { Resource } from '../../model/resource';
import { type Location, locate } from '../../util/location';
import { lazy, memoize } from '../../util/memoize';
import { scalarsOf } from '../../util/path';
import { installsOf } from '../installs';
import type { Inventory, WrittenValues } from '../inventory';
import { fitsWildcard } from '../patterns';
import { type Relabeling, relabelingUses } from './relabelings';
import { hasWord } from './scripts';
import type { Listed, Use } from './use';

interface WrittenQuery {
  readonly text: string;
  readonly query: () => Query;
  readonly resource?: Resource;
  readonly locate: () => Location | undefined;
}

/** Charts take whole Prometheus rules as values. */
function rulesInValues({ values, origin, prefix, resource }: WrittenValues): Omit<WrittenQuery, 'query'>[] {
  return scalarsOf(values, prefix).flatMap(([path, text]) =>
    path.at(-1) === 'expr' && typeof text === 'string' ? [{ text, resource, locate: () => locate(origin, path) }] : [],
  );
}

const queriesOf = memoize((inventory: Inventory): WrittenQuery[] => {
  const { resources, documents = [] } = inventory;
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
    ...installsOf(inventory).flatMap(({ values }) => values.flatMap(rulesInValues)),
  ];
  return written.map((place) => ({ ...place, query: lazy(() => parseQuery(place.text)) }));
});

/** The expressions that spell an entry's name and, once parsed, pass a test. */
export function queryUses(inventory: Inventory, item: Listed, test: (query: Query) => boolean): Use[] {
  return queriesOf(inventory)
    .filter(({ text, query }) => text.includes(item.entry.name) && test(query()))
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
