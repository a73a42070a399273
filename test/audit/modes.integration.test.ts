import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { mergeReports } from '../../src/audit/merge';
import { highestPassing, versionsAfter } from '../../src/audit/versions';
import { knowledgeOf } from '../../src/deprecations/catalog';
import { CHARTS, REGISTRY, SOURCES, helmRelease, object, yaml } from '../gitops/support';
import { startHelmRepository, startOciRegistry } from '../support/chart-servers';
import { temporaryFolder } from '../support/files';
import { ROOT, hermesCheck, reportOf } from '../support/programs';
import { audited, namesOf, rulesOf, shopChart } from './support';

let repository, registry, mirrors, repo;
beforeAll(async () => {
  const old = { files: { 'templates/old.yaml': yaml(object('batch/v1beta1', 'CronJob', 'old')) } };
  const broken = { tier: 'front' };
  const charts = [
    shopChart('1.0.0'),
    shopChart('1.0.1'),
    shopChart('1.1.0', broken),
    shopChart('1.2.0'),
    shopChart('2.0.0', broken),
  ];
  [repository, registry] = await Promise.all([
    startHelmRepository([...charts, shopChart('0.1.0', old)]),
    startOciRegistry(charts),
  ]);
  mirrors = { [CHARTS]: repository.url, [REGISTRY]: registry.url };
  const releases = [
    helmRelease('http', '1.0.0'),
    helmRelease('oci', '1.0.0', {}, { source: 'oci' }),
    helmRelease('range', '1.x'),
    helmRelease('newest', '2.0.0'),
  ];
  repo = temporaryFolder({ 'sources.yaml': SOURCES, 'releases.yaml': yaml(...releases) });
});
afterAll(() => Promise.all([repository.stop(), registry.stop()]));

async function listed(fixture) {
  const folder = temporaryFolder();
  cpSync(join(ROOT, 'fixtures/repos', fixture), folder, { recursive: true });
  const report = await audited(folder, { list: true });
  return {
    ...report,
    rows: report.targets.map(
      ({ name, pin }) => `${name} ${pin.version ?? '-'} ${pin.location.file}:${pin.location.line}`,
    ),
  };
}

test('--list gives each Flux release for each cluster, and notes those that float', async () => {
  const report = await listed('flux');
  expect(report.rows).toEqual([
    'production/team/shop 1.1.0 apps/production/shop.yaml:8',
    'staging/team/cache 2.x apps/staging/cache.yaml:9',
    'staging/team/shop 1.0.0 apps/base/shop.yaml:18',
    'unreached/docs/wiki 0.3.0 retired/wiki.yaml:11',
  ]);
  expect(rulesOf(report, 'note')).toEqual(['staging/team/cache pin-floats']);
  expect(report.notChecked).toMatchObject([
    { target: 'unreached/docs/wiki', why: expect.stringContaining('HelmRepository docs/gone') },
  ]);
});

test("--list follows Argo CD's app of apps, sets and umbrella charts", async () => {
  expect((await listed('argocd')).rows).toEqual([
    'east/shop-production 1.0.0 apps/shop.yaml:22',
    'lab/shop-staging 1.1.0 apps/shop.yaml:22',
    'monitoring/metrics 3.2.1 charts/monitoring/Chart.yaml:6',
    'monitoring/sessions 2.0.0 charts/monitoring/Chart.yaml:10',
    'root - root.yaml:11',
  ]);
});

test('--to latest finds the highest version that passes, past a break, and merged shards equal the whole', async () => {
  const args = [
    'audit',
    repo,
    '--to',
    'latest',
    ...Object.entries(mirrors).map(([from, to]) => `--mirror=${from}=${to}`),
  ];
  const whole = await reportOf(args);
  const blocked = {
    newest: '2.0.0',
    verdict: 'fail',
    highestPassing: '1.2.0',
    blockedBy: { version: '2.0.0', rule: 'immutable-field-changed' },
  };
  expect(Object.fromEntries(whole.targets.map(({ name, plan }) => [name, plan]))).toMatchObject({
    'team/http': blocked,
    'team/oci': blocked,
    'team/range': { newest: '2.0.0', verdict: 'fail' },
    'team/newest': { newest: '2.0.0', verdict: 'pass' },
  });

  const folder = temporaryFolder();
  const files = [0, 1, 2].map((index) => join(folder, `${index}.json`));
  for (const [index, file] of files.entries())
    await hermesCheck([...args, '--offline', '--shard', `${index}/3`, '-o', `json=${file}`]);
  expect(await reportOf(['merge', ...files])).toEqual(whole);

  const refusal = (message) => ({ code: 2, stderr: expect.stringContaining(message) });
  expect(await hermesCheck(['merge', files[0], files[1]])).toMatchObject(refusal('shard 2/3 is missing'));
  expect(await hermesCheck(['merge', ...files, files[1]])).toMatchObject(refusal('it is shard 1/3, and so is'));
  await hermesCheck(['audit', repo, '--list', '--shard', '2/3', '-o', `json=${files[2]}`]);
  expect(await hermesCheck(['merge', ...files])).toMatchObject(refusal('its mode is --list'));
  writeFileSync(files[2], '{"schemaVersion": 1, "verd');
  expect(await hermesCheck(['merge', ...files])).toMatchObject(refusal('not a whole JSON report'));
});

test('--to patch stays within the minor version, and --only narrows the targets', async () => {
  const { targets } = await audited(repo, { to: 'patch', only: ['http'], mirrors });
  expect(targets).toMatchObject([
    { name: 'team/http', plan: { newest: '1.0.1', verdict: 'pass', highestPassing: '1.0.1' } },
  ]);
});

test('candidates are releases of the same series of tags', () => {
  expect(versionsAfter('v1.0.0', ['2.0.0', 'v1.1.0', '1.1.0', 'v1.2.0-rc.1', 'latest', 'v0.9.0'], 'minor')).toEqual([
    'v1.1.0',
  ]);
  expect(versionsAfter('shop-1.0.0', ['shop-1.1.0', 'wiki-3.0.0', '2.0.0'], 'latest')).toEqual(['shop-1.1.0']);
});

test('a long history is searched in few steps, and a mended break does not end the search', async () => {
  const tried = new Set();
  const faultsAt = async (index) => (
    tried.add(index),
    index > 150 ? ['selector'] : index > 20 && index < 120 ? ['schema'] : []
  );
  expect(await highestPassing(200, faultsAt)).toBe(150);
  expect(tried.size).toBeLessThan(30);
  expect(await highestPassing(5, async () => ['always'])).toBe(-1);
});

test('with no mode, what the charts render is scanned, and --exclude leaves a folder out', async () => {
  const files = {
    'sources.yaml': SOURCES,
    'old.yaml': yaml(helmRelease('old', '0.1.0')),
    'archive/gone.yaml': yaml(helmRelease('gone', '9.9.9')),
  };
  const knowledge = knowledgeOf({ today: '2026-07-28', versions: new Map([['kubernetes', '1.34.0']]) });
  const report = await audited(temporaryFolder(files), { mirrors, knowledge, exclude: ['./archive/'] });
  expect(namesOf(report)).toEqual(['team/old']);
  expect(rulesOf(report, 'rejected')).toEqual(['team/old removed-api']);
});

test('shards of one tree have one digest wherever it lies, and those of another tree do not merge', async () => {
  const shardOf = async (version, index) => {
    const tree = temporaryFolder({ 'sources.yaml': SOURCES, 'shop.yaml': yaml(helmRelease('shop', version)) });
    return { file: `${index}.json`, report: await audited(tree, { list: true, shard: { index, count: 2 } }) };
  };
  const [first, same, other] = await Promise.all([shardOf('1.0.0', 1), shardOf('1.0.0', 2), shardOf('2.0.0', 2)]);
  expect(mergeReports([first, same]).targets).toHaveLength(1);
  expect(() => mergeReports([first, other])).toThrow(/2\.json.*another tree/);
});
