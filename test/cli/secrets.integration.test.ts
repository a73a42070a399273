// Marked secrets must show up in no format, log or cache. passwords/ does the same for values, with generated ones.
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FORMATS } from '../../src/report';
import { startHelmRepository } from '../support/chart-servers';
import { temporaryChart, temporaryFolder } from '../support/files';
import { configMapTemplate, deployment } from '../support/objects';
import { hermesCheck } from '../support/programs';

const MARK = 'pL4nT3d';
const planted = (place) => `${MARK}-${place}`;

/** Everything that a run printed or left behind. */
async function outputOf(args, files = {}) {
  const [cwd, out] = [temporaryFolder(files), temporaryFolder()];
  const formats = Object.keys(FORMATS).flatMap((format) => ['-o', `${format}=${out}/report.${format}`]);
  const env = { XDG_CACHE_HOME: out, TMPDIR: out, GITHUB_STEP_SUMMARY: `${out}/summary.md` };
  const { code, stdout, stderr } = await hermesCheck([...args, ...formats, '--verbose', '--show-diff', '--debug'], {
    cwd,
    env,
  });
  const written = readdirSync(out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const text = [
    stdout,
    stderr,
    ...written.map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8')),
  ].join('\n');
  expect(text).not.toContain(MARK);
  expect(text).not.toContain(btoa(MARK).slice(0, 8));
  return { code, text };
}

const chart = (template, files = {}) => temporaryChart({ 'templates/main.yaml': template, ...files });
const secret = (data, more = {}) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'database' },
  ...more,
  ...data,
});

test('in the error of an old chart that does not render', async () => {
  const [plain, failing] = [chart(configMapTemplate('a: b')), chart('{{ fail (printf "bad %s" .Values.anything) }}')];
  expect((await outputOf(['diff', failing, plain, '--set-string', `anything=${planted('x')}`])).code).toBe(2);
});

test('in a flag that Helm cannot parse, or that does not exist', async () => {
  const plain = chart(configMapTemplate('a: b'));
  expect((await outputOf(['diff', plain, plain, '--set', `password=a,${planted('tail')}`])).code).toBe(2);
  expect((await outputOf(['diff', plain, plain, `--pasword=${planted('flag')}`])).code).toBe(2);
});

test('in a Secret that changes, while its name and keys stay readable', async () => {
  const files = {
    'old.json': secret({ data: { 'api-token': btoa(planted('old')) } }, { immutable: true }),
    'new.json': secret(
      { stringData: { 'api-token': planted('new') }, data: { broken: `${planted('plain')}!` } },
      { immutable: true },
    ),
  };
  const { code, text } = await outputOf(['diff', 'old.json', 'new.json'], files);
  expect(code).toBe(1);
  expect(text).toContain('Secret default/database');
});

test("in a plain manifest's variables and arguments", async () => {
  const job = (value) => {
    const container = {
      env: [{ name: 'DATABASE_URL', value: planted(value) }],
      args: [`--api-token=${planted(value)}-arg`],
    };
    const { spec } = deployment({ container }).spec.template;
    return {
      apiVersion: 'batch/v1',
      kind: 'Job',
      metadata: { name: 'load' },
      spec: { template: { spec: { ...spec, restartPolicy: 'Never' } } },
    };
  };
  expect(
    (await outputOf(['diff', 'old.json', 'new.json'], { 'old.json': job('old'), 'new.json': job('new') })).code,
  ).toBe(1);
});

test('in URLs and repository credentials', async () => {
  const repository = await startHelmRepository([chart(configMapTemplate('a: b'))], { login: 'reader:right' });
  const withLogin = repository.url.replace('//', `//reader:${planted('url')}@`);
  for (const flags of [
    ['--repo', withLogin],
    ['--repo', `${repository.url}?token=${planted('query')}`],
    ['--repo', repository.url, '--username', 'reader', '--password', planted('flag')],
  ]) {
    expect((await outputOf(['diff', 'shop', 'shop', ...flags])).code).toBe(2);
  }
  repository.stop();
});
