import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gitRepo } from '../gitops/support';
import { temporaryFolder } from '../support/files';
import { hermesCheck, reportOf, succeed } from '../support/programs';
import { shop } from './charts';

const [v1, v2, v3] = [1, 2, 3].map(shop);
const read = (cwd, name) => readFileSync(join(cwd, name), 'utf8');
const rulesOf = ({ findings }) =>
  findings.filter(({ severity }) => severity !== 'info').map(({ rule, path }) => `${rule} ${path}`);
const PASSWORD = 'Zq7-horse-battery';

test('each file is rewritten where it sets the key, the result passes, and a second run changes nothing', async () => {
  const cwd = temporaryFolder({
    'base.yaml': '\uFEFFcolour: blue\r\ngreeting: hi # all\r\n',
    'prod.yaml': "greeting: 'good day'\n",
  });
  const args = ['diff', v1, v2, '-f', 'base.yaml', '-f', 'prod.yaml', '--fix'];
  const after = ['\uFEFFcolour: blue\r\nserver:\r\n  greeting: hi # all\r\n', "server:\n  greeting: 'good day'\n"];

  const first = await reportOf(args, { cwd });
  expect([first.code, read(cwd, 'base.yaml'), read(cwd, 'prod.yaml')]).toEqual([0, ...after]);
  expect(first.targets[0].fix.changed.map(({ location }) => location)).toEqual([
    { file: 'base.yaml', line: 2 },
    { file: 'prod.yaml', line: 1 },
  ]);
  const second = await reportOf(args, { cwd });
  expect([second.targets[0].fix.changed, read(cwd, 'base.yaml'), read(cwd, 'prod.yaml')]).toEqual([[], ...after]);
});

test('--dry-run writes nothing, and only its patch, which git takes, shows a secret', async () => {
  const before = `\uFEFFdb:\r\n  password: ${PASSWORD}\r\ngreeting: hi`;
  const root = await gitRepo({ 'my app/values.yaml': before });
  const cwd = join(root, 'my app');
  const formats = ['json', 'sarif', 'markdown', 'html'];
  const outputs = formats.map((format) => `--output=${format}=${format}.out`);
  const { code, stdout, stderr } = await hermesCheck(
    ['diff', v1, v2, '-f', 'values.yaml', '--fix', '--dry-run', ...outputs],
    { cwd },
  );
  expect([code, read(cwd, 'values.yaml')]).toEqual([0, before]);
  expect([stderr, ...formats.map((format) => read(cwd, `${format}.out`))].join()).not.toContain(PASSWORD);

  await succeed('git', ['apply'], { cwd, input: stdout });
  expect(read(cwd, 'values.yaml')).toBe(`\uFEFFdatabase:\r\n  auth: ${PASSWORD}\r\nserver:\r\n  greeting: hi`);
});

test.each(['--output=json=missing/report.json', '--output=json=.', '--write-baseline=missing/baseline.json'])(
  'nothing is rewritten when %s has nowhere to go',
  async (flag) => {
    const cwd = temporaryFolder({ 'values.yaml': 'greeting: hi\n' });
    const { code } = await hermesCheck(['diff', v1, v2, '-f', 'values.yaml', '--fix', flag], { cwd });
    expect([code, read(cwd, 'values.yaml')]).toEqual([2, 'greeting: hi\n']);
  },
);

test('a refused key is commented out, and still fails the run', async () => {
  const cwd = temporaryFolder({ 'values.yaml': 'colour: blue\ngreeting: hi\n' });
  const report = await reportOf(['diff', v1, v3, '-f', 'values.yaml', '--fix'], { cwd });
  expect([report.code, rulesOf(report)]).toEqual([1, ['values-key-not-carried colour']]);
  expect(read(cwd, 'values.yaml')).toMatch(/^# hermes-check .*\n# colour: blue\nserver:\n {2}greeting: hi\n$/);
});

test('flags are printed anew, without a secret, and stay findings until they are changed', async () => {
  const report = await reportOf(['diff', v1, v2, '--set', `greeting=hi,db.password=${PASSWORD}`, '--fix']);
  const { add, drop } = report.targets[0].fix.flags;
  expect([report.code, add.toSorted(), drop.toSorted()]).toEqual([
    1,
    ["--set-string 'database.auth=<from db.password>'", '--set-string server.greeting=hi'],
    ['db.password', 'greeting'],
  ]);
  expect(JSON.stringify(report)).not.toContain(PASSWORD);
});

test('without --fix, a finding carries its edits, and SARIF a fix that leaves the secret out', async () => {
  const cwd = temporaryFolder({ 'values.yaml': `greeting: hi\ncolour: blue\ndb:\n  password: ${PASSWORD}\n` });
  const report = await reportOf(['diff', v1, v2, '-f', 'values.yaml', '-o', 'sarif=out.sarif'], { cwd });
  expect(report.findings.find(({ path }) => path === 'greeting').edits).toEqual([
    { op: 'move', from: ['greeting'], to: ['server', 'greeting'] },
  ]);
  const sarif = read(cwd, 'out.sarif');
  const changes = JSON.parse(sarif).runs[0].results.flatMap(({ fixes = [] }) => fixes[0]?.artifactChanges ?? []);
  expect(
    changes.map(({ artifactLocation, replacements: [{ deletedRegion, insertedContent }] }) => [
      artifactLocation.uri,
      deletedRegion,
      insertedContent.text,
    ]),
  ).toEqual([
    ['values.yaml', { startLine: 1, startColumn: 1, endLine: 1, endColumn: 1 }, 'server:\n  '],
    ['values.yaml', { startLine: 3, startColumn: 1, endLine: 4, endColumn: 11 }, 'database:\n  auth'],
  ]);
  expect(sarif).not.toContain(PASSWORD);
});
