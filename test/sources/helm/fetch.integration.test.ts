import { cpSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { Sources } from '../../../src/sources/cache';
import { throughCache } from '../../../src/sources/cache/store';
import { loadChart } from '../../../src/sources/helm/chart-files';
import { withDependencies } from '../../../src/sources/helm/dependencies';
import { fetchChart } from '../../../src/sources/helm/fetch';
import { audited, shopChart } from '../../audit/support';
import { fluxSource, gitRepo, helmRelease, yaml } from '../../gitops/support';
import { packageChart, startHelmRepository, startOciRegistry } from '../../support/chart-servers';
import { temporaryFolder } from '../../support/files';
import { HELM, succeed } from '../../support/programs';

let cache;
beforeEach(() => void vi.stubEnv('HERMES_CHECK_CACHE', (cache = temporaryFolder())));
afterEach(() => vi.unstubAllEnvs());

describe('a repository that serves another archive than its index lists', () => {
  let server;
  const archive = (version) => join(server.folder, `shop-${version}.tgz`);
  const pinned = (version) => ({ repository: server.url, name: 'shop', version });
  beforeAll(async () => {
    server = await startHelmRepository(['1.0.0', '1.1.0', '2.0.0'].map((version) => shopChart(version)));
    cpSync(archive('1.0.0'), archive('1.1.0'));
    cpSync(await packageChart(shopChart('2.0.0', { tier: 'other' })), archive('2.0.0'));
  });
  afterAll(() => server.stop());

  test.each([
    ['1.1.0', 'shop 1.0.0 where 1.1.0'],
    ['1.x', 'shop 1.0.0 where 1.1.0'],
    ['2.0.0', 'digest'],
  ])('is refused for %s, and nothing is cached', async (version, cause) => {
    await expect(new Sources().chart(pinned(version))).rejects.toThrow(cause);
    expect(readdirSync(cache)).toEqual([]);
  });

  test.each(['helm3', 'helm4'])('is refused on the command line too, with %s', async (helm) => {
    vi.stubEnv('HELM_BIN', HELM[helm]);
    const home = temporaryFolder();
    const pullFlags = [`--repository-config=${home}/repositories.yaml`, `--repository-cache=${home}`];
    await succeed(HELM[helm], ['repo', 'add', 'mine', server.url, ...pullFlags]);
    await expect(fetchChart({ chart: 'mine/shop', pullFlags })).rejects.toThrow('digest');
    await expect(fetchChart({ chart: 'shop', repo: server.url, version: '1.1.0' })).rejects.toThrow('1.0.0');
    expect(loadChart(await fetchChart({ chart: 'mine/shop', version: '<1.1', pullFlags })).version).toBe('1.0.0');
  });

  test('is not believed from the cache either', async () => {
    const wrong = () => Promise.resolve(readFileSync(archive('2.0.0')));
    await throughCache({ name: `chart ${server.url}/shop 1.0.0`, generation: 2, moves: false, fetch: wrong }, false);
    await expect(new Sources({ offline: true }).chart(pinned('1.0.0'))).rejects.toThrow('corrupt');
    expect(loadChart((await new Sources().chart(pinned('1.0.0'))).root).version).toBe('1.0.0');
  });

  test('is not believed from a cache that was filled before digests were verified', async () => {
    const wrong = () => Promise.resolve(readFileSync(archive('2.0.0')));
    await throughCache({ name: `chart ${server.url}/shop 2.0.0`, moves: false, fetch: wrong }, false);
    await expect(new Sources().chart(pinned('2.0.0'))).rejects.toThrow('digest');
  });

  test('is told by the version alone when its index is JSON and has no digests', async () => {
    const entry = (version) => ({ apiVersion: 'v2', name: 'shop', version, urls: [`shop-${version}.tgz`] });
    const index = { apiVersion: 'v1', entries: { shop: ['2.0.0', '1.1.0'].map(entry) } };
    writeFileSync(join(server.folder, 'index.yaml'), JSON.stringify(index));
    await expect(new Sources().chart(pinned('1.1.0'))).rejects.toThrow('1.0.0');
    await expect(new Sources().chart(pinned('2.0.0'))).resolves.toBeDefined();
  });
});

test('a private chart names the login that is missing, and --username signs in', async () => {
  const server = await startHelmRepository([shopChart('1.0.0')], { login: 'me:secret-word' });
  const source = yaml(fluxSource('HelmRepository', 'http', { url: server.url, secretRef: { name: 'login' } }));
  const repo = await gitRepo({ 'source.yaml': source }, { 'shop.yaml': yaml(helmRelease('shop', '1.0.0')) });
  const { verdict, notChecked } = await audited(repo, { base: 'HEAD' });
  const pullFlags = ['--username=me', '--password=secret-word'];
  const signedIn = await fetchChart({ chart: 'shop', repo: server.url, pullFlags }).finally(server.stop);
  expect(verdict).toBe('incomplete');
  expect(notChecked[0].why).toContain('Secret team/login');
  expect(notChecked[0].why).toContain(`helm repo add NAME ${server.url}`);
  expect(loadChart(signedIn).version).toBe('1.0.0');
});

test('a semverFilter narrows the tags that a range chooses among', async () => {
  const registry = await startOciRegistry(['1.0.0-rc.1', '1.1.0'].map((version) => shopChart(version)));
  const chart = { repository: registry.url, name: 'shop', version: '>=1.0.0-0', tagFilter: '.*-rc.*' };
  const { root } = await new Sources().chart(chart).finally(registry.stop);
  expect(loadChart(root).version).toBe('1.0.0-rc.1');
});

test("a vendored or locked dependency fits a range in Helm's spelling", async () => {
  const dependency = (name, version) => ({ name, version, repository: 'https://charts.example.com' });
  const dependencies = [dependency('db', '>=1.0.0, <2.0.0'), dependency('shop', '>=1.0.0, !=1.0.1')];
  const root = temporaryFolder({
    'Chart.yaml': { apiVersion: 'v2', name: 'all', version: '1.0.0', dependencies },
    'Chart.lock': { dependencies: [dependency('shop', '1.0.2')] },
    'charts/db/Chart.yaml': { apiVersion: 'v2', name: 'db', version: '1.4.0' },
  });
  const fetch = ({ version }) => Promise.resolve(shopChart(version));
  const { subcharts } = await withDependencies({ tree: { root, label: '.' }, path: root }, { fetch });
  expect(subcharts.map(({ version }) => version)).toEqual(['1.4.0', '1.0.2']);
});
