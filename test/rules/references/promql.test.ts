import { describe, expect, it } from 'vitest';
import { parseQuery } from '../../../src/kubernetes/promql';
import { expressionsIn, expressionsInDocument, locateExpression } from '../../../src/kubernetes/promql-expressions';
import { resourcesOf } from '../../support/upgrade';

describe('parseQuery', () => {
  it.each([
    ['sum by (job) (rate(a_total{code="up"}[5m])) / job:b:sum # c_total', ['a_total', 'job:b:sum']],
    ['{__name__="a"} or {"b.c", x="y"} or {__name__=~"(d|e)"} or {__name__=~"f_(g|h|i)"}', ['a', 'b.c', 'd', 'e']],
    ['rate(a{$filter, job=~"$job"}[$__rate_interval] offset $shift) * $factor', ['a']],
    ['topk($n, max_over_time(a[${range}s:$step])) + ${prefix}_total + b[[[window]]]', ['a', 'b']],
    ['label_replace(a, "b", "$1", "c", "(d|e)")', ['a']],
    ['rate({app="shop"} |= "failed" | json [5m])', []],
  ])('finds the metrics of %s', (expression, metrics) => {
    expect(parseQuery(expression).metrics).toEqual(metrics);
  });

  it('gives each selector its matchers', () => {
    expect(parseQuery(`a{type="Ready", "x.y"!~'5\\\\d', $extra}`).selectors).toEqual([
      {
        metrics: ['a'],
        matchers: [
          { label: 'type', operator: '=', value: 'Ready' },
          { label: 'x.y', operator: '!~', value: '5\\d' },
        ],
      },
    ]);
  });

  it('ties a grouping label to the metrics under it', () => {
    expect(parseQuery('sum(a) by (job, $more) * on (pod) group_left (node) b').groupings).toEqual([
      { label: 'job', metrics: ['a'] },
      { label: 'pod', metrics: ['a', 'b'] },
      { label: 'node', metrics: ['a', 'b'] },
    ]);
  });
});

describe('finding expressions', () => {
  it('reads a PrometheusRule', () => {
    const spec = { groups: [{ rules: [{ record: 'job:a', expr: 'sum(a)' }, { expr: 1 }, null] }] };
    const [rule] = resourcesOf({ apiVersion: 'monitoring.coreos.com/v1', kind: 'PrometheusRule', spec });
    expect(expressionsIn(rule)).toEqual([
      { text: 'sum(a)', record: 'job:a', source: 'rule', path: ['spec', 'groups', 0, 'rules', 0, 'expr'] },
    ]);
  });

  it('reads a rule file in a ConfigMap, down to its line', () => {
    const [map] = resourcesOf(`apiVersion: v1
kind: ConfigMap
data:
  broken: "expr: ["
  rules.yaml: |
    groups:
      - rules:
          - alert: Down
            expr: up == 0
`);
    const expressions = expressionsIn(map);
    expect(expressions).toMatchObject([{ text: 'up == 0', alert: 'Down' }]);
    expect(locateExpression(map, expressions[0])).toEqual({ file: 'manifests.yaml', line: 9 });
  });

  it('reads a dashboard that is indented with tabs and ends its lines with CRLF', () => {
    const text = JSON.stringify({ panels: [{ targets: [{ expr: 'a' }] }] }, null, '\t').replaceAll('\n', '\r\n');
    const [map] = resourcesOf({ apiVersion: 'v1', kind: 'ConfigMap', data: { 'shop.json': text } });
    expect(expressionsIn(map)).toMatchObject([{ text: 'a', source: 'dashboard' }]);
  });

  it('reads the panels and variables of a dashboard', () => {
    const dashboard = {
      panels: [{ panels: [{ targets: [{ expr: 'a' }] }] }],
      templating: { list: [{ query: { query: 'label_values(b{x="1",y="2"}, job)' } }, { query: '1m,5m' }] },
    };
    expect(expressionsInDocument(dashboard).map(({ text }) => text)).toEqual(['a', 'group by (job) (b{x="1",y="2"})']);
    expect(expressionsInDocument({ expr: 'a' })).toEqual([]);
  });
});
