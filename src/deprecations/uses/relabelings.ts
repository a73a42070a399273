import type { Resource } from '../../model/resource';
import { uniqueBy } from '../../util/collections';
import { type Json, asObject, asString, stringsIn } from '../../util/json';
import { type Location, type Origin, locate } from '../../util/location';
import { memoize } from '../../util/memoize';
import { type FieldPath, formatPath, scalarsOf, valueAt } from '../../util/path';
import type { Inventory } from '../inventory';
import type { Listed, Use } from './use';

export interface Relabeling {
  /** The labels that it reads, drops or keeps. */
  readonly labels: readonly string[];
  /** With its groups spelt out. */
  readonly regex: string;
  /** The monitor or scrape job that it belongs to, as text. */
  readonly owner: () => string;
  readonly resource?: Resource;
  readonly locate: () => Location | undefined;
}

const RELABEL_LIST = /^(?:metric|write)_?Relabel(?:ings|_?configs)$/i;
const RELABELING_KIND = /Monitor$|Scrape|^(?:Probe|Prometheus|PrometheusAgent|HelmRelease|Application)$/;

export function relabelingUses(inventory: Inventory, item: Listed, test: (relabeling: Relabeling) => boolean): Use[] {
  return relabelingsOf(inventory)
    .filter(test)
    .map(({ resource, locate }) => ({ ...item, resource, locate, path: item.entry.name }));
}

const relabelingsOf = memoize(({ resources, documents = [] }: Inventory): Relabeling[] => [
  ...resources
    .filter(({ kind }) => RELABELING_KIND.test(kind))
    .flatMap((resource) => relabelingsIn(resource.body, resource.origin, resource)),
  ...documents.flatMap(({ value, origin }) => relabelingsIn(value, origin)),
]);

function relabelingsIn(root: Json, origin: Origin | undefined, resource?: Resource): Relabeling[] {
  return rulePathsIn(root).map((path) => {
    const rule = asObject(valueAt(root, path));
    const regex = speltOut(asString(rule.regex) ?? '');
    const namesLabels = /^label(?:drop|keep)$/i.test(asString(rule.action) ?? '');
    return {
      labels: namesLabels ? regex.split(/\W+/) : stringsIn(rule.sourceLabels ?? rule.source_labels),
      regex,
      owner: () => JSON.stringify(resource ? root : valueAt(root, path.slice(0, -2))),
      resource,
      locate: () => locate(origin, path),
    };
  });
}

function rulePathsIn(root: Json): FieldPath[] {
  const paths = scalarsOf(root).flatMap(([path]) => {
    const list = path.findIndex((step) => RELABEL_LIST.test(String(step)));
    return list < 0 ? [] : [path.slice(0, list + 2)];
  });
  return uniqueBy(paths, formatPath);
}

/** `a_(b|c)` as `a_b|a_c`. The expression is never run, since it may be written to take forever. */
function speltOut(regex: string): string {
  return regex.replace(
    /(?<![\w:])([\w:]*)\((?:\?:)?([\w:|]+)\)([\w:]*)/g,
    (_, before: string, choices: string, after: string) =>
      choices
        .split('|')
        .map((choice) => before + choice + after)
        .join('|'),
  );
}
