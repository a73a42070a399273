import { describe, expect, it } from 'vitest';
import { referenceRules } from '../../../src/rules/references';
import { findingsOf } from '../../support/upgrade';
import { deployment, object, service, summaryOf } from '../lifecycle/objects';

const summary = (parts) => summaryOf(referenceRules, parts);
const mine = (kind, spec, metadata = {}) => object('example.com/v1', kind, 'mine', { spec, metadata });
const selector = { matchLabels: { app: 'shop' } };
const BROKEN = ['selector-broken regression mine'];

describe('selectors', () => {
  const relabelled = { old: deployment('shop'), new: deployment('shop', { labels: { name: 'shop' } }) };

  it.each([
    mine('PodDisruptionBudget', { selector }),
    mine('Service', { selector: { app: 'shop' } }),
    mine('PodMonitor', { selector: { matchExpressions: [{ key: 'app', operator: 'Exists' }] } }),
    mine(
      'NetworkPolicy',
      { podSelector: {}, ingress: [{ from: [{ podSelector: selector, namespaceSelector: {} }] }] },
      { namespace: 'db' },
    ),
  ])('of a $kind break with the labels', (objects) => {
    expect(summary({ ...relabelled, objects })).toEqual(BROKEN);
    expect(
      summary({ ...relabelled, new: deployment('store', { labels: { app: 'shop', more: 'x' } }), objects }),
    ).toEqual([]);
  });

  it('look only where they are told to', () => {
    const parts = { old: service('shop'), new: service('shop', undefined, { name: 'shop' }) };
    const monitor = (namespaceSelector) =>
      mine('ServiceMonitor', { selector, namespaceSelector }, { namespace: 'monitoring' });
    expect(summary({ ...parts, objects: monitor({ matchNames: ['team'] }) })).toEqual(BROKEN);
    expect(summary({ ...parts, objects: monitor({ any: true }) })).toEqual(BROKEN);
    expect(summary({ ...parts, objects: monitor({}) })).toEqual([]);
  });

  it('need their ports by name', () => {
    const objects = mine('ServiceMonitor', { selector, endpoints: [{ port: 'web' }] });
    const [finding] = findingsOf(referenceRules, {
      old: service('shop'),
      new: service('shop', [{ name: 'http', port: 80 }]),
      objects,
    });
    expect(finding).toMatchObject({
      rule: 'selector-broken',
      path: 'spec.endpoints[0].port',
      fix: expect.stringContaining('80 (http)'),
    });
  });

  it('need their ports by number, unless they list the new one too', () => {
    const listening = (...numbers) =>
      deployment('shop', { container: { ports: numbers.map((containerPort) => ({ containerPort })) } });
    const policy = (...numbers) =>
      mine('NetworkPolicy', { podSelector: selector, ingress: [{ ports: numbers.map((port) => ({ port })) }] });
    const parts = { old: listening(8080), new: listening(9090) };
    expect(summary({ ...parts, objects: policy(8080) })).toEqual(BROKEN);
    expect(summary({ ...parts, objects: policy(8080, 9090) })).toEqual([]);
    expect(summary({ ...parts, new: listening(), objects: policy(8080) })).toEqual([]);
  });

  it('are an error where a Service of the release loses its pods', () => {
    expect(summary({ old: [relabelled.old, service('shop')], new: [relabelled.new, service('shop')] })).toEqual([
      'selector-broken regression shop',
    ]);
  });

  it("are an error when the chart turns a Service's selector away from its pods", () => {
    const old = [relabelled.old, service('shop')];
    const turned = { ...service('shop'), spec: { ...service('shop').spec, selector: { name: 'shop' } } };
    expect(summary({ old, new: [relabelled.old, turned] })).toEqual(['selector-broken regression shop']);
    expect(summary({ old, new: [relabelled.new, turned] })).toEqual([]);
  });
});

describe('metrics', () => {
  const rules = (name, ...list) =>
    object('monitoring.coreos.com/v1', 'PrometheusRule', name, { spec: { groups: [{ rules: list }] } });
  const alerting = (name, expr) => rules(name, { alert: 'Failing', expr });
  const renamed = { old: alerting('shop', 'store_failed_total > up'), new: alerting('shop', 'shop_failed_total') };

  it("that leave the chart's alerts are a warning, with the successor", () => {
    expect(
      findingsOf(referenceRules, { ...renamed, objects: alerting('mine', 'rate(store_failed_total[5m])') }),
    ).toMatchObject([
      {
        rule: 'metric-removed',
        effect: 'breaking',
        message: expect.stringMatching(/store_failed_total.*shop_failed_total/),
      },
    ]);
  });

  it.each(['store_failed_total or shop_failed_total', 'up == 0', 'store_failed_total_more{a="store_failed_total"}'])(
    'do not concern %s',
    (expr) => {
      expect(summary({ ...renamed, objects: alerting('mine', expr) })).toEqual([]);
    },
  );

  it('that are no longer recorded are an error, unless the user records them', () => {
    const record = { record: 'job:failed:sum', expr: 'sum(up)' };
    const alert = { alert: 'Failing', expr: 'job:failed:sum > 0' };
    expect(summary({ old: rules('shop', record), objects: rules('mine', alert) })).toEqual([
      'metric-removed regression mine',
    ]);
    expect(summary({ old: rules('shop', record), objects: rules('mine', alert, record) })).toEqual([]);
  });
});
