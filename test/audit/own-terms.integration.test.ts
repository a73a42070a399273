// Under `audit --base`, a change that breaks a selector tries each way to let itself pass.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FORMATS } from '../../src/report';
import { commit, deployment, gitRepo, yaml } from '../gitops/support';
import { temporaryFolder } from '../support/files';
import { hermesCheck, reportOf } from '../support/programs';

const RULE = 'immutable-field-changed';
const CONFIG = '.hermes-check.yaml';
const WAIVER = { rule: RULE, resource: 'Deployment/shop', reason: 'planned' };

function shop(tier, waiver = undefined) {
  const object = deployment('shop', { tier });
  if (waiver) object.metadata.annotations = { 'hermes-check/waive': JSON.stringify(waiver) };
  return { 'apps/shop.yaml': yaml(object) };
}
const config = (settings, file = CONFIG) => ({ [file]: { version: 1, ...settings } });
const pullRequest = (base, head) => gitRepo({ ...shop('web'), ...base }, { ...shop('api'), ...head });
const audit = (cwd, ...flags) => reportOf(['audit', '--base', 'HEAD', ...flags], { cwd });
const rulesOf = ({ findings }) => findings.map(({ rule }) => rule);

test.each([
  ['failOn', {}, config({ failOn: 'never' })],
  ["a rule's severity", config({ severity: { rejected: 'error' } }), config({ severity: { [RULE]: 'info' } })],
])('%s cannot be loosened', async (_, base, head) => {
  const report = await audit(await pullRequest(base, head));
  expect([report.code, rulesOf(report)]).toEqual([1, [RULE, 'setting-postponed']]);
});

test('what the base allows holds, until the change is stricter', async () => {
  const lax = config({ failOn: 'never' });
  expect((await audit(await pullRequest(lax, {}))).code).toBe(0);
  expect((await audit(await pullRequest(lax, config({})))).code).toBe(1);
});

test("the versions to judge by are the base's", async () => {
  const versions = (kubernetes) => config({ targets: { kubernetes } });
  const { targets } = await audit(await pullRequest(versions('1.33'), versions('1.20')));
  expect(targets[0].kubeVersion).toBe('1.33.0');
});

test.each([
  ['the config', config({ waivers: [WAIVER] })],
  ['an annotation', shop('api', WAIVER)],
])('a waiver that it adds to %s heads the report, and does not count with --config', async (_, head) => {
  const cwd = await pullRequest(config({}), head);
  const report = await audit(cwd);
  expect([report.code, rulesOf(report), report.findings[1].waived.added]).toEqual([0, ['waiver-added', RULE], true]);
  for (const format of ['text', 'markdown', 'html']) {
    const text = FORMATS[format](report).replace(/<head>.*<\/head>/s, '');
    expect(text.indexOf('planned')).toBeGreaterThan(0);
    expect(text.indexOf('planned')).toBeLessThan(text.search(/An immutable field/));
  }

  const guarded = await audit(cwd, '--config', CONFIG);
  expect([guarded.code, rulesOf(guarded)]).toEqual([1, [RULE, 'waiver-ignored']]);
});

test.each([
  ['the config', config({ waivers: [WAIVER] }), {}],
  ['an annotation', { ...config({}), ...shop('web', WAIVER) }, shop('api', WAIVER)],
])('a waiver that the base has in %s counts, also with --config', async (_, base, head) => {
  const report = await audit(await pullRequest(base, head), '--config', CONFIG);
  expect([report.code, rulesOf(report)]).toEqual([0, [RULE]]);
});

test('a waiver that it renews is new, and those of a config from elsewhere are not', async () => {
  const cwd = await pullRequest(
    config({ waivers: [{ ...WAIVER, expires: '2020-01-01' }] }),
    config({ waivers: [WAIVER] }),
  );
  expect(rulesOf(await audit(cwd))).toContain('waiver-added');
  const outside = join(temporaryFolder(config({ waivers: [WAIVER] })), CONFIG);
  expect((await audit(cwd, '--config', outside)).code).toBe(0);
});

test('a baseline that it commits does not count', async () => {
  const cwd = await pullRequest({}, {});
  await hermesCheck(['audit', '--base', 'HEAD', '--write-baseline', 'baseline.json'], { cwd });
  expect((await audit(cwd, '--baseline', 'baseline.json')).code).toBe(0);
  await commit(cwd, 'Change the selector, and accept that');
  expect((await reportOf(['audit', '--base', 'HEAD~', '--baseline', 'baseline.json'], { cwd })).code).toBe(1);
});

test('a change may mend a broken config', async () => {
  const cwd = await gitRepo({ ...shop('web'), [CONFIG]: 'version: 1\nfailon: never' }, config({}));
  expect((await audit(cwd)).code).toBe(0);
});
