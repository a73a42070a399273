import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { envsubst } from '../../src/gitops/flux/envsubst';
import { renderObjects } from '../../src/gitops/render';
import { keyOf } from '../../src/model/resource';
import { locateValue } from '../../src/model/values';
import { resolveValues } from '../../src/sources/helm/user-values';
import { parseManifests } from '../../src/yaml/manifests';
import { temporaryFolder } from '../support/files';
import { ROOT, succeed } from '../support/programs';
import { SOURCES, deployablesIn, deployment, fluxSource, helmRelease, kustomization, object, yaml } from './support';

const bodies = (resources) => Object.fromEntries(resources.map((resource) => [keyOf(resource), resource.body]));

async function expectSameAsFlux(root, file, path, deployable) {
  const { name, namespace } = deployable.declaration;
  const args = [
    'build',
    'kustomization',
    name,
    '-n',
    namespace,
    '--path',
    path,
    '--kustomization-file',
    file,
    '--dry-run',
  ];
  expect(bodies(deployable.content.objects)).toEqual(
    bodies(parseManifests(await succeed('flux', args, { cwd: root }), 'flux')),
  );
}

describe('a Kustomization is built as `flux build` does', () => {
  test.each(['production', 'staging'])('%s of the fixture', async (cluster) => {
    const root = join(ROOT, 'fixtures/repos/flux');
    const deployable = (await deployablesIn(root))[`${cluster}/kustomization/flux-system/apps`];
    await expectSameAsFlux(root, `clusters/${cluster}/apps.yaml`, `apps/${cluster}`, deployable);
  });

  test('with components, patches, images, a prefix and an opt-out', async () => {
    const optOut = {
      metadata: { annotations: { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' } },
      data: { a: '${N}' },
    };
    const spec = {
      components: ['../part'],
      namePrefix: 'x-',
      images: [{ name: 'shop', newTag: '2' }],
      patches: [{ patch: '- {op: add, path: /spec/replicas, value: "${N}"}', target: { kind: 'Deployment' } }],
      postBuild: { substitute: { N: '12' } },
    };
    const root = temporaryFolder({
      'cluster/apps.yaml': yaml(kustomization('apps', './apps', spec)),
      'apps/deep/web.yml': yaml(deployment('web')),
      'apps/ignored.json': object('v1', 'ConfigMap', 'json'),
      'part/kustomization.yaml': yaml({
        apiVersion: 'kustomize.config.k8s.io/v1alpha1',
        kind: 'Component',
        resources: ['map.yaml'],
      }),
      'part/map.yaml': yaml(object('v1', 'ConfigMap', 'script', optOut)),
    });
    await expectSameAsFlux(root, 'cluster/apps.yaml', 'apps', (await deployablesIn(root))['kustomization/team/apps']);
  });
});

test('variables expand as in `flux envsubst`', async () => {
  const forms = [
    '$A',
    '$$',
    '$${A}',
    '${A}',
    '${U}',
    '${U:=d}',
    '${U:-${A}}',
    '${U=d}',
    '${A:+alt}',
    '${U:?err}',
    '${A:1:2}',
    '${A:2}',
  ];
  forms.push(
    '${#A}',
    '${A^^}',
    '${A^}',
    '${A/b/X}',
    '${A//b/}',
    '${A/#a/X}',
    '${A/%c/X}',
    '${A#*b}',
    '${A##*b}',
    '${A%b*}',
    '${A%%b*}',
  );
  const text = `${forms.join('\n')}\n`;
  const expanded = envsubst(text, (name) => (name === 'A' ? 'abcbc' : ''));
  expect(expanded).toBe(await succeed('flux', ['envsubst'], { input: text, env: { A: 'abcbc' } }));
  expect(() => envsubst('${A', () => '')).toThrow('starts no variable');
});

describe('a HelmRelease', () => {
  const CHART = {
    'chart/Chart.yaml': 'apiVersion: v2\nname: local\nversion: 1.0.0\n',
    'chart/values.yaml': 'size: small\nonlyDefault: true\n',
    'chart/large.yaml': 'size: large\n',
    'chart/templates/map.yaml': `${yaml(object('v1', 'ConfigMap', 'map'))}data: { values: {{ toJson .Values | quote }} }\n`,
  };
  const local = (spec, chartSpec = {}) =>
    helmRelease('shop', undefined, {
      chart: { spec: { chart: './chart', sourceRef: { kind: 'GitRepository', name: 'flux-system' }, ...chartSpec } },
      ...spec,
    });
  const unitWith = async (...objects) =>
    (await deployablesIn({ ...CHART, 'apps/all.yaml': yaml(...objects) }))['team/shop'];
  const valuesOf = async (deployable) => resolveValues((await deployable.content.side()).values);

  test('merges valuesFrom in order, and inline values win but for a path into their list', async () => {
    const from = (name, rest = {}) => ({ kind: 'ConfigMap', name, ...rest });
    const valuesFrom = [
      from('one'),
      { kind: 'Secret', name: 'two', valuesKey: 'more' },
      from('one', { valuesKey: 'count', targetPath: 'deep.count' }),
      from('one', { valuesKey: 'count', targetPath: 'inline' }),
      from('one', { valuesKey: 'quoted', targetPath: 'list[0].b' }),
      from('one', { valuesKey: 'text', targetPath: 'text', literal: true }),
      from('one', { valuesKey: 'absent', optional: true }),
    ];
    const values = await valuesOf(
      await unitWith(
        object('v1', 'ConfigMap', 'one', {
          data: { 'values.yaml': 'a: 1\nb: 1\n', count: '3', quoted: '"4"', text: '{a,b}' },
        }),
        object('v1', 'Secret', 'two', { data: { more: btoa('b: 2') } }),
        local({ valuesFrom, values: { inline: 'wins', list: [{ a: 1 }] } }),
      ),
    );
    expect(values.merged).toEqual({
      a: 1,
      b: 2,
      deep: { count: 3 },
      inline: 'wins',
      list: [{ a: 1, b: '4' }],
      text: '{a,b}',
    });
    expect(locateValue(values, ['a'])).toEqual({ file: 'apps/all.yaml', line: 8 });
  });

  test('keeps encrypted and absent values unknown, not empty', async () => {
    const valuesFrom = [
      { kind: 'Secret', name: 'sealed' },
      { kind: 'Secret', name: 'live', valuesKey: 'password', targetPath: 'auth.password' },
    ];
    const deployable = await unitWith(
      object('v1', 'Secret', 'sealed', { stringData: { 'values.yaml': 'ENC[AES256_GCM,data:x,type:str]' } }),
      local({ valuesFrom }),
    );
    expect(deployable.content.unresolved.unknown).toMatchObject([
      { what: expect.stringContaining('Secret team/sealed'), why: expect.stringContaining('SOPS') },
      expect.objectContaining({ what: expect.stringContaining('Secret team/live') }),
    ]);
    expect((await valuesOf(deployable)).merged).toEqual({ auth: { password: 'x-unknown-password' } });
  });

  test("takes valuesFiles in place of the chart's defaults, and post-renders", async () => {
    const patches = [{ target: { kind: 'ConfigMap' }, patch: '- {op: add, path: /data/patched, value: "yes"}' }];
    const deployable = await unitWith(
      local({ postRenderers: [{ kustomize: { patches } }] }, { valuesFiles: ['chart/large.yaml'] }),
    );
    const [map] = await renderObjects(await deployable.content.side(), deployable);
    expect(map.body.data).toEqual({ values: '{"size":"large"}', patched: 'yes' });
    expect(map.origin.file).toBe('templates/map.yaml');
  });

  test("takes an OCIRepository's digest before its range, and its range before its tag", async () => {
    const pinWith = async (ref) => {
      const source = fluxSource('OCIRepository', 'shop', { url: 'oci://registry.example.com/shop', ref });
      const { version, floating } = (
        await unitWith(source, helmRelease('shop', '', { chartRef: { kind: 'OCIRepository', name: 'shop' } }))
      ).content.pins[0].pin();
      return [version, floating];
    };
    expect(await pinWith({ tag: '1.0.0', semver: '2.x', digest: 'sha256:ab' })).toEqual(['1.0.0', false]);
    expect(await pinWith({ tag: '1.0.0', semver: '2.x' })).toEqual(['2.x', true]);
    expect(await pinWith({})).toEqual(['latest', true]);
  });
});

describe('discovery', () => {
  const APPS = { 'apps/sources.yaml': SOURCES, 'apps/shop.yaml': yaml(helmRelease('shop', '${VERSION}')) };
  const versionOf = (deployable) => deployable.content.pins[0].pin().version;
  const fromSettings = { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'settings' }] } };

  test('a bootstrapped cluster applies itself, and waits for variables that a sibling brings', async () => {
    const deployables = await deployablesIn({
      ...APPS,
      'envs/one/flux-system/gotk-sync.yaml': yaml(kustomization('flux-system', './envs/one')),
      'envs/one/apps.yaml': yaml(
        kustomization('apps', './apps', fromSettings),
        kustomization('settings', './settings'),
      ),
      'settings/kustomization.yaml': {
        namespace: 'team',
        generatorOptions: { disableNameSuffixHash: true },
        configMapGenerator: [{ name: 'settings', literals: ['VERSION=1.2.3'] }],
      },
    });
    expect(Object.keys(deployables)).toEqual([
      'kustomization/team/apps',
      'kustomization/team/flux-system',
      'kustomization/team/settings',
      'team/shop',
    ]);
    expect(versionOf(deployables['team/shop'])).toBe('1.2.3');
  });

  test('defaults are filled in without any variable only when the strategy is Always', async () => {
    const pinWith = async (postBuild) => {
      const files = {
        'apps/shop.yaml': yaml(helmRelease('shop', '${VERSION:=1.0.0}')),
        'cluster/apps.yaml': yaml(kustomization('apps', './apps', { postBuild })),
      };
      return versionOf((await deployablesIn({ ...APPS, ...files }))['team/shop']);
    };
    expect([await pinWith({}), await pinWith({ substituteStrategy: 'Always' })]).toEqual([
      '${VERSION:=1.0.0}',
      '1.0.0',
    ]);
  });

  test('a variable that only the cluster has is unknown', async () => {
    const deployables = await deployablesIn({
      ...APPS,
      'cluster/apps.yaml': yaml(kustomization('apps', './apps', fromSettings)),
    });
    expect(deployables['team/shop'].content.unresolved.unknown).toMatchObject([
      expect.objectContaining({ what: expect.stringMatching(/VERSION.*ConfigMap team\/settings/) }),
    ]);
  });

  test('entry points that declare the same objects are different clusters', async () => {
    const entry = (VERSION) => yaml(kustomization('apps', './apps', { postBuild: { substitute: { VERSION } } }));
    const deployables = await deployablesIn({
      ...APPS,
      'east/apps.yaml': entry('1.0.0'),
      'west/apps.yaml': entry('2.0.0'),
    });
    expect([deployables['east/team/shop'], deployables['west/team/shop']].map(versionOf)).toEqual(['1.0.0', '2.0.0']);
  });

  test("a generated artifact's files keep their names, and ignored files stay out", async () => {
    const artifacts = [
      { name: 'apps', copy: [{ from: '@repo/apps/**', to: '@artifact/all/', exclude: ['**/old.yaml'] }] },
    ];
    const sources = [{ alias: 'repo', kind: 'GitRepository', name: 'flux-system' }];
    const deployables = await deployablesIn({
      'apps/shop.yaml': yaml(helmRelease('shop', '1.0.0')),
      'apps/old.yaml': yaml(helmRelease('old', '1.0.0')),
      'other/.sourceignore': 'notes.yaml\n',
      'other/notes.yaml': 'no: manifest\n',
      'cluster/all.yaml': yaml(
        object('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', 'split', { spec: { sources, artifacts } }),
        kustomization('apps', './all', { sourceRef: { kind: 'ExternalArtifact', name: 'apps' } }),
        kustomization('other', './other'),
      ),
    });
    expect(deployables['team/shop'].location().file).toBe('apps/shop.yaml');
    expect(deployables['unreached/team/old'].unreached).toBe(true);
    expect(deployables['kustomization/team/other'].content.failure).toBeUndefined();
  });

  test('a build that fails hides no release', async () => {
    const deployables = await deployablesIn({
      ...APPS,
      'apps/kustomization.yaml': { resources: ['shop.yaml', 'gone.yaml'] },
      'cluster/apps.yaml': yaml(kustomization('apps', './apps')),
    });
    expect(deployables['kustomization/team/apps'].content.failure.message).toBe(
      'apps/kustomization.yaml:4: gone.yaml does not exist',
    );
    expect(Object.keys(deployables)).toContain('unreached/team/shop');
  });

  test('files with a BOM and CRLF give the same pins and lines', async () => {
    const files = {
      'apps/sources.yaml': SOURCES,
      'apps/my shop.yml': yaml(helmRelease('shop', '1.0.0')),
      'cluster/apps.yaml': yaml(kustomization('apps', './apps')),
    };
    const saved = Object.fromEntries(
      Object.entries(files).map(([name, text]) => [name, `\ufeff${text.replaceAll('\n', '\r\n')}---\r\n# end\r\n`]),
    );
    const pinIn = async (given) => (await deployablesIn(given))['team/shop'].content.pins[0].pin();
    expect(await pinIn(saved)).toEqual(await pinIn(files));
  });
});
