import { once } from 'node:events';
import { chmodSync, createReadStream, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { temporaryFolder, writeFiles } from '../support/files';
import { HELM, ROOT, execute, succeed } from '../support/programs';
import { NPM_ENV, VERSION, installedClone, commitAll, expectToCheckUpgrade, freshClone } from './clone';

const BUILDS = { timeout: 600_000 };
const ARCHIVE = `hermes-check-${VERSION}.tgz`;
const PLATFORM_ARCHIVE = `hermes-check-${VERSION}-${process.platform}-${process.arch}.tgz`;

let built, releases, folder;

/** A Helm with no plugin yet. Its home has a space, as on many a laptop. */
function newHelm(engine, more = {}) {
  const env = {
    ...NPM_ENV,
    HELM_DATA_HOME: join(temporaryFolder(), 'helm data'),
    HELM_CACHE_HOME: temporaryFolder(),
    ...more,
  };
  const run = (...args) => execute(HELM[engine], args, { cwd: temporaryFolder(), env });
  const unsigned = engine === 'helm4' ? ['--verify=false'] : [];
  return {
    run,
    install: (source) => run('plugin', 'install', source, ...(source.includes('://') ? unsigned : [])),
    expectToWork: () => expectToCheckUpgrade([HELM[engine], 'hermes-check'], env),
  };
}

function expectSuccess({ code, stderr }) {
  expect(code, stderr).toBe(0);
}

/** A PATH with a shell and Helm, and no Node. */
function pathWithoutNode(engine) {
  const bin = temporaryFolder();
  symlinkSync('/bin/sh', join(bin, 'sh'));
  symlinkSync(HELM[engine], join(bin, 'helm'));
  return bin;
}

/** The install from a folder pays for a real `npm ci`. Here that one command links to the checkout's packages instead. */
function withQuickNpm() {
  const npm = '#!/bin/sh\nif [ "$1" = ci ]; then ln -s "$PACKAGES" node_modules; else PATH=${PATH#*:} npm "$@"; fi\n';
  const bin = temporaryFolder({ npm });
  chmodSync(join(bin, 'npm'), 0o755);
  return { PATH: `${bin}:${process.env.PATH}`, PACKAGES: join(ROOT, 'node_modules') };
}

beforeAll(async () => {
  [built, folder] = await Promise.all([installedClone(), freshClone('my clone')]);
  await succeed('npm', ['run', 'archive'], { cwd: built });
  await succeed(process.execPath, ['scripts/archive.mjs', '--executable'], { cwd: built });
  const server = createServer(({ url }, response) => {
    const file = join(built, 'release', basename(url));
    if (existsSync(file)) createReadStream(file).pipe(response.setHeader('content-type', 'application/gzip'));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  releases = { url: `http://127.0.0.1:${server.address().port}`, stop: () => server.close() };
}, BUILDS.timeout);
afterAll(() => releases?.stop());

describe.each(['helm3', 'helm4'])('%s installs the plugin', (engine) => {
  // The first Helm finds nothing built, and the second finds the first one's build.
  test("from a clone's folder, and leaves no packages there", BUILDS, async () => {
    const helm = newHelm(engine);
    const wasBuilt = existsSync(join(folder, 'dist'));
    const installed = await helm.install(folder);
    expectSuccess(installed);
    expect(installed.stderr.includes('Building')).toBe(!wasBuilt);
    await helm.expectToWork();
    expect(existsSync(join(folder, 'node_modules'))).toBe(false);
    expect(await succeed('git', ['status', '--porcelain'], { cwd: folder })).toBe('');
  });

  test('from a git URL, and updates it', BUILDS, async () => {
    const [helm, origin] = [newHelm(engine, withQuickNpm()), await freshClone()];
    expectSuccess(await helm.install(`file://${origin}`));
    await helm.expectToWork();

    const manifest = JSON.parse(readFileSync(join(origin, 'package.json'), 'utf8'));
    writeFiles(origin, { 'package.json': { ...manifest, version: '99.0.0' } });
    await commitAll(origin);
    expectSuccess(await helm.run('plugin', 'update', 'hermes-check'));
    expect((await helm.run('hermes-check', 'version')).stdout).toBe('99.0.0\n');
  });

  test("from a release archive's URL, with completion", async () => {
    const helm = newHelm(engine);
    expectSuccess(await helm.install(`${releases.url}/${ARCHIVE}`));
    await helm.expectToWork();

    // Helm offers a flag from both completion.yaml and plugin.complete, and shells show it once.
    const complete = async (...words) => [
      ...new Set((await helm.run('__complete', 'hermes-check', ...words)).stdout.match(/^[\w-]+/gm)),
    ];
    expect(await complete('au')).toContain('audit');
    expect(await complete('diff', '--old-val')).toEqual(['--old-values']);
    expect(await complete('shop', './chart', '--reuse')).toEqual(['--reuse-values']);
    expect(await complete('diff', '--engine', 'helm')).toEqual(['helm3', 'helm4']);
  });

  test("from a platform's archive, unpacked, with no Node", async () => {
    const [helm, unpacked] = [newHelm(engine, { PATH: pathWithoutNode(engine) }), temporaryFolder()];
    await succeed('tar', ['-xzf', join(built, 'release', PLATFORM_ARCHIVE), '-C', unpacked]);
    expectSuccess(await helm.install(unpacked));
    await helm.expectToWork();
    for (const file of ['LICENSE', 'dist/THIRD_PARTY_LICENSES.txt', 'dist/NODE_LICENSE.txt'])
      expect(existsSync(join(unpacked, file))).toBe(true);
  });

  test('and says in one line that Node is missing', async () => {
    const helm = newHelm(engine, { PATH: pathWithoutNode(engine) });
    const [installed, ran] = [await helm.install(built), await helm.run('hermes-check', 'version')];
    expect(installed.code).not.toBe(0);
    expect(ran.code).toBe(2);
    for (const { stderr } of [installed, ran])
      expect(stderr).toMatch(/^hermes-check: needs Node 20\.19 or later on PATH.*\nError: plugin.*\n$/);
  });
});

test('the executable runs with no Node', async () => {
  await expectToCheckUpgrade([join(built, 'release/hermes-check')], { PATH: pathWithoutNode('helm4') });
});

test.each(['18.20.4', '20.18.3'])('Node %s gets one line, before anything is built or loaded', async (version) => {
  const disguise = `Object.defineProperty(process.versions, 'node', { value: '${version}' });`;
  const env = { NODE_OPTIONS: `--require=${join(temporaryFolder({ 'old.js': disguise }), 'old.js')}` };
  const stderr = `hermes-check: needs Node 20.19 or later, and ${process.execPath} is ${version}\n`;
  expect(await execute(join(built, 'bin/hermes-check'), ['version'], { env })).toEqual({ code: 2, stdout: '', stderr });
  expect(await execute(join(built, 'bin/helm-plugin'), ['--setup'], { env })).toEqual({ code: 2, stdout: '', stderr });
});

test('a clone that cannot be built says why, and never runs', async () => {
  const clone = await freshClone();
  const bin = pathWithoutNode('helm4');
  symlinkSync(process.execPath, join(bin, 'node'));
  const setup = await execute(join(clone, 'bin/helm-plugin'), ['--setup'], { env: { PATH: bin } });
  expect(setup).toMatchObject({ code: 2, stderr: expect.stringContaining('could not build: npm is not on PATH') });
  const ran = await execute(join(clone, 'bin/hermes-check'), ['version']);
  expect(ran).toMatchObject({ code: 2, stderr: expect.stringMatching(/^hermes-check: it is not built yet.*\n$/) });
});

test('plugin.yaml has the version of package.json', () => {
  expect(parse(readFileSync(join(ROOT, 'plugin.yaml'), 'utf8')).version).toBe(VERSION);
});
