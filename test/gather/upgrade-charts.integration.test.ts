import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startHelmRepository } from '../support/chart-servers';
import { startCluster } from '../support/cluster';
import { temporaryChart } from '../support/files';
import { HELM, hermesCheck, reportOf, succeed } from '../support/programs';
import { aboutValues, configMap } from '../support/values';

const cache = (version, key) =>
  temporaryChart({
    'Chart.yaml': { apiVersion: 'v2', name: 'cache', version },
    'values.yaml': { [key]: 1 },
    'templates/main.yaml': configMap([`ttl: {{ .Values.${key} | quote }}`], 'cache'),
  });

function shop(version) {
  const dependencies = [{ name: 'cache', alias: 'store', version: `^${version}`, repository: caches.url }];
  return temporaryChart({ 'Chart.yaml': { apiVersion: 'v2', name: 'shop', version, dependencies } });
}

let cluster, caches, shops;
const helm = (...args) => succeed(HELM.helm4, args, { env: cluster.env });
const raisedBy = async (...args) =>
  aboutValues(await reportOf(['upgrade', 'shop', ...args], { env: cluster.env })).raised;

beforeAll(async () => {
  [cluster, caches] = await Promise.all([
    startCluster(),
    startHelmRepository([cache('1.0.0', 'ttl'), cache('2.0.0', 'life')]),
  ]);
  const charts = [shop('1.0.0'), shop('2.0.0')];
  for (const chart of charts) await helm('dependency', 'update', chart);
  shops = await startHelmRepository(charts);
  await helm('install', 'shop', charts[0], '--set', 'store.ttl=5');
});
afterAll(() => Promise.all([cluster, caches, shops].map((server) => server?.stop())));

const LOST = ['values-key-lost store.ttl'];

test("a subchart's lost key is proven by the deployed version from the same repository or folder of archives", async () => {
  expect(await raisedBy('shop', '--repo', shops.url)).toEqual(LOST);
  expect(await raisedBy(join(shops.folder, 'shop-2.0.0.tgz'))).toEqual(LOST);
});

test("for a chart folder, by the locked dependencies' repository", async () => {
  expect(await raisedBy(shop('2.0.0'), '--dependency-update')).toEqual(LOST);
});

test('a version that is gone leaves the key unproven', async () => {
  rmSync(join(shops.folder, 'shop-1.0.0.tgz'));
  const { stdout } = await hermesCheck(['upgrade', 'shop', `${shops.url}/shop-2.0.0.tgz`], { env: cluster.env });
  expect(stdout).toContain('values-key-unproven');
});
