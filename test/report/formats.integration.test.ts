import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import reportSchema from '../../schemas/report.schema.json';
import { FORMATS } from '../../src/report';
import { validated } from '../../src/yaml/validate';
import { temporaryFolder } from '../support/files';
import { ROOT, hermesCheck } from '../support/programs';
import { sarifRun } from './sarif';

const DEMO = 'diff shop-1.4.0 shop-2.0.0 --release shop -n team -f values.yaml --objects cart.yaml'.split(' ');

test.each(Object.keys(FORMATS))('%s shows a failing upgrade, with exit code 1', async (format) => {
  const { code, stdout, stderr } = await hermesCheck([...DEMO, '-o', format], { cwd: join(ROOT, 'fixtures/demo') });
  expect({ code, stderr }).toEqual({ code: 1, stderr: '' });
  for (const said of ['immutable-field-changed', 'spec.selector', '--cascade=orphan', 'cart.yaml'])
    expect(stdout).toContain(said);
});

test('one run writes several formats, with paths from the top of the repository, and adds to the job summary', async () => {
  const folder = temporaryFolder({ summary: 'an earlier step\n' });
  const files = ['sarif', 'gitlab', 'json'].flatMap((format) => ['-o', `${format}=${join(folder, format)}`]);
  const cwd = join(
    temporaryFolder({ '.git/HEAD': '', 'my apps/cart.yaml': readFileSync(join(ROOT, 'fixtures/demo/cart.yaml')) }),
    'my apps',
  );
  const charts = ['shop-1.4.0', 'shop-2.0.0'].map((chart) => join(ROOT, 'fixtures/demo', chart));
  const { stdout } = await hermesCheck(
    ['diff', ...charts, '--objects', join(cwd, 'cart.yaml'), '-o', 'github', ...files],
    {
      cwd,
      env: { GITHUB_STEP_SUMMARY: join(folder, 'summary') },
    },
  );
  const read = (name) => readFileSync(join(folder, name), 'utf8');

  expect(stdout).toContain('::error file=my apps/cart.yaml,line=7,title=');
  expect(stdout).not.toContain('file=templates/');
  expect(JSON.parse(read('gitlab')).map(({ location }) => location)).toContainEqual({
    path: 'my apps/cart.yaml',
    lines: { begin: 7 },
  });
  expect(
    sarifRun(read('sarif')).results.map(({ locations }) => locations[0].physicalLocation.artifactLocation.uri),
  ).toContain('my%20apps/cart.yaml');
  expect(read('summary')).toMatch(/^an earlier step\n### ❌ hermes-check: FAIL/);
  expect(validated(JSON.parse(read('json')), { file: 'report' }, reportSchema).verdict).toBe('fail');
});

test('a finding in a local chart is placed at its template, or at Chart.yaml when it has none', async () => {
  const cwd = temporaryFolder({ '.git/HEAD': '' });
  cpSync(join(ROOT, 'fixtures/demo/shop-2.0.0'), join(cwd, 'charts/shop'), { recursive: true });
  const args = ['diff', join(ROOT, 'fixtures/demo/shop-1.4.0'), './shop/', '-o', 'gitlab', '-o', 'json=../report.json'];
  const { stdout } = await hermesCheck(args, { cwd: join(cwd, 'charts') });
  const paths = Object.fromEntries(JSON.parse(stdout).map(({ check_name, location }) => [check_name, location.path]));
  expect(paths).toMatchObject({
    'immutable-field-changed': 'charts/shop/templates/deployment.yaml',
    'permission-lost': 'charts/shop/Chart.yaml',
  });
  const [finding] = JSON.parse(readFileSync(join(cwd, 'report.json'), 'utf8')).findings;
  expect(finding.location).toEqual({ file: 'templates/deployment.yaml' });
});
