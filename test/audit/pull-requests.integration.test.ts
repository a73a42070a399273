import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { mergeReports } from '../../src/audit/merge';
import { knowledgeOf } from '../../src/deprecations/catalog';
import { formatHtml } from '../../src/report/html';
import { formatMarkdown } from '../../src/report/markdown';
import { waiversForDeletions } from '../../src/report/meant-deletions';
import {
  CHARTS,
  SOURCES,
  application,
  claim,
  commit,
  deployment,
  gitRepo,
  helmRelease,
  kustomization,
  object,
  pathSource,
  yaml,
} from '../gitops/support';
import { startHelmRepository } from '../support/chart-servers';
import { temporaryFolder, writeFiles } from '../support/files';
import { reportOf, succeed } from '../support/programs';
import { audited, rulesOf, shopChart } from './support';

let repository, mirrors;
beforeAll(async () => {
  repository = await startHelmRepository([
    shopChart('1.0.0'),
    shopChart('1.1.0'),
    shopChart('2.0.0', { tier: 'front' }),
  ]);
  mirrors = { [CHARTS]: repository.url };
});
afterAll(() => repository.stop());

const FLUX = { 'cluster/apps.yaml': yaml(kustomization('apps', './apps')), 'apps/sources.yaml': SOURCES };
const shop = (version, spec) => ({ 'apps/shop.yaml': yaml(helmRelease('shop', version, spec)) });
const own = (spec = {}) =>
  shop(undefined, {
    chart: { spec: { chart: './own', sourceRef: { kind: 'GitRepository', name: 'flux-system' } } },
    ...spec,
  });
const OWN_CHART = { 'own/Chart.yaml': { apiVersion: 'v2', name: 'own', version: '1.0.0' } };
const git = async (cwd, ...args) => (await succeed('git', args, { cwd })).trim();
const rulesIn = ({ findings }) => findings.map(({ rule }) => rule);

/** A repo with a commit for each state but the last, which is the working tree. A file that is null is deleted. */
async function repoOf(first, ...states) {
  const repo = await gitRepo(first);
  for (const [index, state] of states.entries()) {
    writeFiles(repo, Object.fromEntries(Object.entries(state).filter(([, content]) => content !== null)));
    for (const file of Object.keys(state).filter((name) => state[name] === null)) rmSync(join(repo, file));
    if (index < states.length - 1) await commit(repo, `Step ${index}`);
  }
  return repo;
}
const check = async (...states) => audited(await repoOf(...states), { base: 'HEAD', mirrors });

describe('a branch that is behind', () => {
  let repo, start;
  beforeAll(async () => {
    repo = await gitRepo({ ...FLUX, 'apps/web.yaml': yaml(deployment('web')) });
    start = await git(repo, 'rev-parse', 'HEAD');
    await git(repo, 'checkout', '-qb', 'trunk');
    writeFiles(repo, {
      'apps/data.yaml': yaml(claim('data')),
      '.hermes-check.yaml': { version: 1, failOn: 'warning' },
    });
    await commit(repo, 'Add a claim');
    await git(repo, 'checkout', '-qb', 'readme', start);
    writeFiles(repo, { 'README.md': 'text' });
    await commit(repo, 'Add a README');
  });

  test('is compared with the merge base, in its settings too, and every format says so', async () => {
    const report = await reportOf(['audit', repo, '--base', 'trunk']);
    const audit = {
      mode: '--base',
      commit: await git(repo, 'rev-parse', 'HEAD'),
      base: { ref: 'trunk', commit: start },
    };
    expect(report).toMatchObject({ code: 0, failOn: 'error', findings: [], notChecked: [], audit });
    expect(mergeReports([{ file: 'a.json', report }]).audit).toEqual(audit);
    for (const text of [/<title>.*<\/title>/.exec(formatHtml(report))[0], formatMarkdown(report)])
      for (const sha of [audit.commit, start]) expect(text).toContain(sha.slice(0, 7));
  });

  test('is compared with the tip in a clone that is too shallow, and each shard says so once', async () => {
    const clone = temporaryFolder();
    await git(clone, 'clone', '-q', '--depth=1', '--no-single-branch', `file://${repo}`, '.');
    const whole = await audited(clone, { base: 'origin/trunk' });
    expect(whole.notChecked).toMatchObject([{ why: expect.stringContaining('--unshallow'), limit: 'not-given' }]);
    const shards = [1, 2].map(async (index) => ({
      file: `${index}.json`,
      report: await audited(clone, { base: 'origin/trunk', shard: { index, count: 2 } }),
    }));
    expect(mergeReports(await Promise.all(shards))).toEqual(whole);
  });
});

describe('a base that is broken', () => {
  const BROKEN = [{ ...FLUX, ...shop('1.0.0') }, shop('9.9.9'), { 'README.md': 'text' }];

  test.each([
    ['restoring the pin', shop('1.0.0'), 'pass', []],
    ['a pin that breaks what runs', shop('2.0.0'), 'fail', ['immutable-field-changed']],
    ['deleting the release', { 'apps/shop.yaml': null }, 'fail', ['data-deleted', 'release-removed']],
  ])('gives way to the last that worked, for %s', async (_, change, verdict, rules) => {
    const report = await check(...BROKEN, change);
    expect([report.verdict, rulesIn(report)]).toEqual([verdict, [...rules, 'base-broken']]);
    expect(report.targets).toHaveLength(1);
  });

  test('that never worked leaves the new side to be checked alone', async () => {
    const never = { ...FLUX, ...shop('9.9.9') };
    expect(await check(never, shop('2.0.0'))).toMatchObject({ verdict: 'pass', findings: [{ rule: 'base-broken' }] });
    expect((await check(never, { 'apps/shop.yaml': null })).verdict).toBe('pass');
    expect((await check(never, shop('9.9.8'))).verdict).toBe('incomplete');
  });

  test('is not one whose chart is only out of reach', async () => {
    const repo = await repoOf({ ...FLUX, ...shop('1.2.3') }, { 'apps/shop.yaml': null });
    const locked = await startHelmRepository([], { login: 'reader:open-sesame' });
    onTestFinished(() => locked.stop());
    for (const options of [{ offline: true }, { mirrors: { [CHARTS]: locked.url } }])
      expect(await audited(repo, { base: 'HEAD', ...options })).toMatchObject({ verdict: 'incomplete', findings: [] });
  });

  test('hides no release behind a Kustomization that did not build', async () => {
    const listing = (...more) => ({ 'apps/kustomization.yaml': { resources: ['sources.yaml', 'shop.yaml', ...more] } });
    const broken = [{ ...FLUX, ...shop('1.0.0'), ...listing() }, listing('gone.yaml')];
    expect(await check(...broken, listing())).toMatchObject({ targets: [], findings: [{ rule: 'base-broken' }] });
    expect(rulesOf(await check(...broken, { ...listing(), ...shop('2.0.0') }), 'rejected')).toEqual([
      'team/shop immutable-field-changed',
    ]);
  });
});

describe('what the change touches', () => {
  const web = (tier) => ({ 'own/templates/web.yaml': yaml(deployment('web', { tier })) });

  test.each([
    [
      'a Secret that is no YAML',
      {
        ...FLUX,
        ...own({ valuesFrom: [{ kind: 'Secret', name: 'values' }] }),
        'apps/secret.yaml': yaml(object('v1', 'Secret', 'values', { stringData: { 'values.yaml': 'a: [' } })),
      },
      web('b'),
    ],
    [
      'a values file that is no YAML',
      {
        'app.yaml': yaml(application('shop', pathSource('own', { helm: { valueFiles: ['../a.yaml', '../b.yaml'] } }))),
        'a.yaml': 'a: [',
        'b.yaml': 'b: 1',
      },
      { 'b.yaml': 'b: 2' },
    ],
  ])('blocks when it cannot be rendered for %s, and only then', async (_, files, change) => {
    const base = { ...files, ...OWN_CHART, ...web('a') };
    expect((await check(base, change)).verdict).toBe('incomplete');
    expect((await check(base, { 'README.md': 'text' })).verdict).toBe('pass');
  });

  test('is a warning at most in a file that nothing applies, unless something unknown may apply it', async () => {
    const stray = (tier) => ({ 'examples/web.yaml': yaml(deployment('web', { tier })) });
    expect(await check({ ...FLUX, ...stray('a') }, stray('b'))).toMatchObject({
      verdict: 'pass',
      targets: [{ unapplied: true }],
      findings: [{ rule: 'immutable-field-changed', severity: 'warning' }],
    });
    const fromBucket = yaml(kustomization('more', './more', { sourceRef: { kind: 'Bucket', name: 'files' } }));
    expect((await check({ ...FLUX, 'cluster/more.yaml': fromBucket, ...stray('a') }, stray('b'))).verdict).toBe('fail');
  });

  test.each([
    ['helm template $ARGOCD_APP_NAME . -n $ARGOCD_APP_NAMESPACE', 'fail'],
    ['helm template $ARGOCD_APP_NAME . | envsubst', 'incomplete'],
  ])('is rendered as a plugin that runs "%s" would', async (script, verdict) => {
    const files = {
      'argocd/values.yaml': {
        configs: { cmp: { plugins: { ours: { generate: { command: ['sh', '-c', script] } } } } },
      },
      'app.yaml': yaml(application('shop', pathSource('own', { plugin: { name: 'ours' } }))),
    };
    expect((await check({ ...files, ...OWN_CHART, ...web('a') }, web('b'))).verdict).toBe(verdict);
  });

  test("is not another release's deprecated object", async () => {
    const route = (name) => yaml(object('gateway.networking.k8s.io/v1alpha2', 'HTTPRoute', name));
    const base = { ...FLUX, ...shop('1.0.0'), 'apps/route.yaml': route('old') };
    expect(rulesIn(await check(base, shop('1.1.0')))).toEqual([]);
    expect(rulesIn(await check(base, { 'apps/route.yaml': route('new') }))).toContain('deprecated-api');
  });
});

test.each([
  [
    'an object of the repo uses it',
    { 'apps/route.yaml': yaml(object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'a')) },
  ],
  ['--target names a version that has it', {}, new Map([['gateway-api', '1.4.0']])],
])("a chart's Capabilities have an API when %s", async (_, more, versions = undefined) => {
  const route = `{{ $stable := .Capabilities.APIVersions.Has (printf "%s/v1/HTTPRoute" "gateway.networking.k8s.io") }}
apiVersion: gateway.networking.k8s.io/{{ ternary "v1" "v1alpha2" $stable }}
kind: HTTPRoute
metadata: { name: shop }
`;
  const repo = await repoOf({ ...FLUX, ...OWN_CHART, ...own(), ...more }, { 'own/templates/route.yaml': route });
  const knowledge = knowledgeOf({ today: '2026-07-28', versions });
  const { findings, targets } = await audited(repo, { base: 'HEAD', knowledge, showDiff: true });
  expect([findings, targets[0].changes[0].resource.apiVersion]).toEqual([[], 'gateway.networking.k8s.io/v1']);
});

test('the report says what happens to each release, and its waiver lets a deletion through', async () => {
  const releases = (...all) => ({ 'apps/all.yaml': yaml(...all.map((each) => helmRelease(...each))) });
  const repo = await repoOf(
    { ...FLUX, ...releases(['bumped', '1.0.0'], ['gone', '1.0.0'], ['ordered', '1.0.0']) },
    releases(['bumped', '1.1.0'], ['new', '1.0.0'], ['ordered', '1.0.0', { dependsOn: [{ name: 'new' }] }]),
  );
  const report = await audited(repo, { base: 'HEAD', mirrors });
  expect(report.targets.map(({ name, action, summary, changes }) => [name, action, summary, changes])).toEqual([
    ['team/bumped', 'changed', 'image shop:1.0.0 → 1.1.0', undefined],
    ['team/gone', 'removed', undefined, undefined],
    ['team/new', 'added', undefined, undefined],
    ['team/ordered', 'changed', 'edits spec.dependsOn', undefined],
  ]);
  expect(formatMarkdown(report)).toContain(waiversForDeletions(report));
  writeFiles(repo, { '.hermes-check.yaml': `version: 1\nwaivers:\n${waiversForDeletions(report)}\n` });
  const waived = await reportOf(['audit', repo, '--base', 'HEAD', '--mirror', `${CHARTS}=${repository.url}`]);
  expect([report.verdict, waived.verdict]).toEqual(['fail', 'pass']);
});

test('a refusal that a feature gate lifts has the config to paste, and the comment gives a shared gap once', async () => {
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
  const metrics = [{ type: 'External', external: { metric: { name: 'up' }, target: { type: 'Value', value: '1' } } }];
  const spec = { scaleTargetRef, metrics, minReplicas: 0, maxReplicas: 1 };
  const change = {
    'apps/web.yaml': yaml(deployment('web'), object('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', { spec })),
    'apps/all.yaml': yaml(helmRelease('one', '7.0.0'), helmRelease('two', '7.0.0')),
  };
  const refused = await audited(await repoOf(FLUX, change), { base: 'HEAD', offline: true });
  expect(rulesOf(refused, 'rejected')).toEqual(['kustomization/team/apps invalid-object']);
  expect(formatMarkdown(refused).match(/not in the cache/g)).toHaveLength(1);

  const config = { '.hermes-check.yaml': refused.findings[0].fix.replace(/.*/, 'version: 1') };
  const repo = await repoOf({ ...FLUX, ...config }, change);
  expect(rulesOf(await reportOf(['audit', repo, '--base', 'HEAD', '--offline']), 'rejected')).toEqual([]);
});
