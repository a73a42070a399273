// Where an audit has to agree with Flux and Argo CD on what is built, and on what is refused.
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { knowledgeOf } from '../../src/deprecations/catalog';
import { readBytes } from '../../src/sources/files';
import { exportRevision } from '../../src/sources/git';
import { run } from '../../src/sources/process';
import { LIMITS } from '../../src/util/limits';
import {
  application,
  claim,
  commit,
  deployablesIn,
  deployment,
  fluxSource,
  gitRepo,
  helmRelease,
  kustomization,
  object,
  pathSource,
  yaml,
} from '../gitops/support';
import { startOciRegistry } from '../support/chart-servers';
import { temporaryChart, writeFiles } from '../support/files';
import { succeed } from '../support/programs';
import { audited } from './support';

const targeting = (name, version) => ({
  knowledge: knowledgeOf({ today: '2026-07-28', versions: new Map([[name, version]]) }),
});
const errorsIn = ({ findings }) =>
  findings.filter(({ severity }) => severity === 'error').map(({ rule, effect }) => `${rule} ${effect}`);
const change = async (files, changes, options = {}) =>
  audited(await gitRepo(files, changes), { base: 'HEAD', ...options });
const map = (data, name = 'map') => yaml(object('v1', 'ConfigMap', name, { data }));
const CHART = { 'chart/Chart.yaml': 'apiVersion: v2\nname: local\nversion: 1.0.0\n' };

describe('a Flux Kustomization', () => {
  const entry = (spec) => ({ 'cluster/apps.yaml': yaml(kustomization('apps', './apps', spec)) });
  const withVariables = (substitute = { DOMAIN: 'example.com' }) => entry({ postBuild: { substitute } });
  const BASE = { ...withVariables(), 'apps/map.yaml': map({ host: '${DOMAIN}' }) };

  test.each([
    ['a misspelt variable', { 'apps/map.yaml': map({ host: '${DOMIAN}' }) }, ['variable-undefined rejected']],
    ['a name that is no identifier', withVariables({ DOMAIN: 'a', 'cluster-name': 'b' }), ['build-refused rejected']],
    ['a default and an escape', { 'apps/map.yaml': map({ host: '${OTHER:=a} $${HOME} $PATH' }) }, []],
  ])('with %s fails where `flux build` does', async (_, changes, errors) => {
    const cwd = await gitRepo(BASE, changes);
    const flags = ['--path=apps', '--kustomization-file=cluster/apps.yaml', '--dry-run', '--strict-substitute'];
    const { code } = await run('flux', ['build', 'kustomization', 'apps', '-n', 'team', ...flags], { cwd });
    expect([errorsIn(await audited(cwd, { base: 'HEAD' })), code !== 0]).toEqual([errors, errors.length > 0]);
  });

  test('takes the version of Flux from the repo or --target, and is not blamed for what the base has', async () => {
    const typo = { 'apps/map.yaml': map({ host: '${DOMIAN}' }) };
    const instance = (version) => ({
      'cluster/flux.yaml': yaml(
        object('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux', { spec: { distribution: { version } } }),
      ),
    });
    const older = await change({ ...BASE, ...instance('2.7.x') }, typo);
    expect(older.findings).toMatchObject([
      { effect: 'regression', path: '${DOMIAN}', location: { file: 'apps/map.yaml', line: 7 } },
    ]);
    expect(older.targets[0].assumed).toContain('Flux 2.7, from cluster/flux.yaml');
    expect(errorsIn(await change(BASE, typo, targeting('flux', '2.8')))).toEqual(['variable-undefined regression']);
    expect(errorsIn(await change({ ...BASE, ...typo }, { 'apps/more.yaml': map({}, 'more') }))).toEqual([]);
    expect(errorsIn(await change({ ...BASE, ...typo, ...instance('2.8.8') }, instance('2.9.0')))).toEqual([
      'variable-undefined rejected',
    ]);
  });

  test('gives no object a namespace', async () => {
    const bare = (apiVersion, kind) => yaml({ apiVersion, kind, metadata: { name: 'bare' } });
    const added = { 'apps/a.yaml': bare('v1', 'ConfigMap'), 'apps/b.yaml': bare('v1', 'Namespace') };
    expect(errorsIn(await change(BASE, added))).toEqual(['namespace-unset rejected']);
    expect(
      errorsIn(
        await change({ ...BASE, ...entry({ targetNamespace: 'team' }) }, { 'apps/a.yaml': added['apps/a.yaml'] }),
      ),
    ).toEqual([]);
  });

  test('cannot find what .sourceignore leaves out', async () => {
    const files = {
      ...BASE,
      '.sourceignore': '/*\n!/apps/\n!/cluster/\n!/shared/allowed/\n',
      'apps/kustomization.yaml': { resources: ['map.yaml'] },
      ...Object.fromEntries(
        ['allowed', 'other'].flatMap((name) => [
          [`shared/${name}/kustomization.yaml`, { resources: ['map.yaml'] }],
          [`shared/${name}/map.yaml`, map({}, name)],
        ]),
      ),
    };
    const naming = (name) =>
      change(files, { 'apps/kustomization.yaml': { resources: ['map.yaml', `../shared/${name}`] } });
    expect((await naming('other')).findings).toMatchObject([
      { rule: 'build-refused', path: 'shared/other', location: { line: 4 } },
    ]);
    expect(errorsIn(await naming('allowed'))).toEqual([]);
  });

  test("merges its images with the file's", async () => {
    const deployables = await deployablesIn({
      ...entry({ images: [{ name: 'shop', newName: 'mirror/shop' }] }),
      'apps/kustomization.yaml': { resources: ['web.yaml'], images: [{ name: 'shop', newTag: '2' }] },
      'apps/web.yaml': yaml(deployment('web')),
    });
    expect(deployables['kustomization/team/apps'].content.objects[0].body.spec.template.spec.containers[0].image).toBe(
      'mirror/shop:2',
    );
  });

  test('is audited beside a file that is too large to read', async () => {
    const repo = await gitRepo(BASE, { 'dump.bin': '' });
    truncateSync(join(repo, 'dump.bin'), LIMITS.fileBytes + 1);
    await commit(repo, 'Add a dump');
    const exported = await exportRevision(repo, 'HEAD');
    expect(() => readBytes(join(exported, 'dump.bin'))).toThrow('dump.bin: it is larger');
    expect((await audited(repo, { base: 'HEAD' })).verdict).toBe('pass');
  });
});

describe('a HelmRelease', () => {
  const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
  const local = (spec) => ({
    'apps/shop.yaml': yaml(
      helmRelease('shop', undefined, { chart: { spec: { chart: './chart', sourceRef } }, ...spec }),
    ),
  });
  const BASE = { ...CHART, 'chart/templates/map.yaml': map({}), 'apps/other.yaml': map({}, 'other') };

  test('blocks on a misspelt field, and lets its repair through', async () => {
    const [typo, right] = [local({ value: { a: 1 } }), local({ values: { a: 1 } })];
    expect((await change({ ...BASE, ...local({}) }, typo)).findings).toMatchObject([
      { rule: 'gitops-field-invalid', path: 'spec.value', message: expect.stringContaining('"values"') },
    ]);
    const reading = { 'chart/templates/map.yaml': map({ a: 'is {{ .Values.a }}' }) };
    expect((await change({ ...BASE, ...reading, ...typo }, right)).verdict).toBe('pass');
  });

  test('cannot find a chart that .sourceignore leaves out', async () => {
    expect(errorsIn(await change({ ...BASE, '.sourceignore': '/*\n!/apps/\n' }, local({})))).toEqual([
      'build-refused rejected',
    ]);
  });

  test('is first installed by its install settings', async () => {
    const files = { ...BASE, 'chart/values.schema.json': { required: ['size'] } };
    const added = (action) => change(files, local({ [action]: { disableSchemaValidation: true } }));
    expect([errorsIn(await added('install')), errorsIn(await added('upgrade'))]).toEqual([
      [],
      ['render-failed rejected'],
    ]);
  });

  test('has its hooks post-rendered from Flux 2.9, unless it says otherwise', async () => {
    const hook = yaml(
      object('v1', 'ConfigMap', 'hook', { metadata: { annotations: { 'helm.sh/hook': 'pre-upgrade' } }, data: {} }),
    );
    const patch = '- {op: add, path: /metadata/labels, value: {a: "no label!"}}';
    const postRenderers = [{ kustomize: { patches: [{ target: { name: 'hook' }, patch }] } }];
    const files = { ...BASE, ...local({}), 'chart/templates/hook.yaml': hook };
    expect(errorsIn(await change(files, local({ postRenderers })))).toEqual(['invalid-object rejected']);
    expect(errorsIn(await change(files, local({ postRenderers, postRenderStrategy: 'nohooks' })))).toEqual([]);
    expect(errorsIn(await change(files, local({ postRenderers }), targeting('flux', '2.8')))).toEqual([]);
  });

  test('keeps the way that it was applied', async () => {
    const repo = await gitRepo({ ...BASE, ...local({}) }, local({ values: { a: 1 } }));
    const isServerSide = async (options) => (await audited(repo, { base: 'HEAD', ...options })).targets[0].serverSide;
    expect(await Promise.all([{}, { serverSide: false }, targeting('flux', '2.7')].map(isServerSide))).toEqual([
      true,
      false,
      false,
    ]);
  });

  describe('from an OCIRepository', () => {
    let registry;
    const labelled = (version, label) =>
      temporaryChart(
        {
          'templates/map.yaml': `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: map, labels: { v: {{ ${label} | quote }} } }\n`,
        },
        { version },
      );
    beforeAll(async () => {
      registry = await startOciRegistry([
        labelled('1.0.0', '.Chart.Version | replace "+" "_"'),
        labelled('1.1.0', '.Chart.Version'),
      ]);
    });
    afterAll(() => registry.stop());

    test('has the digest in its version, which no label can hold', async () => {
      const pinned = (tag) => ({
        'apps/shop.yaml': yaml(
          fluxSource('OCIRepository', 'shop', { url: `${registry.url}/shop`, ref: { tag } }),
          helmRelease('shop', '', { chartRef: { kind: 'OCIRepository', name: 'shop' } }),
        ),
      });
      const report = await change(pinned('1.0.0'), pinned('1.1.0'));
      expect([errorsIn(report), report.targets[0].to]).toEqual([['invalid-object rejected'], '1.1.0']);
    });
  });
});

describe('an Application', () => {
  const app = (source, rest) => ({ 'app.yaml': yaml(application('shop', source, rest)) });
  const web = (tier) => yaml(deployment('web', { tier }));

  test.each([
    [['plain', 'chart'], 'chart/templates/web.yaml', 'plain/web.yaml'],
    [['chart', 'plain'], 'plain/web.yaml', 'chart/templates/web.yaml'],
  ])('with the sources %j takes an object from the last', async (paths, winner, loser) => {
    const files = {
      ...CHART,
      ...app(paths.map((path) => pathSource(path))),
      [winner]: web('one'),
      [loser]: web('one'),
    };
    expect(errorsIn(await change(files, { [winner]: web('two') }))).toEqual(['immutable-field-changed rejected']);
    expect(errorsIn(await change(files, { [loser]: web('two') }))).toEqual([]);
  });

  test("has Prune=false and Delete=false as defaults, from Argo CD 3.4, which an object's own option beats", async () => {
    const syncPolicy = { automated: { prune: true }, syncOptions: ['Prune=false', 'Delete=false'] };
    const metadata = { finalizers: ['resources-finalizer.argocd.argoproj.io'] };
    const marked = claim('marked');
    marked.metadata.annotations = { 'argocd.argoproj.io/sync-options': 'Prune=true,Delete=true' };
    const files = {
      'root.yaml': yaml(
        application('root', pathSource('apps'), { spec: { syncPolicy: { automated: { prune: true } } } }),
      ),
      'apps/app.yaml': app(pathSource('plain'), { metadata, spec: { syncPolicy } })['app.yaml'],
      'plain/data.yaml': yaml(claim('plain'), marked),
    };
    const lost = ({ findings }) =>
      findings.filter(({ effect }) => effect === 'data-loss').map(({ resource }) => resource.name);
    expect(lost(await change(files, { 'plain/data.yaml': map({}) }))).toEqual(['marked']);
    expect(lost(await change(files, { 'apps/app.yaml': map({}) }))).toEqual(['marked']);
    expect(lost(await change(files, { 'plain/data.yaml': map({}) }, targeting('argocd', '3.3'))).sort()).toEqual([
      'marked',
      'plain',
    ]);
  });

  test("loads no file from outside a kustomization's folder, as plain Kustomize does not, unless argocd-cm allows it", async () => {
    const files = {
      ...app(pathSource('k')),
      'k/kustomization.yaml': { resources: ['a.yaml'] },
      'k/a.yaml': map({}),
      'common/c.yaml': map({}, 'c'),
    };
    const outside = { 'k/kustomization.yaml': { resources: ['a.yaml', '../common/c.yaml'] } };
    const cwd = await gitRepo(files, outside);
    expect((await run('kustomize', ['build', 'k'], { cwd })).code).toBe(1);
    expect(errorsIn(await audited(cwd, { base: 'HEAD' }))).toEqual(['build-refused rejected']);
    const settings = map({ 'kustomize.buildOptions': '--load-restrictor LoadRestrictionsNone' }, 'argocd-cm');
    expect(errorsIn(await change({ ...files, 'argocd/cm.yaml': settings }, outside))).toEqual([]);
  });

  test('may have the settings of one tool only', async () => {
    const files = { ...CHART, 'chart/templates/map.yaml': map({}), ...app(pathSource('chart')) };
    const having = (directory) => change(files, app(pathSource('chart', { helm: { releaseName: 'shop' }, directory })));
    expect([errorsIn(await having({ recurse: true })), errorsIn(await having({ recurse: false }))]).toEqual([
      ['build-refused rejected'],
      [],
    ]);
  });

  test('expands the build environment in the labels that it gives Kustomize', async () => {
    const files = { 'k/kustomization.yaml': { resources: ['a.yaml'] }, 'k/a.yaml': map({}) };
    const { shop } = await deployablesIn({
      ...files,
      ...app(pathSource('k', { kustomize: { commonLabels: { app: '${ARGOCD_APP_NAME}' } } })),
    });
    expect(shop.content.objects[0].body.metadata.labels).toEqual({ app: 'shop' });
  });

  test.each(['1.1.0', '1.1.*'])('finds %s among the tags with its tagPrefix', async (targetRevision) => {
    const cwd = await gitRepo({ 'plain/web.yaml': web('one') }, {});
    for (const tag of ['1.0.0', '1.1.0', 'web/1.0.0']) await succeed('git', ['tag', tag], { cwd });
    writeFiles(cwd, { 'plain/web.yaml': web('two') });
    await commit(cwd, 'Change the selector');
    await succeed('git', ['tag', 'web/1.1.0'], { cwd });
    const repoURL = 'https://git.example.com/web.git';
    const at = (revision) => app({ repoURL, path: 'plain', tagPrefix: 'web/', targetRevision: revision });
    expect(errorsIn(await change(at('1.0.0'), at(targetRevision), { mirrors: { [repoURL]: cwd } }))).toEqual([
      'immutable-field-changed rejected',
    ]);
  });
});
