import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  CHARTS,
  REGISTRY,
  SOURCES,
  application,
  chartSource,
  claim,
  deployment,
  gitRepo,
  helmRelease,
  kustomization,
  object,
  pathSource,
  programsRunBy,
  yaml,
} from '../gitops/support';
import { startHelmRepository, startOciRegistry } from '../support/chart-servers';
import { temporaryChart } from '../support/files';
import { reportOf } from '../support/programs';
import { audited, namesOf, rulesOf, shopChart } from './support';

const invalidHook = object('v1', 'ConfigMap', 'Not_A_Name', {
  metadata: { annotations: { 'helm.sh/hook': 'pre-upgrade' } },
});

function operator(version, field, rules = {}) {
  const spec = { type: 'object', properties: { [field]: { type: 'string', ...rules } } };
  const versions = [
    { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object', properties: { spec } } } },
  ];
  const crd = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'widgets.example.com' },
    spec: { group: 'example.com', scope: 'Namespaced', names: { kind: 'Widget', plural: 'widgets' }, versions },
  };
  return temporaryChart({ 'templates/crd.yaml': yaml(crd) }, { name: 'operator', version });
}

let repository, registry, mirrors;
beforeAll(async () => {
  const charts = [shopChart('1.0.0'), shopChart('1.1.0'), shopChart('2.0.0', { tier: 'front' })];
  const needsToken = shopChart('1.3.0', { files: { 'templates/NOTES.txt': '{{ required "a token" .Values.token }}' } });
  const others = [
    shopChart('1.2.0', { key: 'welcome' }),
    needsToken,
    operator('1.0.0', 'size'),
    operator('1.1.0', 'size', { enum: ['s', 'xl'] }),
    operator('2.0.0', 'capacity'),
    shopChart('1.4.0', {
      files: { 'values.yaml': 'greeting: hello\nbudget: {}\n', 'templates/NOTES.txt': '{{ .Values.budget.size }}' },
    }),
    shopChart('1.5.0', { files: { 'templates/hook.yaml': yaml(invalidHook) } }),
    shopChart('3.0.0', { tier: '{{ .Values.tier | default "web" }}' }),
  ];
  [repository, registry] = await Promise.all([startHelmRepository([...charts, ...others]), startOciRegistry(charts)]);
  mirrors = { [CHARTS]: repository.url, [REGISTRY]: registry.url };
});
afterAll(() => Promise.all([repository.stop(), registry.stop()]));

async function check(files, changes, removed = []) {
  const repo = await gitRepo(files, changes);
  for (const file of removed) rmSync(join(repo, file));
  return audited(repo, { base: 'HEAD', mirrors });
}

const flux = (spec = {}) => ({
  'cluster/apps.yaml': yaml(kustomization('apps', './apps', spec)),
  'apps/sources.yaml': SOURCES,
});
const shop = (version, spec = {}, name = 'shop') => ({ 'apps/shop.yaml': yaml(helmRelease(name, version, spec)) });

describe('a commit that bumps many pins is rejected on exactly those that would fail', () => {
  const BUMPS = {
    'http-safe': '1.1.0',
    'http-broken': '2.0.0',
    'oci-safe': '1.1.0',
    'oci-broken': '2.0.0',
    'http-same': '1.0.0',
  };
  const declare = {
    flux: (name, version) => helmRelease(name, version, {}, { source: name.split('-')[0] }),
    argocd: (name, version) =>
      application(name, {
        ...chartSource(version),
        ...(name.startsWith('oci') && { repoURL: 'registry.example.com/charts' }),
      }),
  };

  test.each([
    ['flux', 'team/'],
    ['argocd', ''],
  ])('%s', async (engine, prefix) => {
    const pins = (bump) => ({
      'apps/all.yaml': yaml(...Object.entries(BUMPS).map(([name, to]) => declare[engine](name, bump ? to : '1.0.0'))),
    });
    const report = await check({ ...(engine === 'flux' && flux()), ...pins(false) }, pins(true));
    expect(namesOf(report)).toEqual(
      ['http-broken', 'http-safe', 'oci-broken', 'oci-safe'].map((name) => prefix + name),
    );
    expect(report.targets[0]).toMatchObject({ from: '1.0.0', to: '2.0.0', engine });
    expect(rulesOf(report, 'rejected')).toEqual(
      ['http', 'oci'].map((kind) => `${prefix}${kind}-broken immutable-field-changed`),
    );
  });
});

test('what did not change is neither pulled nor rendered', async () => {
  const repo = await gitRepo(
    { ...flux(), ...shop('1.0.0') },
    { 'apps/shop.yaml': `# a comment\n${yaml(helmRelease('shop', '1.0.0'))}` },
  );
  let report;
  const programs = await programsRunBy(async () => (report = await audited(repo, { base: 'HEAD', mirrors })));
  expect(report).toMatchObject({ verdict: 'pass', targets: [] });
  expect(programs.filter((command) => !command.startsWith('git '))).toEqual([]);
});

test('a lost key is reported at the patch that sets it', async () => {
  const overlay = {
    'apps/kustomization.yaml': { resources: ['sources.yaml', 'shop.yaml'], patches: [{ path: 'values.yaml' }] },
    'apps/values.yaml': yaml(
      object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'shop', { spec: { values: { greeting: 'hi' } } }),
    ),
  };
  const { findings } = await check({ ...flux(), ...overlay, ...shop('1.0.0') }, shop('1.2.0'));
  expect(findings.find(({ rule }) => rule === 'values-key-lost').location).toEqual({
    file: 'apps/values.yaml',
    line: 8,
  });
});

test("an umbrella chart's lost key is reported in its values.yaml", async () => {
  const chart = (version) => ({
    'store/Chart.yaml': {
      apiVersion: 'v2',
      name: 'store',
      version: '1.0.0',
      dependencies: [{ name: 'shop', version, repository: CHARTS }],
    },
  });
  const files = {
    ...chart('1.0.0'),
    'store/values.yaml': 'shop:\n  greeting: hi\n',
    'app.yaml': yaml(application('store', pathSource('store'))),
  };
  const { findings, targets } = await check(files, chart('1.2.0'));
  expect(targets).toMatchObject([{ name: 'store', from: '1.0.0', to: '1.2.0' }]);
  expect(findings.find(({ rule }) => rule === 'values-key-lost').location).toEqual({
    file: 'store/values.yaml',
    line: 2,
  });
});

describe('an operator bump', () => {
  const pin = (version) => ({
    'apps/operator.yaml': yaml(helmRelease('operator', version, {}, { chart: 'operator' })),
  });
  const widget = (size) => yaml(object('example.com/v1', 'Widget', 'big', { spec: { size } }));
  const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
  const ownChart = {
    'apps/own.yaml': yaml(helmRelease('own', undefined, { chart: { spec: { chart: './own', sourceRef } } })),
    'own/Chart.yaml': { apiVersion: 'v2', name: 'own', version: '1.0.0' },
  };

  test.each([
    ['teams/red/things/widget.yaml', {}],
    ['own/templates/widget.yaml', ownChart],
  ])('is reported at the custom resource that it breaks, in %s', async (file, more) => {
    const { findings } = await check({ ...flux(), ...pin('1.0.0'), ...more, [file]: widget('xl') }, pin('2.0.0'));
    expect(findings[0]).toMatchObject({ effect: 'regression', location: { file, line: 7 } });
  });

  test("neither refuses a placeholder nor shows a Secret's value in such a resource", async () => {
    const files = {
      ...flux({ postBuild: { substituteFrom: [{ kind: 'Secret', name: 'sizes' }] } }),
      ...pin('1.0.0'),
      'apps/widget.yaml': widget('${SIZE}'),
    };
    expect((await check(files, pin('1.1.0'))).verdict).toBe('pass');
    const secret = yaml(object('v1', 'Secret', 'sizes', { stringData: { SIZE: 'enormous' } }));
    const report = await check({ ...files, 'cluster/sizes.yaml': secret }, pin('1.1.0'));
    expect(rulesOf(report, 'regression')).toEqual(['team/operator crd-object-invalid']);
    expect(JSON.stringify(report)).not.toContain('enormous');
  });
});

test('plain manifests are checked as their Kustomization applies them', async () => {
  const files = { ...flux(), 'apps/web.yaml': yaml(deployment('web'), claim('data')) };
  const report = await check(files, { 'apps/web.yaml': yaml(deployment('web', { app: 'other' })) });
  expect(rulesOf(report, 'rejected')).toEqual(['kustomization/team/apps immutable-field-changed']);
  expect(rulesOf(report, 'data-loss')).toEqual(['kustomization/team/apps data-deleted']);
});

describe('a release that ends', () => {
  const effectsOf = ({ findings }) => findings.map(({ rule, effect }) => `${rule} ${effect}`);
  const FINALIZER = { metadata: { finalizers: ['resources-finalizer.argocd.argoproj.io'] } };
  const app = (name, version, rest = {}) => ({
    'app.yaml': yaml(application(name, chartSource(version, { releaseName: 'shop' }), rest)),
  });

  test('loses its data when Flux prunes it, and only then', async () => {
    const removal = (prune) => check({ ...flux({ prune }), ...shop('1.0.0') }, {}, ['apps/shop.yaml']);
    expect(effectsOf(await removal(true))).toEqual(['data-deleted data-loss', 'release-removed breaking']);
    expect(effectsOf(await removal(false))).toEqual(['release-removed note']);
  });

  test('is removed too when its file stays and is no longer listed', async () => {
    const listing = (...resources) => ({ 'apps/kustomization.yaml': { resources } });
    const report = await check(
      { ...flux(), ...shop('1.0.0'), ...listing('sources.yaml', 'shop.yaml') },
      listing('sources.yaml'),
    );
    expect(namesOf(report)).toEqual(['team/shop']);
    expect(rulesOf(report, 'data-loss')).toEqual(['team/shop data-deleted']);
  });

  test.each([
    ['a new storage namespace', shop('1.0.0', { storageNamespace: 'helm' })],
    ['a renamed HelmRelease', shop('1.0.0', { releaseName: 'shop' }, 'store')],
  ])('is reinstalled by %s', async (_, changes) => {
    expect(effectsOf(await check({ ...flux(), ...shop('1.0.0') }, changes))).toEqual([
      'data-deleted data-loss',
      'release-reinstalled breaking',
    ]);
  });

  test('is adopted by a renamed Application, unless the old one has the finalizer', async () => {
    expect(effectsOf(await check(app('one', '1.0.0'), app('two', '2.0.0')))).toEqual([
      'immutable-field-changed rejected',
    ]);
    expect(effectsOf(await check(app('one', '1.0.0', FINALIZER), app('two', '2.0.0')))).toEqual([
      'data-deleted data-loss',
      'release-reinstalled breaking',
    ]);
  });

  test('keeps its objects when its Application says Delete=false', async () => {
    const kept = app('one', '1.0.0', { ...FINALIZER, spec: { syncPolicy: { syncOptions: ['Delete=false'] } } });
    expect(effectsOf(await check(kept, {}, ['app.yaml']))).toEqual(['release-removed note']);
    const { findings } = await check(app('one', '1.0.0', FINALIZER), {}, ['app.yaml']);
    expect(findings[0].fix).toContain('Delete=false');
  });

  test('is not taken for removed when its Kustomization stops building', async () => {
    const report = await check(
      { ...flux(), ...shop('1.0.0') },
      { 'apps/kustomization.yaml': { resources: ['gone.yaml'] } },
    );
    expect(report).toMatchObject({ verdict: 'fail', findings: [{ rule: 'path-missing' }] });
  });
});

test('a failure that unknown values could explain is no verdict, and hides no other target', async () => {
  const pins = (sealed, open) => ({
    'apps/all.yaml': yaml(
      helmRelease('sealed', sealed, { valuesFrom: [{ kind: 'Secret', name: 'token' }] }),
      helmRelease('open', open),
      helmRelease('gone', open, {}, { chart: 'gone' }),
    ),
  });
  const report = await check({ ...flux(), ...pins('1.0.0', '1.0.0') }, pins('1.3.0', '1.3.0'));
  expect(rulesOf(report, 'rejected')).toEqual(['team/open render-failed']);
  expect(report.notChecked.filter(({ blocking }) => blocking).map(({ target }) => target)).toEqual([
    'team/gone',
    'team/sealed',
  ]);
  const gap = report.notChecked.find(({ what }) => what.includes('Secret team/token'));
  expect([gap.target, gap.blocking]).toEqual(['team/sealed', undefined]);
});

test('a waiver on the HelmRelease covers its release', async () => {
  const waived = helmRelease('shop', '2.0.0');
  waived.metadata.annotations = {
    'hermes-check/waive': '{rule: immutable-field-changed, resource: Deployment/shop, reason: planned}',
  };
  const report = await check({ ...flux(), ...shop('1.0.0') }, { 'apps/shop.yaml': yaml(waived) });
  expect(report).toMatchObject({
    verdict: 'pass',
    findings: [{ rule: 'waiver-added' }, { waived: { reason: 'planned', added: true } }],
  });
});

test('a waiver for what the change does not touch is not called unused', async () => {
  const config = {
    version: 1,
    waivers: [{ rule: 'immutable-field-changed', resource: 'Deployment/other', reason: 'x' }],
  };
  const repo = await gitRepo({ ...flux(), ...shop('1.0.0'), '.hermes-check.yaml': config });
  expect((await reportOf(['audit', repo, '--base', 'HEAD'])).findings).toEqual([]);
});

describe('what the repo does not show', () => {
  const sealed = (data) =>
    yaml(
      object('v1', 'Secret', 'values', {
        data: { 'values.yaml': `ENC[AES256_GCM,data:${data},type:str]` },
        sops: { version: '3.9.0' },
      }),
    );
  const decrypting = flux({ decryption: { provider: 'sops' } });
  const valuesFrom = [{ kind: 'Secret', name: 'values' }];

  test('an encrypted Secret is valid where it is decrypted, and only there', async () => {
    const added = { 'apps/secret.yaml': sealed('AAAA') };
    expect(await check(decrypting, added)).toMatchObject({
      verdict: 'pass',
      notChecked: [{ why: 'it is SOPS-encrypted' }],
    });
    expect((await check(flux(), added)).verdict).toBe('fail');
  });

  test.each([
    ['an encrypted Secret', decrypting, { valuesFrom }, { 'apps/secret.yaml': sealed('AAAA') }],
    ['a variable', flux({ postBuild: { substituteFrom: valuesFrom } }), { values: { tier: '${TIER}' } }, {}],
  ])('a value that moves into %s, or out of it, is not taken to change', async (_, entry, spec, more) => {
    const [open, hidden] = [shop('3.0.0', { values: { tier: 'back' } }), shop('3.0.0', spec)];
    expect((await check({ ...entry, ...more, ...open }, hidden)).verdict).toBe('pass');
    expect((await check({ ...entry, ...more, ...hidden }, open)).verdict).toBe('pass');
  });

  test('an unreachable remote resource blocks the commits that touch its kustomization', async () => {
    const listing = (resources, rest) => ({
      'apps/kustomization.yaml': { resources: ['web.yaml', ...resources], ...rest },
    });
    const gone = [`${CHARTS}/gone.yaml`];
    const before = { ...flux(), 'apps/web.yaml': yaml(deployment('web')), ...listing(gone) };
    // What it patches is in the remote resource, so the rest builds as before.
    const patched = listing(gone, { patches: [{ target: { name: 'db' }, patch: '[{op: remove, path: /spec}]' }] });
    expect((await check(before, { 'README.md': 'text' })).verdict).toBe('pass');
    expect((await check(before, patched)).verdict).toBe('incomplete');
    expect((await check({ ...before, ...listing([]) }, listing(gone))).verdict).toBe('incomplete');
  });

  test('a release that needs its Secret to render does not hold up a scan', async () => {
    const report = await audited(await gitRepo({ ...flux(), ...shop('1.3.0', { valuesFrom }) }), { mirrors });
    expect(report.verdict).toBe('pass');
    expect(report.notChecked[0].why).toMatch(/a token.*Unknown: values from Secret/);
  });
});

test('preserveValues keeps a value that the commit drops, and the old defaults', async () => {
  const upgrade = { preserveValues: true };
  const drop = (spec) =>
    check({ ...flux(), ...shop('3.0.0', { ...spec, values: { tier: 'back' } }) }, shop('3.0.0', spec));
  expect(rulesOf(await drop({}), 'rejected')).toEqual(['team/shop immutable-field-changed']);
  expect(rulesOf(await drop({ upgrade }), 'rejected')).toEqual([]);
  const bump = await check({ ...flux(), ...shop('1.0.0', { upgrade }) }, shop('1.4.0', { upgrade }));
  expect(rulesOf(bump, 'rejected')).toEqual(['team/shop render-failed']);
});

test('disableHooks leaves out a hook that the server would refuse', async () => {
  const bump = (spec) => check({ ...flux(), ...shop('1.0.0', spec) }, shop('1.5.0', spec));
  expect(rulesOf(await bump({}), 'rejected')).toHaveLength(1);
  expect(rulesOf(await bump({ upgrade: { disableHooks: true } }), 'rejected')).toEqual([]);
});

test.each([
  [{ jsonPointers: ['/spec/selector', '/spec/template/metadata/labels'] }, ['RespectIgnoreDifferences=true'], 'pass'],
  [
    { jqPathExpressions: ['.spec.selector["matchLabels"]', '.spec.template?.metadata'] },
    ['RespectIgnoreDifferences=true'],
    'pass',
  ],
  [{ jsonPointers: ['/spec'], name: 'other' }, ['RespectIgnoreDifferences=true'], 'fail'],
  [{ jsonPointers: ['/spec'] }, [], 'fail'],
])('ignoreDifferences %j with %j gives a new selector a %s', async (entry, syncOptions, verdict) => {
  const spec = { ignoreDifferences: [{ group: 'apps', kind: 'Deployment', ...entry }], syncPolicy: { syncOptions } };
  const app = (version) => ({ 'app.yaml': yaml(application('shop', chartSource(version), { spec })) });
  expect((await check(app('1.0.0'), app('2.0.0'))).verdict).toBe(verdict);
});
