import { describe, expect, test } from 'vitest';
import { renderObjects } from '../../src/gitops/render';
import { locateValue } from '../../src/model/values';
import { resolveValues } from '../../src/sources/helm/user-values';
import { THIS_REPO, application, deployment, object, pathSource, deployablesIn, yaml } from './support';

const CHART = {
  'chart/Chart.yaml': 'apiVersion: v2\nname: local\nversion: 1.0.0\n',
  'chart/extra.yaml': 'file: extra\nwins: file\n',
  'chart/templates/map.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: {{ .Release.Name }} }\ndata: { size: "{{ .Values.size }}" }\n',
};

const deployableOf = async (source, files = {}, rest = {}) =>
  Object.values(await deployablesIn({ ...CHART, ...files, 'app.yaml': yaml(application('shop', source, rest)) })).find(
    ({ declaration }) => declaration,
  );
const valuesOf = async (deployable) => resolveValues((await deployable.content.side()).values);
const namesOf = (objects) => objects.map(({ name }) => name).sort();

describe('an Application', () => {
  test('takes value files, then valuesObject in place of values, then parameters', async () => {
    const helm = {
      valueFiles: ['extra.yaml', '$values/env/prod.yaml', 'absent.yaml'],
      ignoreMissingValueFiles: true,
      values: 'replaced: true',
      valuesObject: { wins: 'object', inline: 1 },
      parameters: [
        { name: 'wins', value: 'a,$ARGOCD_APP_NAME' },
        { name: 'text', value: '1', forceString: true },
      ],
      fileParameters: [{ name: 'script', path: '/env/run.sh' }],
    };
    const sources = [pathSource('chart', { helm }), { repoURL: THIS_REPO, ref: 'values' }];
    const values = await valuesOf(
      await deployableOf(sources, { 'env/prod.yaml': '# production\nenv: prod\n', 'env/run.sh': 'true' }),
    );
    expect(values.merged).toEqual({ file: 'extra', env: 'prod', inline: 1, wins: 'a,shop', text: '1', script: 'true' });
    expect(locateValue(values, ['env'])).toEqual({ file: 'env/prod.yaml', line: 2 });
  });

  test("reads the plugin's parameters before its environment, and refuses a misspelt one", async () => {
    const parameters = [
      { name: 'values-files', array: ['extra.yaml'] },
      { name: 'set', map: { wins: 'set' } },
      { name: 'release-name', string: 'store' },
    ];
    const env = [
      { name: 'RELEASE_NAME', value: 'loses' },
      { name: 'SET_STRING', value: 'a=1\nb=$ARGOCD_APP_NAMESPACE' },
    ];
    const deployable = await deployableOf(pathSource('chart', { plugin: { name: 'hermes-check', parameters, env } }));
    expect([deployable.name, deployable.releaseName]).toEqual(['shop/store', 'store']);
    expect((await valuesOf(deployable)).merged).toEqual({ file: 'extra', wins: 'set', a: '1', b: 'team' });

    const misspelt = await deployableOf(
      pathSource('chart', { plugin: { name: 'hermes-check', parameters: [{ name: 'value', string: '' }] } }),
    );
    expect(misspelt.content.failure.message).toMatch(/parameter value\b/);
    expect((await deployableOf(pathSource('chart', { plugin: { name: 'other' } }))).content.failure.message).toContain(
      'plugin other',
    );
  });

  test('reads each values file once, and one that is named after those that a pattern finds', async () => {
    const files = { 'chart/v/a.yaml': 'wins: a\n', 'chart/v/b.yaml': 'wins: b\n' };
    const winner = async (...valueFiles) =>
      (await valuesOf(await deployableOf(pathSource('chart', { helm: { valueFiles } }), files))).merged.wins;
    expect(await winner('v/a.yaml', 'v/b.yaml', 'v/a.yaml')).toBe('b');
    expect(await winner('v/b.yaml', 'extra.yaml', 'v/*.yaml')).toBe('a');
  });

  test('finds $values here though a file that may be missing has no folder', async () => {
    const helm = {
      ignoreMissingValueFiles: true,
      valueFiles: ['$values/chart/extra.yaml', '$values/chart/prod/eu/x.yaml'],
    };
    const deployable = await deployableOf([pathSource('chart', { helm }), { repoURL: THIS_REPO, ref: 'values' }]);
    expect((await valuesOf(deployable)).merged.file).toBe('extra');
  });

  test('takes an empty block for no choice of tool, and a dry source for its source', async () => {
    const files = { 'plain/web.yaml': yaml(deployment('web')) };
    expect((await deployableOf(pathSource('chart', { directory: { recurse: false } }))).content.chart.name).toBe(
      'local',
    );
    expect(namesOf((await deployableOf(pathSource('plain', { helm: {} }), files)).content.objects)).toEqual(['web']);
    const hydrated = await deployableOf(undefined, files, {
      spec: { sourceHydrator: { drySource: pathSource('plain') } },
    });
    expect(namesOf(hydrated.content.objects)).toEqual(['web']);
  });

  test('obeys .argocd-source.yaml and its sync options, but for Force', async () => {
    const syncPolicy = {
      automated: { prune: true },
      syncOptions: ['ServerSideApply=true', 'Replace=true', 'Force=true'],
    };
    const deployable = await deployableOf(
      pathSource('chart'),
      { 'chart/.argocd-source-shop.yaml': 'helm: { releaseName: my-shop }' },
      { spec: { syncPolicy } },
    );
    expect(deployable).toMatchObject({
      releaseName: 'my-shop',
      engine: { name: 'argocd', serverSide: true, replace: true, recreate: false, prune: true },
    });
    expect((await deployableOf(pathSource('chart'))).engine.prune).toBe(false);
  });

  test('reads a directory as far as recurse, include and exclude say', async () => {
    const files = Object.fromEntries(
      ['top', 'deep/one', 'deep/skip'].map((name) => [`plain/${name}.yaml`, yaml(deployment(name.split('/').at(-1)))]),
    );
    const namesWith = async (directory) =>
      namesOf((await deployableOf(pathSource('plain', { directory }), files)).content.objects);
    expect(await namesWith(undefined)).toEqual(['top']);
    expect(await namesWith({ recurse: true, include: '*.yaml', exclude: '{*/skip.yaml,top.yaml}' })).toEqual(['one']);
  });

  test('edits a kustomization, and brings other sources along with a chart', async () => {
    const files = { 'web/kustomization.yaml': { resources: ['web.yaml'] }, 'web/web.yaml': yaml(deployment('web')) };
    const kustomize = {
      namePrefix: 'my-',
      images: ['shop=registry.example.com/shop:2'],
      replicas: [{ name: 'web', count: '3' }],
    };
    const deployable = await deployableOf([pathSource('web', { kustomize }), pathSource('chart')], files);
    const objects = await renderObjects(await deployable.content.side(), deployable);
    expect(namesOf(objects)).toEqual(['my-web', 'shop']);
    expect(objects[0].body.spec).toMatchObject({
      replicas: 3,
      template: { spec: { containers: [{ image: 'registry.example.com/shop:2' }] } },
    });
  });

  test("makes a release of each of a kustomization's helmCharts", async () => {
    const helmCharts = ['one', 'two'].map((releaseName) => ({
      name: 'chart',
      releaseName,
      valuesInline: { size: releaseName },
    }));
    const deployables = await deployablesIn({
      ...CHART,
      'web/kustomization.yaml': {
        resources: ['web.yaml'],
        helmGlobals: { chartHome: '..' },
        helmCharts,
        nameSuffix: '-x',
      },
      'web/web.yaml': yaml(deployment('web')),
      'app.yaml': yaml(application('shop', pathSource('web'))),
    });
    const render = async (deployable) => renderObjects(await deployable.content.side(), deployable);
    expect(namesOf(await render(deployables['shop/one']))).toEqual(['one-x', 'web-x']);
    expect((await render(deployables['shop/two'])).map(({ body }) => body.data)).toEqual([{ size: 'two' }]);
  });

  test('that a chart of the repo renders is found, with the values of the app of apps', async () => {
    const deployables = await deployablesIn({
      ...CHART,
      'apps/Chart.yaml': 'apiVersion: v2\nname: apps\nversion: 1.0.0\n',
      'apps/templates/app.yaml': yaml(application('{{ .Values.name }}', pathSource('chart'))),
      'root.yaml': yaml(application('root', pathSource('apps', { helm: { values: 'name: child' } }))),
    });
    expect(deployables.child.parent.name).toBe('root');
    expect(deployables.child.location()).toEqual({ file: 'apps/templates/app.yaml', line: 2 });
  });
});

describe('an ApplicationSet', () => {
  const cluster = (name, env) =>
    object('v1', 'Secret', name, {
      metadata: { labels: { 'argocd.argoproj.io/secret-type': 'cluster', env } },
      stringData: { name, server: `https://${name}.example.com` },
    });
  const FILES = {
    'clusters.yaml': yaml(cluster('east', 'prod'), cluster('lab', 'test')),
    'teams/Red_Team/config.json': { size: { name: 'big' } },
    'teams/blue/config.json': [{ size: { name: 'small' } }],
    'teams/old/notes.txt': '',
    'teams/old/x/notes.txt': '',
  };
  const git = (rest) => ({ git: { repoURL: THIS_REPO, ...rest } });
  const list = (...elements) => ({ list: { elements } });

  async function generated(generators, name, rest = {}, files = FILES) {
    const { spec } = application(name, pathSource('chart'));
    const set = object('argoproj.io/v1alpha1', 'ApplicationSet', 'set', {
      spec: { generators, template: { metadata: { name }, spec }, ...rest },
    });
    const deployables = await deployablesIn({ ...CHART, ...files, 'set.yaml': yaml(set) });
    const names = Object.entries(deployables).flatMap(([target, { declaration }]) =>
      declaration?.kind === 'Application' ? target : [],
    );
    return { names, missing: deployables['applicationset/set'].content.missing.map(({ why }) => why) };
  }

  test.each([
    [
      'a list with a selector',
      [{ ...list({ a: 'x' }, { a: 'y' }), selector: { matchLabels: { a: 'y' } } }],
      '{{ a }}',
      ['y'],
    ],
    [
      'git directories',
      [git({ directories: [{ path: 'teams/*' }, { path: 'teams/old', exclude: true }] })],
      '{{path[0]}}-{{path.basenameNormalized}}',
      ['teams-blue', 'teams-red-team'],
    ],
    [
      'git directories, where ** is one level',
      [git({ directories: [{ path: 'teams/**' }] })],
      '{{path.basenameNormalized}}',
      ['blue', 'old', 'red-team'],
    ],
    ['git files', [git({ files: [{ path: 'teams/**/config.json' }] })], '{{size.name}}', ['big', 'small']],
    ['every cluster', [{ clusters: {} }], '{{name}}', ['east', 'in-cluster', 'lab']],
    [
      'some clusters, with values',
      [{ clusters: { selector: { matchLabels: { env: 'prod' } }, values: { v: '{{metadata.labels.env}}' } } }],
      '{{name}}-{{values.v}}',
      ['east-prod'],
    ],
    [
      'a matrix whose second generator uses the first',
      [
        {
          matrix: {
            generators: [list({ env: 'test' }), { clusters: { selector: { matchLabels: { env: '{{env}}' } } } }],
          },
        },
      ],
      '{{env}}-{{name}}',
      ['test-lab'],
    ],
    [
      'a merge',
      [
        {
          merge: {
            mergeKeys: ['a'],
            generators: [list({ a: 'x', b: '1' }, { a: 'y', b: '1' }), list({ a: 'y', b: '2' }, { a: 'z', b: '3' })],
          },
        },
      ],
      '{{a}}{{b}}',
      ['x1', 'y2'],
    ],
  ])('generates from %s', async (_, generators, name, names) => {
    expect(await generated(generators, name)).toEqual({ names, missing: [] });
  });

  test('fills Go templates and applies templatePatch', async () => {
    const name = '{{ normalize .path.basename }}-{{ .size.name | upper | lower }}{{ .absent | default "" }}';
    const templatePatch = '{{ if eq .size.name "big" }}spec: { destination: { name: east } }{{ end }}';
    const { names } = await generated([git({ files: [{ path: 'teams/*/config.json' }] })], name, {
      goTemplate: true,
      templatePatch,
    });
    expect(names).toEqual(['blue-small', 'east/red-team-big']);
  });

  test('reports a generator that needs more than the repo, and keeps the others', async () => {
    const { names, missing } = await generated(
      [{ pullRequest: {} }, { clusters: {} }, list({ name: 'kept' })],
      '{{name}}',
      {},
      {},
    );
    expect(names).toEqual(['kept']);
    expect(missing).toEqual([expect.stringContaining('pullRequest generator'), expect.stringContaining('cluster')]);
  });
});
