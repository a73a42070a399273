import { closest, distance } from 'fastest-levenshtein';
import { dependantsOf, objectsBeforeAndAfter } from '../../analysis/objects';
import { parseQuery } from '../../kubernetes/promql';
import { type Expression, expressionsIn, locateExpression } from '../../kubernetes/promql-expressions';
import type { Resource } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { listOf } from '../../model/words';
import { groupBy } from '../../util/collections';
import type { Rule } from '../rule';

/** What Prometheus, Kubernetes and the language runtimes export, whatever a chart's alerts say. */
const FOREIGN_METRIC = /^(?:up$|ALERTS|scrape_|kube_|kubelet_|container_|node_|apiserver_|process_|go_)/;

interface Withdrawal {
  /** A recording rule defined it, so it is certain to stop. */
  readonly recorded: boolean;
  readonly successor?: string;
}

export const metricRemoved: Rule = {
  id: 'metric-removed',
  surface: 'manifest',
  effect: 'breaking',
  title: "A metric that you read leaves the chart's own rules",
  explanation:
    "When the chart's alerts stop reading a metric, the program has often renamed it, and your alerts and dashboards " +
    'go silent. When the chart drops a recording rule, that is certain, and it is an error.',
  example: "The chart's alerts move from store_orders_failed_total to shop_orders_failed_total, and yours do not.",
  remedy: 'Read both names with `or` until the upgrade is done, or take the recording rule over.',
  *check(upgrade) {
    const usersExpressions = new Map(dependantsOf(upgrade).map((object) => [object, expressionsIn(object)]));
    const all = [...usersExpressions.values()].flat();
    if (all.length === 0) return;
    const withdrawn = withdrawalsOf(upgrade, all);
    if (withdrawn.size === 0) return;
    for (const [resource, expressions] of usersExpressions) {
      const uses = expressions.flatMap((expression) => usesIn(expression, withdrawn));
      for (const [metric, [{ expression, recorded, successor }, ...others]] of groupBy(uses, (use) => use.metric)) {
        const alerts = [expression, ...others.map((use) => use.expression)].flatMap(({ alert }) => alert ?? []);
        const reader = alerts.length > 0 ? `Alert ${listOf(alerts)}` : 'It';
        const outcome = recorded ? 'the chart no longer records' : "the chart's own rules no longer use";
        yield {
          resource,
          path: metric,
          location: locateExpression(resource, expression),
          effect: recorded ? 'regression' : undefined,
          message: `${reader} reads ${metric}, which ${outcome}.${successor ? ` Its place goes to ${successor}.` : ''}`,
          fix: successor
            ? `Read both until the upgrade is done: ${metric} or ${successor}`
            : recorded
              ? 'Copy the recording rule into your own rules.'
              : 'Check that the new version still exports it.',
        };
      }
    }
  },
};

/** An expression that already reads the successor too is ready for the upgrade. */
function usesIn(
  expression: Expression,
  withdrawn: ReadonlyMap<string, Withdrawal>,
): (Withdrawal & { metric: string; expression: Expression })[] {
  const { metrics } = parseQuery(expression.text);
  return metrics.flatMap((metric) => {
    const withdrawal = withdrawn.get(metric);
    return withdrawal && !metrics.includes(withdrawal.successor ?? '') ? [{ ...withdrawal, metric, expression }] : [];
  });
}

function withdrawalsOf(upgrade: Upgrade, usersExpressions: readonly Expression[]): Map<string, Withdrawal> {
  const { before, after } = objectsBeforeAndAfter(upgrade);
  const [old, next] = [rulesIn(before.all), rulesIn(after.all)];
  const [oldMetrics, newMetrics] = [metricsIn(old), metricsIn(next)];
  const [recordedBefore, recordedAfter] = [recordsIn(old), recordsIn([...next, ...usersExpressions])];
  const arrivals = [...newMetrics].filter((metric) => !oldMetrics.has(metric));
  const withdrawn = new Map<string, Withdrawal>();
  for (const metric of oldMetrics) {
    const recorded = recordedBefore.has(metric);
    if (recordedAfter.has(metric) || (!recorded && newMetrics.has(metric))) continue;
    const successor = likeliest(metric, arrivals);
    if (recorded || successor || !FOREIGN_METRIC.test(metric)) withdrawn.set(metric, { recorded, successor });
  }
  return withdrawn;
}

function rulesIn(resources: readonly Resource[]): Expression[] {
  return resources.flatMap(expressionsIn).filter(({ source }) => source === 'rule');
}

function recordsIn(expressions: readonly Expression[]): Set<string> {
  return new Set(expressions.flatMap(({ record }) => record ?? []));
}

function metricsIn(expressions: readonly Expression[]): Set<string> {
  return new Set([...recordsIn(expressions), ...expressions.flatMap(({ text }) => parseQuery(text).metrics)]);
}

/** The nearest name, if at least two thirds of it are the same. */
function likeliest(metric: string, candidates: readonly string[]): string | undefined {
  const nearest = candidates.length > 0 ? closest(metric, candidates) : undefined;
  return nearest && distance(metric, nearest) * 3 <= Math.max(metric.length, nearest.length) ? nearest : undefined;
}
