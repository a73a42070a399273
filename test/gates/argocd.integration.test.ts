// The shipped plugin file on a real Argo CD. The sidecar has only a kubeconfig, with the shipped rights.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { DIRECTORY_FILES, REFUSED } from '../gitops/directory-files';
import { startArgo } from '../support/argo';
import { startHelmRepository, startOciRegistry } from '../support/chart-servers';
import { startCluster } from '../support/cluster';
import { temporaryFolder } from '../support/files';
import { succeed } from '../support/programs';
import { below, gitRepository, shopChart, waiverConfig } from './shop';

vi.setConfig({ testTimeout: 480_000 });

const plugin = { name: 'hermes-check' };
// With no garbage collector, a deletion in the foreground would never end.
const PRUNING = { prune: true, syncOptions: ['PrunePropagationPolicy=background'] };

let cluster, argo;
beforeAll(async () => {
  cluster = await startCluster();
  argo = await startArgo(cluster);
});
afterAll(async () => {
  await argo?.stop();
  await cluster?.stop();
});

const imageIn = (name) =>
  cluster.kubectl(['-n', name, 'get', 'deployment', name, '-o=jsonpath={.spec.template.spec.containers[0].image}']);
const claimsIn = (namespace) => cluster.kubectl(['-n', namespace, 'get', 'pvc', '-o=name']);
const gitSource = (repo, more = { plugin }) => ({ repoURL: repo.url, targetRevision: 'main', path: 'app', ...more });
const twoVersions = () => [shopChart(), shopChart({ version: '2.0.0', tier: 'api', tag: 'two' })].map(temporaryFolder);

describe('blocking', () => {
  it('passes a first sync, blocks an immutable change, and lets a fix and a waiver through', async () => {
    const repo = gitRepository(below('app', shopChart()));
    const app = await argo.create('git', { source: gitSource(repo) });
    const sync = (files, options = {}) => app.sync({ revision: repo.commit(files), ...options });
    expect(await app.sync({ revision: repo.first })).toMatchObject({ phase: 'Succeeded' });

    const blocked = await sync(below('app', shopChart({ tier: 'api', tag: 'two' })));
    expect(blocked.phase).toBe('Error');
    expect(blocked.message).toMatch(/exit status 1: BLOCKED: git at \w{7}: [^]*Deployment git\/git[^]*spec\.selector/);
    // The baseline is the deployed commit, not the one before this.
    expect((await sync({ 'README.md': 'more' })).phase).toBe('Error');
    expect(await imageIn('git')).toBe('shop:one');

    expect(await sync(below('app', shopChart({ tag: 'two' })))).toMatchObject({ phase: 'Succeeded' });
    expect(await imageIn('git')).toBe('shop:two');

    await app.patch({ spec: { syncPolicy: { automated: { prune: true }, syncOptions: PRUNING.syncOptions } } });
    repo.commit(below('app', shopChart({ tag: 'two', storage: false })));
    const { message } = (await app.refresh()).conditions.find(({ type }) => type === 'ComparisonError');
    expect(message).toContain('- rule: data-deleted\n  resource: PersistentVolumeClaim/git/git-data');
    expect(await claimsIn('git')).not.toBe('');

    const waiver = waiverConfig('data-deleted', 'PersistentVolumeClaim/git/git-data');
    await app.patch({ spec: { syncPolicy: null } });
    expect(await sync({ '.hermes-check.yaml': waiver }, PRUNING)).toMatchObject({ phase: 'Succeeded' });
    expect(await claimsIn('git')).toBe('');
  });

  it('blocks a rollback that would prune a claim, though that commit passed before, until its fix is run', async () => {
    const repo = gitRepository(below('app', shopChart({ storage: false })));
    const app = await argo.create('back', { source: gitSource(repo) });
    for (const revision of [repo.first, repo.commit(below('app', shopChart()))])
      expect(await app.sync({ revision, ...PRUNING })).toMatchObject({ phase: 'Succeeded' });
    // A person takes longer than the second for which the shipped set-up keeps a render.
    await sleep(1000);
    const blocked = await app.sync({ revision: repo.first, ...PRUNING });
    expect(blocked).toMatchObject({ phase: 'Error', message: expect.stringContaining('[data-deleted]') });
    expect(await claimsIn('back')).not.toBe('');

    await succeed('sh', ['-c', /kubectl .*/.exec(blocked.message)[0]], { env: cluster.env });
    await sleep(1000);
    expect(await app.sync({ revision: repo.first, ...PRUNING })).toMatchObject({ phase: 'Succeeded' });
    expect(await claimsIn('back')).not.toBe('');
  });

  it('lets through a change that Argo CD does not apply, as the app ignores the field', async () => {
    const repo = gitRepository(below('app', shopChart()));
    const ignoreDifferences = [
      { group: 'apps', kind: 'Deployment', jsonPointers: ['/spec/selector'] },
      { group: '*', kind: '*', name: 'ignoring', jqPathExpressions: ['.spec.template.metadata.labels["tier"]'] },
    ];
    const app = await argo.create('ignoring', { source: gitSource(repo), ignoreDifferences });
    expect(await app.sync({ revision: repo.first })).toMatchObject({ phase: 'Succeeded' });
    const change = (tag) => repo.commit(below('app', shopChart({ tier: 'api', tag })));
    expect((await app.sync({ revision: change('two') })).message).toContain('BLOCKED');

    const syncOptions = ['RespectIgnoreDifferences=true'];
    await app.patch({ spec: { syncPolicy: { syncOptions } } });
    expect(await app.sync({ revision: change('three'), syncOptions })).toMatchObject({ phase: 'Succeeded' });
    expect(await imageIn('ignoring')).toBe('shop:three');
  });

  it('blocks a chart from a Helm repository, for an app in another namespace', async () => {
    const repository = await startHelmRepository(twoVersions());
    const source = { repoURL: repository.url, chart: 'shop', targetRevision: '1.0.0', plugin };
    const app = await argo.create('packaged', { source }, 'tenant');
    expect(await app.sync()).toMatchObject({ phase: 'Succeeded' });

    await app.patch({ spec: { source: { targetRevision: '2.0.0' } } });
    const blocked = await app.sync();
    expect(blocked.phase).toBe('Error');
    expect(blocked.message).toMatch(/BLOCKED: packaged at 2\.0\.0[^]*spec\.selector[^]*annotation hermes-check\/waive/);
    expect(blocked.message).not.toContain('only live objects');
    expect(await imageIn('packaged')).toBe('shop:one');

    await app.patch({ spec: { source: { plugin: { parameters: [{ name: 'set', map: { tier: 'web' } }] } } } });
    expect(await app.sync()).toMatchObject({ phase: 'Succeeded' });
    expect(await imageIn('packaged')).toBe('shop:two');
    repository.stop();
  });

  it('blocks a chart from an OCI registry that is applied server-side', async () => {
    const registry = await startOciRegistry(twoVersions());
    const repoURL = `${registry.url}/shop`;
    await cluster.request('POST', '/api/v1/namespaces/argocd/secrets', {
      metadata: { name: 'registry', labels: { 'argocd.argoproj.io/secret-type': 'repository' } },
      stringData: { type: 'oci', url: repoURL, insecureOCIForceHttp: 'true' },
    });
    const syncOptions = ['ServerSideApply=true'];
    const source = { repoURL, path: '.', targetRevision: '1.0.0', plugin };
    const app = await argo.create('oci', { source, syncPolicy: { syncOptions } });
    expect(await app.sync({ syncOptions })).toMatchObject({ phase: 'Succeeded' });

    await app.patch({ spec: { source: { targetRevision: '2.0.0' } } });
    const blocked = await app.sync({ syncOptions });
    await registry.stop();
    expect(blocked.phase).toBe('Error');
    expect(blocked.message).toMatch(/BLOCKED: oci at sha256:\w{7}: [^]*spec\.selector/);
    expect(blocked.message).not.toContain('only live objects');
  });
});

describe("equal to Argo CD's own rendering", () => {
  async function expectNoDiff(name, files, native, viaPlugin) {
    const app = await argo.create(name, { source: gitSource(gitRepository(files), native) });
    const own = await app.manifests();
    await app.patch({ spec: { source: { helm: null, directory: null, plugin: { ...plugin, ...viaPlugin } } } });
    expect(await app.manifests()).toEqual(own);
    expect((await app.refresh()).sourceType).toBe('Plugin');
    return own;
  }
  const configMap = (name, data) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n${data}`;

  it('for a chart', async () => {
    const facts = `  values: {{ toJson .Values | quote }}
  release: {{ toJson .Release | quote }}
  kube: {{ .Capabilities.KubeVersion.Version }}
  apis: {{ join "," .Capabilities.APIVersions | sha256sum | quote }}
  monitored: {{ .Capabilities.APIVersions.Has "monitoring.coreos.com/v1" | quote }}
  found: {{ lookup "v1" "Namespace" "" "default" | len | quote }}\n`;
    const dependencies = [{ name: 'base', version: '1.0.0', repository: 'file://../base' }];
    const files = {
      ...below('app', shopChart({ base: { gone: null } })),
      'app/Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '1.0.0', dependencies },
      'app/templates/facts.yaml': configMap('facts', facts),
      'app/templates/hook.yaml': configMap('hook\n  annotations: {helm.sh/hook: pre-install}', '  a: b\n'),
      'app/crds/widget.yaml': {
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: 'widgets.example.com' },
      },
      'app/prod.yaml': 'tag: file\nbig: 12345678901\nratio: 1.50\nswitch: on\nstorage: null\n',
      'shared/all.yaml': 'shared: yes\n',
      'base/Chart.yaml': { apiVersion: 'v2', name: 'base', version: '1.0.0' },
      'base/values.yaml': { gone: 1, kept: 2 },
      'base/templates/base.yaml': configMap('base', '  values: {{ toJson .Values | quote }}\n'),
    };
    const [valueFiles, values] = [['prod.yaml', '/shared/all.yaml'], 'tag: inline\ncost: $5\n'];
    const parameters = [
      { name: 'hosts', value: 'a,b' },
      { name: 'owner', value: '$ARGOCD_APP_NAME' },
      { name: 'port', value: '80', forceString: true },
    ];
    const own = await expectNoDiff(
      'chart',
      files,
      { helm: { releaseName: 'store', valueFiles, values, parameters } },
      {
        env: [{ name: 'SET', value: 'hosts=a,b\nowner=$ARGOCD_APP_NAME' }],
        parameters: [
          { name: 'release-name', string: 'store' },
          { name: 'values-files', array: valueFiles },
          { name: 'values', string: values },
          { name: 'set-string', map: { port: '80' } },
        ],
      },
    );
    expect(own).toHaveLength(5);
    expect(own.find(({ metadata }) => metadata.name === 'facts').data).toMatchObject({
      monitored: 'false',
      found: '0',
    });
  });

  it('for a kustomization', async () => {
    const files = {
      'app/kustomization.yaml': {
        namePrefix: 'prod-',
        resources: ['../base'],
        configMapGenerator: [{ name: 'env', literals: ['A=on'] }],
      },
      'base/kustomization.yaml': { resources: ['settings.yaml'] },
      'base/settings.yaml': configMap('settings', '  day: "2026-01-01"\n  text: |\n    one\n    two\n'),
    };
    expect(await expectNoDiff('overlay', files, {}, {})).toHaveLength(2);
  });

  it('for a directory', async () => {
    const files = {
      'app/a.yaml': `${configMap('a', '  text: |\n    kept\n')}--- # next\n${configMap('b', '  b: c')}`,
      'app/deep/c.json':
        '{\n\t"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}, "data": {"a": "\\ud83d\\ude00"}}',
      'app/list.yml': {
        apiVersion: 'v1',
        kind: 'List',
        items: [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'd' } }],
      },
      'app/quoted.yaml': "'apiVersion': v1\n'kind': ConfigMap\n'metadata': {'name': e}\n",
      'app/notes.txt': 'not a manifest',
    };
    const recursive = { parameters: [{ name: 'recurse', string: 'true' }] };
    expect(await expectNoDiff('plain', files, { directory: { recurse: true } }, recursive)).toHaveLength(5);
  });

  it('for each odd file of a directory', async () => {
    const cases = Object.entries(DIRECTORY_FILES);
    const repo = gitRepository(Object.fromEntries(cases.map(([, [file, text]], at) => [`${at}/${file}`, text])));
    const rendered = await Promise.all(
      cases.map(async ([title], at) => {
        const app = await argo.create(`odd-${at}`, { source: gitSource(repo, { path: `${at}` }) });
        return [title, (await app.manifests())?.map(({ metadata }) => metadata.name) ?? REFUSED];
      }),
    );
    expect(rendered).toEqual(cases.map(([title, [, , outcome]]) => [title, outcome]));
  });
});
