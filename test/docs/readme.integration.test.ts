// The manual's examples are run as they are written.
import { cpSync, existsSync, readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { allRules } from '../../src/rules';
import { parseConfig } from '../../src/verdict/config';
import { parseYaml } from '../../src/yaml/parse';
import { startGitopsRepo } from '../deploy/gitops-repo';
import { installedClone } from '../install/clone';
import { startCluster } from '../support/cluster';
import { temporaryFolder } from '../support/files';
import { HELM, ROOT, execute, succeed } from '../support/programs';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const DEMO = join(ROOT, 'fixtures/demo');

/** The code block of a page that holds `text`. */
function example(file, text) {
  return [...read(file).matchAll(/^```\w+\n([^]*?)^```/gm)].map(([, code]) => code).find((code) => code.includes(text));
}

function shell(script, { cwd = ROOT, env = {} } = {}) {
  return execute('bash', ['-c', script], { cwd, env: { ...env, PATH: `${ROOT}/bin:${process.env.PATH}` } });
}

test.each([
  ['report', '$ hermes-check diff', 1],
  ['patch', '--fix --dry-run', 0],
])('the %s that the README shows is the real one', async (_, text, code) => {
  const lines = example('README.md', text).split('\n');
  const commands = lines.filter((line) => line.startsWith('$ ')).map((line) => line.slice(2));
  expect(await shell(commands.join('\n'))).toEqual({
    code,
    stdout: lines.slice(commands.length).join('\n'),
    stderr: '',
  });
});

test('the demo ends with the expected verdict', async () => {
  // It builds, which in the checkout would pull the program from under the other tests.
  expect(await succeed('npm', ['run', '--silent', 'demo'], { cwd: await installedClone() })).toContain(
    'That is the expected verdict',
  );
});

test("the README's Helm example", async () => {
  const cluster = await startCluster();
  const env = { ...cluster.env, HELM_PLUGINS: temporaryFolder() };
  for (const part of ['plugin.yaml', 'bin', 'dist/hermes-check.js'])
    cpSync(join(ROOT, part), join(env.HELM_PLUGINS, 'hermes-check', part), { recursive: true });
  try {
    await succeed(
      HELM.helm4,
      ['install', 'shop', './shop-1.4.0', '-n', 'team', '--create-namespace', '-f', 'values.yaml'],
      { cwd: DEMO, env },
    );
    const { code, stdout } = await shell(example('README.md', 'helm hermes-check shop'), { cwd: DEMO, env });
    expect([code, stdout]).toEqual([1, expect.stringContaining('FAIL: this upgrade would be rejected')]);
  } finally {
    await cluster.stop();
  }
});

test("the README's audit examples", async () => {
  const repo = await startGitopsRepo();
  const cwd = temporaryFolder();
  await succeed(
    'bash',
    ['-c', `git clone -q ${repo.url} . && git checkout -qb bump && git branch -f main ${repo.base}`],
    { cwd },
  );
  const codes = [];
  for (const line of example('README.md', 'audit --list').trim().split('\n'))
    codes.push((await shell(line, { cwd })).code);
  repo.stop();
  expect(codes).toEqual([0, 1, 1, 0]);
});

test("the README's Application names the shipped plugin and its parameters", () => {
  const { plugin } = parseYaml(example('README.md', 'plugin:'), 'README.md').source;
  const shipped = parseYaml(read('deploy/argocd/plugin.yaml'), 'plugin.yaml');
  const names = (parameters) => parameters.map(({ name }) => name);
  expect(plugin.name).toBe(shipped.metadata.name);
  expect(names(shipped.spec.parameters.static)).toEqual(expect.arrayContaining(names(plugin.parameters)));
});

test('the example config is valid', () => {
  expect(parseConfig(example('docs/config.md', 'version: 1'), 'config.md').config.waivers).toHaveLength(1);
});

test('every link in the manual leads to a file', () => {
  const pages = [
    'README.md',
    ...readdirSync(join(ROOT, 'docs'))
      .filter((page) => page.endsWith('.md'))
      .map((page) => `docs/${page}`),
  ];
  const links = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, link]) => join(dirname(page), link)),
  );
  expect(links.filter((link) => !existsSync(join(ROOT, link)))).toEqual([]);
});

test('every rule has an id of its own, and a test that names it', () => {
  const ids = allRules.map(({ id }) => id);
  const files = readdirSync(join(ROOT, 'test'), { recursive: true }).filter((file) => file.endsWith('.ts'));
  const tests = files.map((file) => read(`test/${file}`)).join('\n');
  expect(ids.filter((id, index) => ids.indexOf(id) !== index || !tests.includes(id))).toEqual([]);
});
