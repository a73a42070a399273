import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { waiverFor } from '../../src/verdict/waivers';
import { temporaryChart, temporaryFolder, writeFiles } from '../support/files';
import { deployment, reselected } from '../support/objects';
import { hermesCheck, reportOf } from '../support/programs';

const RULE = 'immutable-field-changed';
const DIFF = ['diff', 'old.json', 'new.json', '-n', 'team', '--engine', 'helm4', '--today', '2026-08-01'];

const repo = (config, files = {}) =>
  temporaryFolder({ 'old.json': deployment(), 'new.json': reselected(), '.hermes-check.yaml': config, ...files });
const withWaiver = (waiver, files) =>
  reportOf(DIFF, { cwd: repo({ version: 1, waivers: [{ rule: RULE, reason: 'planned', ...waiver }] }, files) });

describe('a waiver', () => {
  test.each([
    { resource: 'Deployment/shop' },
    { resource: 'Deployment/team/*' },
    { path: 'spec' },
    { path: 'spec.selector', target: 'rel*', expires: '2026-08-01' },
  ])('with %j accepts the finding, which stays in the report', async (waiver) =>
    expect(await withWaiver(waiver)).toMatchObject({
      code: 0,
      findings: [{ rule: RULE, waived: { reason: 'planned' } }],
    }),
  );

  test.each([
    { resource: 'Deployment/other/shop' },
    { resource: 'Deployment/sho' },
    { path: 'spec.select' },
    { fingerprint: 'abcdefabcdefabcd' },
  ])('with %j accepts nothing, and is reported as unused', async (waiver) =>
    expect(await withWaiver(waiver)).toMatchObject({
      code: 1,
      findings: [{ rule: RULE }, { rule: 'waiver-unused', location: { file: '.hermes-check.yaml', line: 4 } }],
    }),
  );

  test('stops working after its date', async () => {
    expect(await withWaiver({ path: 'spec', expires: '2026-07-31' })).toMatchObject({
      code: 1,
      findings: [{ rule: RULE }, { rule: 'waiver-expired' }],
    });
  });

  test('stops working after its chart version', async () => {
    const cwd = repo({ version: 1, waivers: [{ rule: RULE, path: 'spec', reason: 'planned', untilVersion: '2.0.0' }] });
    const to = (version) =>
      reportOf(['diff', 'old.json', temporaryChart({ 'templates/main.yaml': reselected() }, { version })], { cwd });
    expect((await to('2.0.0')).code).toBe(0);
    expect((await to('2.0.1')).code).toBe(1);
  });

  test('works by fingerprint, and as the report offers it', async () => {
    const [finding] = (await reportOf(DIFF, { cwd: repo({ version: 1 }) })).findings;
    expect((await withWaiver({ fingerprint: finding.fingerprint })).code).toBe(0);
    expect((await reportOf(DIFF, { cwd: repo(`version: 1\nwaivers:\n${waiverFor(finding)}`) })).code).toBe(0);
  });

  test('in an annotation covers its own object only', async () => {
    const annotations = { 'hermes-check/waive': `- rule: ${RULE}\n  reason: planned\n` };
    const list = (...items) => ({ apiVersion: 'v1', kind: 'List', items });
    const files = {
      'old.json': list(deployment(), deployment({ name: 'cart' })),
      'new.json': list(reselected({ metadata: { annotations } }), reselected({ name: 'cart' })),
    };
    const { findings } = await reportOf(DIFF, { cwd: repo({ version: 1 }, files) });
    expect(findings.map(({ resource, waived }) => [resource.name, waived?.reason])).toEqual([
      ['cart', undefined],
      ['shop', 'planned'],
    ]);
  });
});

describe('the config', () => {
  test('sets severity by effect, and by rule above that', async () => {
    const run = (config) => reportOf(DIFF, { cwd: repo({ version: 1, ...config }) });
    expect(await run({ severity: { rejected: 'warning' } })).toMatchObject({
      code: 0,
      findings: [{ severity: 'warning' }],
    });
    expect((await run({ severity: { rejected: 'warning' }, failOn: 'warning' })).code).toBe(1);
    expect((await run({ severity: { rejected: 'warning', [RULE]: 'error' } })).code).toBe(1);
  });

  test('is found from a folder below it, and its paths are relative to itself', async () => {
    const files = {
      '.git/HEAD': '',
      'apps/old.json': deployment({ name: 'cart' }),
      'apps/new.json': deployment(),
      'own/shop.json': deployment(),
    };
    const root = repo(
      '\ufeffversion: 1\r\nobjects: [own]\r\ntargets: {kubernetes: "1.30"}\r\nwaivers:\r\n# none\r\n',
      files,
    );
    const report = await reportOf(DIFF, { cwd: `${root}/apps` });
    expect(report.targets[0].kubeVersion).toBe('1.30.0');
    expect(report.findings[0].rule).toBe('object-not-owned');
  });

  test.each([
    ['version: 1\nwavers: []', ':2: wavers is not a known key; did you mean "waivers"?'],
    ['version: 2', ':1: version must be 1'],
    ['failOn: error', 'needs the key version'],
    ['version: 1\ntargets: {kubernetes: 1.30}', ':2: targets.kubernetes must be text; put it in quotes'],
    ['version: 1\nseverity: {braking: info}', ':2: there is no rule "braking"; did you mean "breaking"?'],
    [`version: 1\nwaivers:\n- {rule: ${RULE}, path: spec}`, ':3: waivers[0] needs the key reason'],
    [`version: 1\nwaivers:\n- {rule: ${RULE}, reason: all}`, ':3: a waiver needs a resource, a path or a fingerprint'],
    [`version: 1\nwaivers:\n- {rule: ${RULE}, reason: a, path: b, expires: 1/2/2027}`, 'must look like "2027-03-31"'],
    ['version: 1\nobjects: [..]', ':2: .. leads outside the repository'],
    ['version: 1\nmirrors: {"https://a.example": /srv}', ':2: a mirror here must be'],
  ])('refuses %j', async (config, problem) => {
    expect(await hermesCheck(DIFF, { cwd: repo(config) })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(problem),
    });
  });
});

test('a baseline accepts the findings that it saw, and no later ones', async () => {
  const cwd = repo({ version: 1 });
  expect((await reportOf([...DIFF, '--write-baseline', 'baseline.json'], { cwd })).code).toBe(0);
  expect(JSON.parse(readFileSync(`${cwd}/baseline.json`, 'utf8'))).toMatchObject({
    version: 2,
    findings: [{ rule: RULE, resource: 'Deployment/team/shop' }],
  });
  expect(await reportOf([...DIFF, '--baseline', 'baseline.json'], { cwd })).toMatchObject({
    code: 0,
    findings: [{ waived: { reason: 'in the baseline' } }],
  });

  writeFiles(cwd, { 'old.json': deployment({ name: 'cart' }), 'new.json': reselected({ name: 'cart' }) });
  expect((await reportOf([...DIFF, '--baseline', 'baseline.json'], { cwd })).code).toBe(1);
});

test('no baseline is written when the new chart does not render, however that is weighed', async () => {
  const cwd = repo({ version: 1, severity: { rejected: 'info' } });
  const broken = temporaryChart({ 'templates/main.yaml': '{{ fail "no" }}' });
  expect((await hermesCheck(['diff', 'old.json', broken, '--write-baseline', 'baseline.json'], { cwd })).code).toBe(2);
  expect(existsSync(`${cwd}/baseline.json`)).toBe(false);
});
