// Commits that change how a repo is laid out, and not only a pin.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  CHARTS,
  SOURCES,
  application,
  chartSource,
  claim,
  commit,
  deployment,
  gitRepo,
  helmRelease,
  kustomization,
  pathSource,
  THIS_REPO,
  yaml,
} from '../gitops/support';
import { startHelmRepository } from '../support/chart-servers';
import { writeFiles } from '../support/files';
import { succeed } from '../support/programs';
import { audited, namesOf, rulesOf, shopChart } from './support';

let repository;
beforeAll(async () => {
  repository = await startHelmRepository([shopChart('1.0.0'), shopChart('2.0.0', { tier: 'front' })]);
});
afterAll(() => repository.stop());

const against = (repo, options = {}) =>
  audited(repo, { base: 'HEAD', mirrors: { [CHARTS]: repository.url }, ...options });

async function check(files, changes, removed = []) {
  const repo = await gitRepo(files, changes);
  for (const file of removed) rmSync(join(repo, file));
  return against(repo);
}

const FINALIZER = { metadata: { finalizers: ['resources-finalizer.argocd.argoproj.io'] } };
const PRUNES = { spec: { syncPolicy: { automated: { prune: true } } } };
const release = (version) => `${SOURCES}---\n${yaml(helmRelease('shop', version))}`;
const app = (version) => yaml(application('shop', chartSource(version), FINALIZER));

describe('entry points that lead to releases of one name are different clusters', () => {
  const flux = [(name) => yaml(kustomization(name, `./apps/${name}`)), release];
  const argo = [(name) => yaml(application(name, pathSource(`apps/${name}`))), app];

  test.each([
    ['Flux folders', 'envs/*/apps.yaml', flux, 'envs/west/team/shop'],
    ['Flux folders below one of clusters/', 'clusters/eu/*/apps.yaml', flux, 'clusters/eu/west/team/shop'],
    ['Flux files', 'envs/*.yaml', flux, 'envs/west/team/shop'],
    ['root Applications', 'roots/*.yaml', argo, 'roots/west/shop'],
  ])('%s', async (_, pattern, [entry, pin], target) => {
    const files = ['east', 'west'].flatMap((name) => [
      [pattern.replace('*', name), entry(name)],
      [`apps/${name}/shop.yaml`, pin('1.0.0')],
    ]);
    const report = await check(Object.fromEntries(files), { 'apps/west/shop.yaml': pin('2.0.0') });
    expect(namesOf(report)).toEqual([target]);
    expect(rulesOf(report, 'rejected')).toEqual([`${target} immutable-field-changed`]);
  });

  test('a second one removes nothing from the first, and nor does a new name', async () => {
    const added = await check({ 'envs/east/shop.yaml': app('1.0.0') }, { 'envs/west/shop.yaml': app('2.0.0') });
    expect([namesOf(added), added.verdict]).toEqual([['envs/west/shop'], 'pass']);
    const [from, to] = ['clusters/prod/shop.yaml', 'clusters/production/shop.yaml'];
    expect(namesOf(await check({ [from]: app('1.0.0') }, { [to]: app('1.0.0') }, [from]))).toEqual([]);
  });

  test('a copy for bootstrapping neither hides the managed Application nor ends it', async () => {
    const files = {
      'bootstrap/root.yaml': yaml(application('root', pathSource('apps'))),
      'bootstrap/shop.yaml': app('1.0.0'),
      'apps/shop.yaml': app('1.0.0'),
    };
    const bumped = await check(files, { 'apps/shop.yaml': app('2.0.0') });
    expect(rulesOf(bumped, 'rejected')).toEqual(['shop immutable-field-changed']);
    expect((await check(files, {}, ['bootstrap/shop.yaml'])).findings).toEqual([]);
  });
});

describe("a release's owner", () => {
  const owners = (...objects) => ({ 'clusters/one/all.yaml': yaml(...objects) });
  const shop = { 'apps/shop.yaml': release('1.0.0') };

  test.each([
    [true, ['one/team/shop data-deleted']],
    [false, []],
  ])('is renamed, with prune %s', async (prune, losses) => {
    const [old, next] = ['apps', 'tenants'].map((name) => owners(kustomization(name, './apps', { prune })));
    expect(rulesOf(await check({ ...old, ...shop }, next), 'data-loss')).toEqual(losses);
  });

  test('is removed, though it was the only entry point', async () => {
    const report = await check({ ...owners(kustomization('apps', './apps')), ...shop }, {}, ['clusters/one/all.yaml']);
    expect(rulesOf(report, 'data-loss')).toEqual(['one/team/shop data-deleted']);
  });

  test('changes, which is a race, and plain objects that move along are still compared', async () => {
    const files = {
      ...owners(kustomization('apps', './apps'), kustomization('more', './more')),
      ...shop,
      'apps/web.yaml': yaml(deployment('web')),
      'apps/stays.yaml': yaml(deployment('stays')),
      'more/other.yaml': yaml(deployment('other')),
    };
    const moved = { 'more/shop.yaml': release('1.0.0'), 'more/web.yaml': yaml(deployment('web', { app: 'new' })) };
    const report = await check(files, moved, ['apps/shop.yaml', 'apps/web.yaml']);
    expect(rulesOf(report, 'breaking')).toContain('one/team/shop release-reinstalled');
    expect(rulesOf(report, 'rejected')).toEqual(['one/kustomization/team/more immutable-field-changed']);
    expect(rulesOf(report, 'data-loss')).toEqual([]);
  });
});

test('a new first source of an Application takes nothing from the others', async () => {
  const sources = (...names) => ({
    'app.yaml': yaml(
      application(
        'all',
        [...names.map((releaseName) => chartSource('1.0.0', { releaseName })), pathSource('plain')],
        PRUNES,
      ),
    ),
  });
  const report = await check({ ...sources('two'), 'plain/claim.yaml': yaml(claim('extra')) }, sources('one', 'two'));
  expect([namesOf(report), report.findings]).toEqual([['all/one/shop', 'all/two/shop'], []]);
});

describe('git', () => {
  const at = (targetRevision) => ({ 'app.yaml': yaml(application('web', pathSource('web', { targetRevision }))) });

  test('a tag of this repo is read as tagged, and a change of branch is said to be unseen', async () => {
    const repo = await gitRepo({ ...at('release-41'), 'web/web.yaml': yaml(deployment('web')) });
    const git = (...args) => succeed('git', args, { cwd: repo });
    await git('remote', 'add', 'origin', THIS_REPO);
    await git('tag', 'release-41');
    writeFiles(repo, { 'web/web.yaml': yaml(deployment('web', { app: 'new' })) });
    await commit(repo, 'Change the selector');
    await git('tag', 'release-42');
    writeFiles(repo, at('release-42'));
    expect(rulesOf(await against(repo), 'rejected')).toEqual(['web immutable-field-changed']);

    const { notChecked } = await check({ ...at('main'), 'web/web.yaml': yaml(deployment('web')) }, at('next'));
    expect(notChecked).toMatchObject([{ what: 'the move from main to next', target: 'web' }]);
  });

  test('a submodule is compared at the commit that each revision records', async () => {
    const library = await gitRepo({ 'web.yaml': yaml(deployment('web')) });
    const repo = await gitRepo(at('HEAD'));
    await succeed('git', ['-c', 'protocol.file.allow=always', 'submodule', 'add', library, 'web'], { cwd: repo });
    await commit(repo, 'Add the library');
    expect(namesOf(await against(repo))).toEqual([]);
    writeFiles(repo, { 'web/web.yaml': yaml(deployment('web', { app: 'new' })) });
    expect(rulesOf(await against(repo), 'rejected')).toEqual(['web immutable-field-changed']);
  });

  test("ignored output and another tool's templates block nothing", async () => {
    const template = (name) => ({
      'ansible/map.yaml': `apiVersion: v1\nkind: ConfigMap\nname: {{ x }}-${name}\n{% if %}\n`,
    });
    const files = { ...at('HEAD'), 'web/web.yaml': yaml(deployment('web')), '.gitignore': 'out/\n', ...template('a') };
    const report = await check(files, { ...template('b'), 'out/web.yaml': yaml(deployment('rendered')) });
    expect(report).toMatchObject({ verdict: 'pass', targets: [], notChecked: [{ target: 'ansible/map.yaml' }] });
  });
});

test.each([
  ['an Application', app('1.0.0')],
  ['a Flux entry point', yaml(kustomization('apps', './apps'))],
  ['a manifest that nothing applies', yaml(deployment('web'))],
])('broken YAML in %s is neither a removal nor a pass', async (_, text) => {
  const files = {
    'top/entry.yaml': text,
    'apps/shop.yaml': release('1.0.0'),
    'other/apps.yaml': yaml(kustomization('more', './more')),
    'more/web.yaml': yaml(deployment('more')),
  };
  const report = await check(files, { 'top/entry.yaml': text.replace('  name:', '\tname:') });
  expect(report.verdict).toBe('incomplete');
  expect(report.notChecked).toMatchObject([{ why: expect.stringMatching(/^top\/entry.yaml:\d+: invalid YAML/) }]);
  expect(report.findings.map(({ rule }) => rule)).not.toContain('release-removed');
});

test('a new file is checked though git ignores its neighbour', async () => {
  const files = { 'shop.yaml': app('1.0.0'), '.gitignore': '*.out.yaml\n' };
  const added = { 'new/web.yaml': yaml(deployment('web')), 'new/web.out.yaml': 'apiVersion: v1\nkind: [' };
  expect(await check(files, added)).toMatchObject({ targets: [{ name: 'new' }], notChecked: [] });
});

test('--only must match some target, changed or not', async () => {
  const repo = await gitRepo({ 'shop.yaml': app('1.0.0') });
  expect((await against(repo, { only: ['shop'] })).verdict).toBe('pass');
  await expect(against(repo, { only: ['shpo'] })).rejects.toThrow('no target matches --only shpo');
});
