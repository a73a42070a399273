import { chmodSync, cpSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { Sources } from '../../src/sources/cache';
import { loadChart } from '../../src/sources/helm/chart-files';
import { mirrorOf } from '../../src/util/address';
import {
  CHARTS,
  SOURCES,
  THIS_REPO,
  application,
  chartSource,
  commit,
  fluxSource,
  gitRepo,
  helmRelease,
  object,
  pathSource,
  yaml,
} from '../gitops/support';
import { packageChart, startHelmRepository, startOciRegistry } from '../support/chart-servers';
import { temporaryFolder } from '../support/files';
import { HELM, hermesCheck, succeed } from '../support/programs';
import { audited, rulesOf, shopChart } from './support';

const PASSWORD = 'MARKED-PASSWORD';

let open, guarded, cache;
beforeAll(async () => {
  const quotes = shopChart('3.0.0', { files: { 'templates/NOTES.txt': '{{ fail (toJson .Values) }}' } });
  const charts = [shopChart('1.0.0'), shopChart('1.1.0'), quotes];
  [open, guarded] = await Promise.all([
    startHelmRepository(charts),
    startHelmRepository(charts, { login: `me:${PASSWORD}` }),
  ]);
});
afterAll(() => [open, guarded].forEach((server) => server.stop()));
beforeEach(() => void vi.stubEnv('HERMES_CHECK_CACHE', (cache = temporaryFolder())));
afterEach(() => vi.unstubAllEnvs());

const app = (source) => ({ 'app.yaml': yaml(application('shop', source)) });
const bump = (repoURL) => gitRepo(app({ ...chartSource('1.0.0'), repoURL }), app({ ...chartSource('1.1.0'), repoURL }));
const cached = () => readdirSync(cache).map((name) => join(cache, name));
const blockedBy = (why) => ({
  verdict: 'incomplete',
  notChecked: [{ blocking: true, why: expect.stringContaining(why) }],
});

test('offline, only an intact cache answers; online, a corrupt entry is fetched again', async () => {
  const repo = await bump(open.url);
  expect(await audited(repo, { base: 'HEAD', offline: true })).toMatchObject(blockedBy('is not in the cache'));
  const online = await Promise.all([1, 2].map(() => audited(repo, { base: 'HEAD' })));
  expect(online.map(({ verdict }) => verdict)).toEqual(['pass', 'pass']);

  const requests = open.requests.length;
  expect(await audited(repo, { base: 'HEAD', offline: true })).toEqual(online[0]);
  expect(open.requests.length).toBe(requests);

  for (const file of cached()) writeFileSync(file, readFileSync(file).subarray(0, -9));
  expect(await audited(repo, { base: 'HEAD', offline: true })).toMatchObject(blockedBy('is corrupt in the cache'));
  expect(await audited(repo, { base: 'HEAD' })).toEqual(online[0]);
});

test('a mirror replaces whole steps of an address, and gets no credentials', () => {
  const mirrors = {
    'https://a.example.com': 'https://one',
    'https://a.example.com/x/': 'https://two',
    'ghcr.io': 'three:5000',
  };
  expect(mirrorOf('https://me:secret@a.example.com/y', mirrors)).toBe('https://one/y');
  expect(mirrorOf('https://a.example.com/x/z', mirrors)).toBe('https://two/z');
  expect(mirrorOf('oci://ghcr.io/org/shop', mirrors)).toBe('oci://three:5000/org/shop');
  expect(mirrorOf('https://a.example.com.other.example/y', mirrors)).toBeUndefined();
  expect(mirrorOf('https://a.example.com/../y', mirrors)).toBeUndefined();
});

test("the user's login goes to the repository that it is for, and to no other", async () => {
  const repositories = [
    { name: 'private', url: guarded.url, username: 'me', password: PASSWORD, pass_credentials_all: true },
  ];
  vi.stubEnv('HELM_REPOSITORY_CONFIG', join(temporaryFolder({ 'list.yaml': { repositories } }), 'list.yaml'));
  for (const { url } of [guarded, open]) {
    expect(await hermesCheck(['audit', await bump(url), '--base', 'HEAD'])).toMatchObject({ code: 0 });
  }
  expect(open.requests.filter(({ authorization }) => authorization)).toEqual([]);
});

test('a private registry is listed and pulled through Helm, by version and by digest', async () => {
  // The bcrypt of "open-sesame".
  const htpasswd = 'me:$2a$10$qR3XBUlNTGsbOlJdPPsZvewyjdP0YSZZ58Fuu756ppybyMRWR7YOG';
  const charts = ['1.0.0', '1.1.0', '2.0.0'].map((version) => shopChart(version));
  const registry = await startOciRegistry([], { htpasswd });
  try {
    const { host } = new URL(registry.url);
    await succeed(HELM.helm4, ['registry', 'login', host, '--username=me', '--password=open-sesame', '--plain-http']);
    for (const each of charts)
      await succeed(HELM.helm4, ['push', await packageChart(each), registry.url, '--plain-http']);
    const chart = { repository: registry.url, name: 'shop', version: '1.0.0' };
    expect(await new Sources().versions(chart, '1.0.0')).toEqual(['2.0.0', '1.1.0', '1.0.0']);

    const headers = {
      authorization: `Basic ${btoa('me:open-sesame')}`,
      accept: 'application/vnd.oci.image.manifest.v1+json',
    };
    const manifest = await fetch(`http://${host}/v2/charts/shop/manifests/1.1.0`, { headers });
    const { root } = await new Sources().chart({
      ...chart,
      reference: `@${manifest.headers.get('docker-content-digest')}`,
    });
    expect(loadChart(root).version).toBe('1.1.0');
  } finally {
    await registry.stop();
  }
});

test('a chart in another git repository is fetched at its tags, with its dependencies', async () => {
  const upstream = await gitRepo({ README: '' });
  for (const [version, tier] of [
    ['1.0.0', 'web'],
    ['2.0.0', 'front'],
  ]) {
    cpSync(shopChart(version, { tier }), join(upstream, 'common'), { recursive: true });
    const dependencies = [{ name: 'shop', version, repository: 'file://../common' }];
    cpSync(
      temporaryFolder({ 'Chart.yaml': { apiVersion: 'v2', name: 'store', version, dependencies } }),
      join(upstream, 'chart'),
      { recursive: true },
    );
    await commit(upstream, `Release ${version}`);
    await succeed('git', ['tag', `v${version}`], { cwd: upstream });
  }
  const url = 'https://git.example.com/vendor/store';
  const release = helmRelease('shop', undefined, {
    chart: { spec: { chart: './chart', sourceRef: { kind: 'GitRepository', name: 'store' } } },
  });
  const pin = (tag) => ({ 'all.yaml': yaml(fluxSource('GitRepository', 'store', { url, ref: { tag } }), release) });
  const repo = await gitRepo(pin('v1.0.0'), pin('v2.0.0'));
  for (const offline of [false, true]) {
    const report = await audited(repo, { base: 'HEAD', offline, mirrors: { [url]: upstream } });
    expect(rulesOf(report, 'rejected')).toEqual(['team/shop immutable-field-changed']);
  }
});

test("no report, log or cache entry holds a URL's credentials or a Secret's values", async () => {
  const url = guarded.url.replace('//', `//me:${PASSWORD}@`);
  const secret = object('v1', 'Secret', 'values', {
    stringData: { 'values.yaml': 'greeting: Markedword', one: 'MARKED-VALUE' },
  });
  const valuesFrom = [
    { kind: 'Secret', name: 'values' },
    { kind: 'Secret', name: 'values', valuesKey: 'one', targetPath: 'a' },
  ];
  const pins = (version) => ({
    'all.yaml': yaml(
      fluxSource('HelmRepository', 'http', { url }),
      secret,
      helmRelease('shop', version, { valuesFrom }),
      helmRelease('gone', version, {}, { chart: 'gone' }),
    ),
  });
  const { code, stdout, stderr } = await hermesCheck([
    'audit',
    await gitRepo(pins('1.0.0'), pins('3.0.0')),
    '--base=HEAD',
    '--debug',
    '-o',
    'json',
  ]);
  expect([code, stdout]).toEqual([1, expect.stringContaining('render-failed')]);
  expect([stdout, stderr, ...cached().map((file) => readFileSync(file, 'latin1'))].join()).not.toMatch(/marked/i);
});

describe('a program that misbehaves never gives a pass', () => {
  const faking = (name, script) => {
    const folder = temporaryFolder({ [name]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(folder, name), 0o755);
    return { PATH: `${folder}:${process.env.PATH}`, ...(script.includes('sleep') && { HERMES_CHECK_TIMEOUT: '2' }) };
  };

  test.each([
    ['helm', 'fails', 'echo "Error: broken" >&2; exit 1'],
    ['helm', 'prints nothing', 'exit 0'],
    ['helm', 'hangs', 'exec sleep 600'],
    ['git', 'fails', 'echo "fatal: broken" >&2; exit 128'],
    ['git', 'hangs', 'exec sleep 600'],
    ['git', 'prints half', 'PATH=${PATH#*:}; git "$@" | head -c 60'],
  ])('%s %s', async (name, _, script) => {
    const { code, stderr } = await hermesCheck(['audit', await bump(open.url), '--base', 'HEAD'], {
      env: faking(name, script),
    });
    expect(code).toBe(2);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});

describe('a pull request cannot reach outside the repo', () => {
  const outside = temporaryFolder({ 'values.yaml': 'greeting: MARKED\n' });
  const file = join(outside, 'values.yaml');
  const up = `${'../'.repeat(12)}${file}`;
  const vendor = (repoURL, targetRevision = 'v1.0.0') => ({ repoURL, targetRevision, path: 'elsewhere' });

  test.each([
    ['a values file above', pathSource('chart', { helm: { valueFiles: [up] } }), 'outside the repository'],
    ['a linked values file', pathSource('chart', { helm: { valueFiles: ['../link'] } }), 'outside the repository'],
    [
      "a file parameter's name",
      pathSource('chart', { helm: { fileParameters: [{ name: `a=${file},b`, path: 'Chart.yaml' }] } }),
      'not the name of a value',
    ],
    ['a path above', pathSource(up), 'outside the repository'],
    ['a link in a chart', pathSource('linked'), 'leads out of the repository'],
    ['a dependency above', pathSource('needy'), 'outside the repository'],
    ['a git transport', vendor('ext::sh -c id'), 'not the address of a git server'],
    ['a git folder', vendor(`file://${outside}`), 'not the address of a git server'],
    ['an option as address', vendor('--upload-pack=id'), 'not the address of a git server'],
    ['an option as revision', vendor('https://127.0.0.1/x', '--upload-pack=id-1.0.0'), 'is no git revision'],
    ['an option as chart', { ...chartSource('1.0.0'), chart: '--untar' }, 'not the name of a chart'],
    ["a Helm plugin's scheme", { ...chartSource('1.0.0'), repoURL: 's3://bucket' }, 'not an HTTP or OCI repository'],
  ])('%s', async (_, source, complaint) => {
    const chart = { apiVersion: 'v2', name: 'shop', version: '1.0.0' };
    const dependencies = [{ name: 'shop', repository: `file://${outside}` }];
    const repo = await gitRepo(
      { 'chart/Chart.yaml': chart, 'linked/Chart.yaml': chart, 'needy/Chart.yaml': { ...chart, dependencies } },
      app(source),
    );
    for (const link of ['link', 'linked/values.yaml']) symlinkSync(file, join(repo, link));
    expect(await audited(repo, { base: 'HEAD', mirrors: { [CHARTS]: open.url, [THIS_REPO]: repo } })).toMatchObject(
      blockedBy(complaint),
    );
  });

  test('nor through a mirror in its config file', async () => {
    const repo = temporaryFolder({
      'sources.yaml': SOURCES,
      '.hermes-check.yaml': { version: 1, mirrors: { 'https://git.example.com': outside } },
    });
    expect(await hermesCheck(['audit', repo, '--list'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('use --mirror for a folder'),
    });
  });
});
