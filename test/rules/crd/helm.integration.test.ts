// Which CRD is in force for a chart's own object: the prediction, and then the real upgrade.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startCluster } from '../../support/cluster';
import { cart, cartCrd, integer, object } from '../../support/crds';
import { temporaryChart } from '../../support/files';
import { HELM, execute, reportOf, succeed } from '../../support/programs';

let cluster;
beforeAll(async () => void (cluster = await startCluster()));
afterAll(() => cluster?.stop());

describe.each(Object.entries(HELM))('%s', (engine, helm) => {
  test('an object needs a field that the CRD in crds/ gains', async () => {
    const rule = engine === 'helm4' ? 'custom-resource-rejected' : 'custom-resource-pruned';
    const group = `${engine}.example.com`;
    const env = { ...cluster.env, HELM_BIN: helm };
    const chartWith = (properties, more = {}) =>
      temporaryChart({ 'crds/crd.yaml': cartCrd(object(properties), { group }), ...more });
    const next = chartWith(
      { size: integer(), limit: integer() },
      { 'templates/cart.yaml': cart({ size: 1, limit: 2 }, { apiVersion: `${group}/v1` }) },
    );
    await succeed(helm, ['install', engine, chartWith({ size: integer() })], { env });
    await cluster.kubectl(['wait', '--for=condition=established', `crd/carts.${group}`]);

    const { findings } = await reportOf(['upgrade', engine, next], { env });
    expect(findings.find(({ path }) => path === 'spec.limit')?.rule).toBe(rule);
    const { code } = await execute(helm, ['upgrade', engine, next], { env });
    expect(code !== 0).toBe(rule === 'custom-resource-rejected');
    if (rule === 'custom-resource-pruned') {
      expect((await cluster.request('GET', `/apis/${group}/v1/namespaces/default/carts/weekly`)).body.spec).toEqual({
        size: 1,
      });
    }
  });
});
