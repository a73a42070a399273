import { expect, test } from 'vitest';
import { temporaryFolder } from '../support/files';
import { hermesCheck, reportOf } from '../support/programs';
import { HALOS_REPO, INSTANCE, object, placesOf, textOf } from '../support/registry';

const CRON_JOB = textOf(object('batch/v1beta1', 'CronJob'));
const scanIn = (files, ...args) => reportOf(['scan', ...args], { cwd: temporaryFolder(files) });

test('a Halos policy repo passes with a warning for each file', async () => {
  const { code, findings, notChecked } = await scanIn(HALOS_REPO, '.');
  expect([code, notChecked]).toEqual([0, []]);
  expect(findings.map(({ location }) => location?.file)).toEqual([
    'gateway.yaml',
    'halos.yaml',
    'rings/all.yaml',
    undefined,
  ]);
});

test('a change from the Halos alias to v1 is no difference in a diff', async () => {
  const policy = HALOS_REPO['gateway.yaml'];
  const cwd = temporaryFolder({ 'old.yaml': policy, 'new.yaml': policy.replace('v1alpha1', 'v1') });
  const { code, findings, targets } = await reportOf(['diff', 'old.yaml', 'new.yaml'], { cwd });
  expect([code, findings, targets[0].objects]).toEqual([0, [], { added: 0, changed: 0, removed: 0, unchanged: 1 }]);
  const skewed = await reportOf(['diff', 'old.yaml', 'new.yaml', '--target', 'halo-server=0.0.9'], { cwd });
  expect([skewed.code, skewed.findings[0].rule]).toEqual([1, 'api-too-new']);
});

test('files are read however they were saved', async () => {
  const files = {
    'bom and crlf.YML': `\uFEFF# a\r\n---\r\n${CRON_JOB.replaceAll('\n', '\r\n')}`,
    'list.json': [{}, object('batch/v1beta1', 'CronJob')],
    'odd.manifest': CRON_JOB,
    'wide.yaml': Buffer.from(`\uFEFF${CRON_JOB}`, 'utf16le'),
  };
  const { code, findings } = await scanIn(files, '.', '--kube-version', '1.25');
  expect(code).toBe(1);
  expect(placesOf(findings).sort()).toEqual(
    ['bom and crlf.YML:3', 'list.json:4', 'odd.manifest:1', 'wide.yaml:1'].map((place) => `removed-api ${place}`),
  );
});

test('a broken manifest is reported, and other broken files are passed over', async () => {
  const files = {
    'a.yaml': `${CRON_JOB}---\napiVersion: v1\nkind: [Pod\n`,
    'notes.yaml': 'a: [',
    'b.yaml.j2': 'apiVersion: v1\nkind: Pod\n{% if a %}\n',
  };
  const { code, findings, notChecked } = await scanIn(files, '.');
  expect([code, placesOf(findings)]).toEqual([2, ['deprecated-api a.yaml:1']]);
  expect(notChecked).toMatchObject([
    { what: 'a.yaml', blocking: true },
    { what: 'b.yaml.j2', why: expect.stringContaining('template') },
  ]);
});

test('stdin is scanned, and an empty one does not pass', async () => {
  expect(placesOf((await reportOf(['scan', '-'], { input: textOf(INSTANCE) })).findings)).toEqual([
    'deprecated-field <stdin>:6',
  ]);
  expect((await reportOf(['scan', '-'])).code).toBe(2);
});

const CHART = {
  'shop/Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '2.0.0' },
  'shop/values.yaml': 'cron: false\nold: 1\n',
  'shop/templates/cron.yaml': `{{ if .Values.cron }}\n${CRON_JOB}{{ end }}\n`,
  'shop/hermes-check-registry.yaml': {
    registryVersion: 1,
    project: 'shop',
    deprecations: [{ surface: 'values-key', name: 'old', deprecatedIn: '2.0.0' }],
  },
  'mine.yaml': 'cron: true\nold: 2\n',
};

test('a chart is rendered with the values given, and its own registry file judges them', async () => {
  expect(await scanIn(CHART, 'shop')).toMatchObject({ code: 0, findings: [], notChecked: [] });
  const { findings } = await scanIn(CHART, 'shop', '-f', 'mine.yaml');
  expect(placesOf(findings).sort()).toEqual([
    'deprecated-api shop/templates/cron.yaml:undefined',
    'deprecated-values-key mine.yaml:2',
  ]);
});

test('a chart that does not render is reported, and its plain templates are read', async () => {
  const files = { ...CHART, 'shop/templates/a.yaml': '{{ fail "no" }}', 'shop/templates/b.yaml': CRON_JOB };
  expect(await scanIn(files, 'shop')).toMatchObject({ code: 2, notChecked: [{ blocking: true }] });
  expect(await scanIn(files, '.')).toMatchObject({
    findings: [{ rule: 'deprecated-api' }],
    notChecked: [{ what: 'what the chart shop renders' }],
  });
});

test("a team's chart that is named after an add-on does not give the add-on's version", async () => {
  const files = {
    'Chart.yaml': { apiVersion: 'v2', name: 'external-secrets', version: '0.1.0' },
    'templates/a.yaml': textOf(object('external-secrets.io/v1', 'ExternalSecret')),
  };
  expect(await scanIn(files, '.')).toMatchObject({ code: 0, findings: [] });
});

test('--values-of says whose values a file holds', async () => {
  const files = { 'mine.yaml': 'installCRDs: true\n' };
  expect((await scanIn(files, 'mine.yaml')).findings).toEqual([]);
  expect(placesOf((await scanIn(files, 'mine.yaml', '--values-of', 'cert-manager')).findings)).toEqual([
    'deprecated-values-key mine.yaml:1',
  ]);
});

test('the migrate command that a finding prints makes the rewrite, with the data that the scan was given', async () => {
  const registry = (name) => ({
    registryVersion: 1,
    project: 'shop',
    deprecations: [{ surface: 'values-key', name, deprecatedIn: '1.0.0', replacement: `${name}2`, rewrite: true }],
  });
  const cwd = temporaryFolder({
    'mine.yaml': 'a: 1\nb: 2\n',
    'a.yaml': registry('a'),
    'b.yaml': registry('b'),
    'config.yaml': { version: 1, registries: ['b.yaml'] },
  });
  const scan = ['scan', 'mine.yaml', '--values-of', 'shop', '--registry', 'a.yaml', '--config', 'config.yaml'];
  const { findings } = await reportOf(scan, { cwd });
  expect(placesOf(findings).sort()).toEqual(['deprecated-values-key mine.yaml:1', 'deprecated-values-key mine.yaml:2']);
  await hermesCheck(findings[0].fix.split('\n').at(-1).split(' ').slice(1), { cwd });
  expect((await reportOf(scan, { cwd })).findings).toEqual([]);
});

test.each([
  ['1.35', 1],
  ['1.99', 2],
])('a scan for Kubernetes %s says whether that is past what is known', async (version, count) => {
  const { targets } = await scanIn({ 'a.yaml': CRON_JOB }, '.', '--kube-version', version);
  expect(targets[0].assumed).toHaveLength(count);
});

test('an audit for a Kubernetes past what is known says so', async () => {
  const cwd = temporaryFolder({ 'kustomization.yaml': { resources: ['a.yaml'] }, 'a.yaml': CRON_JOB });
  const assumedFor = async (version) =>
    (await reportOf(['audit', '--kube-version', version], { cwd })).targets[0].assumed ?? [];
  expect([await assumedFor('1.35'), await assumedFor('1.99')].map(({ length }) => length)).toEqual([0, 1]);
});

test.each([
  [[], 'name files'],
  [['missing'], 'missing: no such file'],
  [['.', '--target', 'fluxx=2.8'], 'did you mean "flux"'],
])('scan %j is a usage error', async (args, message) => {
  const { code, stderr } = await hermesCheck(['scan', ...args], { cwd: temporaryFolder({ 'a.yaml': CRON_JOB }) });
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});
