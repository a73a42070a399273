import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CHARTS, application, chartSource, claim, deployment, gitRepo, yaml } from '../gitops/support';
import { startHelmRepository } from '../support/chart-servers';
import { audited, namesOf, rulesOf, shopChart } from './support';

let repository;
beforeAll(async () => {
  repository = await startHelmRepository([shopChart('1.0.0'), shopChart('1.2.0', { key: 'welcome' })]);
});
afterAll(() => repository.stop());

const check = async (files, changes, helmfile = true) =>
  audited(await gitRepo(files, changes), { base: 'HEAD', helmfile, mirrors: { [CHARTS]: repository.url } });

const CHART = {
  'shop/Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '1.0.0' },
  'shop/values.yaml': 'tier: web\n',
  'shop/templates/web.yaml': yaml(deployment('web', { tier: 'TIER' })).replaceAll('TIER', '{{ .Values.tier }}'),
  'shop/templates/data.yaml': yaml(claim('data')),
};
const release = (more = {}) => ({ name: 'shop', namespace: 'team', chart: './shop', ...more });
const helmfile = (...releases) => ({ 'helmfile.yaml': yaml({ releases }) });

const ENVIRONMENTS = {
  ...CHART,
  'helmfile.yaml': yaml({ bases: ['environments.yaml'] }, { releases: [release({ values: ['values.yaml.gotmpl'] })] }),
  'environments.yaml': yaml({
    environments: { test: { values: ['env/test.yaml'] }, live: { values: ['env/live.yaml'] } },
  }),
  'env/test.yaml': 'tier: a\n',
  'env/live.yaml': 'tier: a\n',
  'values.yaml.gotmpl': 'tier: {{ .Values.tier }}\n',
};

describe('with --helmfile', () => {
  test('each environment is judged, and one that no longer evaluates blocks', async () => {
    const report = await check(ENVIRONMENTS, { 'env/live.yaml': 'tier: b\n', 'env/test.yaml': 'other: a\n' });
    expect(rulesOf(report, 'rejected')).toEqual(['helmfile/live/team/shop immutable-field-changed']);
    expect(report.notChecked.filter(({ blocking }) => blocking)).toMatchObject([
      { target: 'helmfile/test/releases', why: expect.stringContaining('"tier"') },
    ]);
  });

  test("a repository's chart is pulled, and a lost key is reported in its file", async () => {
    const pin = (version) => ({
      'deploy/helmfile.d/shop.yaml': yaml({
        repositories: [{ name: 'ours', url: CHARTS }],
        releases: [release({ chart: 'ours/shop', version, values: ['../shop.yaml'] })],
      }),
    });
    const { findings, targets } = await check(
      { ...pin('1.0.0'), 'deploy/shop.yaml': '#\ngreeting: hi\n' },
      pin('1.2.0'),
    );
    expect(targets).toMatchObject([{ name: 'deploy/helmfile/team/shop', from: '1.0.0', to: '1.2.0' }]);
    expect(targets[0].summary).not.toContain('edits');
    expect(findings).toMatchObject([{ rule: 'values-key-lost', location: { file: 'deploy/shop.yaml', line: 2 } }]);
  });

  test.each([
    ['set', [release({ set: [{ name: 'tier', value: 'b' }] })], ['immutable-field-changed rejected']],
    ['installed: false', [release({ installed: false })], ['data-deleted data-loss', 'release-removed breaking']],
    ['a deleted entry', [], ['release-removed note']],
    ['a need of nothing', [release({ needs: ['team/cache'] })], ['build-refused rejected']],
  ])('%s is judged as a sync acts on it', async (_, releases, expected) => {
    const { findings } = await check({ ...CHART, ...helmfile(release()) }, helmfile(...releases));
    expect(findings.map(({ rule, effect }) => `${rule} ${effect}`)).toEqual(expected);
  });

  test('helmfile renders a folder of manifests itself', async () => {
    const web = (tier) => ({ 'shop/web.yaml': yaml(deployment('web', { tier })) });
    const report = await check({ ...web('a'), ...helmfile(release()) }, web('b'));
    expect(rulesOf(report, 'rejected')).toEqual(['helmfile/team/shop immutable-field-changed']);
    expect(namesOf(report)).toHaveLength(1);
  });

  test('what helmfile quotes of a file that it cannot read is left out', async () => {
    const files = { ...CHART, ...helmfile(release({ values: ['values.yaml'] })), 'values.yaml': 'a: b\n' };
    const report = await check(files, { 'values.yaml': 'hunter22\n' });
    expect([report.verdict, JSON.stringify(report).includes('hunter')]).toEqual(['incomplete', false]);
  });
});

describe('without the flag', () => {
  test.each([
    ['env/live.yaml', 'incomplete'],
    ['shop/values.yaml', 'incomplete'],
    ['README.md', 'pass'],
  ])('a change to %s is %s', async (file, verdict) => {
    const report = await check(ENVIRONMENTS, { [file]: 'tier: b\n' }, false);
    expect([report.verdict, JSON.stringify(report).includes('--helmfile')]).toEqual([verdict, verdict !== 'pass']);
  });

  test('no command is run, and a helmfile that bootstraps Argo CD blocks nothing', async () => {
    const repo = await gitRepo(
      { 'app.yaml': yaml(application('shop', chartSource('1.0.0'))) },
      { 'bootstrap/helmfile.yaml.gotmpl': '{{ exec "touch" (list "ran") }}\nreleases: []\n' },
    );
    const report = await audited(repo, { base: 'HEAD' });
    expect(report).toMatchObject({ verdict: 'pass', notChecked: [{ limit: 'not-given' }] });
    expect(existsSync(join(repo, 'bootstrap/ran'))).toBe(false);
  });
});
