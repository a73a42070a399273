// `gate` with only the shipped rights, on a real API server with Flux's own CRDs. No controller runs: the tests write
// the status that one would, and serve its artifacts.
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, cpSync, readFileSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Header, create as createTar } from 'tar';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { parseManifests } from '../../src/yaml/manifests';
import { parseYaml } from '../../src/yaml/parse';
import { IN_CLUSTER, prepareForArgo } from '../support/argo';
import { startHelmRepository } from '../support/chart-servers';
import { startCluster } from '../support/cluster';
import { temporaryFolder, writeFiles } from '../support/files';
import { ROOT, hermesCheck, succeed } from '../support/programs';
import { below, deployByHand, gitRepository, shopChart, waiverConfig } from './shop';

vi.setConfig({ testTimeout: 480_000 });

const shipped = (path) => readFileSync(join(ROOT, 'deploy', path), 'utf8');
/** What Flux's CRD requires of an entry in a HelmRelease's history. */
const SNAPSHOT = {
  chartName: 'shop',
  chartVersion: '1.0.0',
  configDigest: 'sha256:0',
  digest: 'sha256:0',
  firstDeployed: new Date(),
  lastDeployed: new Date(),
  status: 'deployed',
  version: 1,
};
const artifacts = new Map();
const artifactServer = createServer(({ url }, response) => response.end(artifacts.get(url)));

let cluster, charts, asGate, asHook;
beforeAll(async () => {
  const versions = [{}, { version: '1.1.0', tag: 'two' }, { version: '2.0.0', tier: 'api' }];
  [cluster, charts] = await Promise.all([
    startCluster(),
    startHelmRepository(versions.map((values) => temporaryFolder(shopChart(values)))),
    once(artifactServer.listen(0, '127.0.0.1'), 'listening'),
  ]);
  const flux = parseManifests(await succeed('flux', ['install', '--export']), 'flux');
  await apply(
    flux.filter(({ kind }) => ['CustomResourceDefinition', 'Namespace'].includes(kind)).map(({ body }) => body),
  );
  await prepareForArgo(cluster);
  for (const folder of ['flux', 'argocd/hook']) await cluster.kubectl(['apply', '-k', `deploy/${folder}`]);
  asGate = await cluster.kubeconfigOfAccount('flux-system', 'hermes-check-gate');
  asHook = await cluster.kubeconfigOfAccount('hermes-check', 'hermes-check-hook');
});
afterAll(async () => {
  artifactServer.close();
  charts?.stop();
  await cluster?.stop();
});

function apply(items) {
  const flags = ['apply', '--server-side', '--field-manager=kustomize-controller', '-f-'];
  return cluster.kubectl(flags, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
}

function setStatus(namespace, object, status) {
  const patch = JSON.stringify({ status });
  return cluster.kubectl(['-n', namespace, 'patch', object, '--subresource=status', '--type=merge', '-p', patch]);
}

async function gate(args, kubeconfig, env = {}) {
  const log = join(temporaryFolder(), 'termination-log');
  const result = await hermesCheck([...args, `--termination-log=${log}`], { env: { KUBECONFIG: kubeconfig, ...env } });
  return { ...result, message: readFileSync(log, 'utf8') };
}

function widgetCrd(field) {
  const spec = { type: 'object', properties: { [field]: { type: 'string' } } };
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec } } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'widgets.example.com' },
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      names: { kind: 'Widget', plural: 'widgets' },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
}

function expectVerdict({ code, message }, expectedCode, pattern) {
  expect(message).toMatch(expectedCode === 0 ? /^(?:PASSED|NOT BLOCKED)/ : /^BLOCKED/);
  expect(message).toMatch(pattern);
  expect(code).toBe(expectedCode);
}

describe('before a Flux Kustomization', () => {
  const jobArguments = () =>
    parseManifests(shipped('flux/shop/job.yaml'), 'job')[0].body.spec.template.spec.containers[0].args;
  const release = (edit = () => {}) => {
    const [repository, helmRelease] = parseManifests(shipped('flux/shop/app/release.yaml'), 'release').map(
      ({ body }) => body,
    );
    repository.spec.url = charts.url;
    edit(helmRelease.spec, helmRelease.spec.chart.spec);
    return [repository, helmRelease];
  };
  const stream = (objects) => objects.map((object) => `---\n${JSON.stringify(object)}\n`).join('');
  const cache = (tier) => ({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'cache', namespace: 'default' },
    spec: {
      selector: { matchLabels: { tier } },
      template: { metadata: { labels: { tier } }, spec: { containers: [{ name: 'cache', image: 'cache:one' }] } },
    },
  });

  async function publish(archive, digest = `sha256:${createHash('sha256').update(archive).digest('hex')}`) {
    const path = `/${randomUUID()}.tar.gz`;
    artifacts.set(path, archive);
    const url = `http://127.0.0.1:${artifactServer.address().port}${path}`;
    const artifact = { url, path, digest, revision: `main@sha1:${'a'.repeat(40)}`, lastUpdateTime: new Date() };
    await setStatus('flux-system', 'gitrepository/flux-system', { artifact });
  }

  /** Commits `objects` to a copy of the shipped example, and runs its Job's command with the stamp that it generates. */
  async function run(objects, files = {}, more = [], env = {}) {
    const repo = temporaryFolder();
    cpSync(join(ROOT, 'deploy/flux/shop'), join(repo, 'shop'), { recursive: true });
    writeFiles(repo, { 'shop/app/release.yaml': stream(objects), ...files });
    for (const file of Object.keys(files).filter(
      (name) => name.endsWith('/Chart.yaml') && !name.startsWith('unstamped'),
    ))
      appendFileSync(join(repo, 'shop/kustomization.yaml'), `      - ../${file}\n`);
    await publish(createTar({ cwd: repo, gzip: true, sync: true }, readdirSync(repo)).read());
    const build = ['build', '--load-restrictor=LoadRestrictionsNone', join(repo, 'shop')];
    const built = parseManifests(await succeed('kustomize', build), 'gate');
    const stamp = temporaryFolder(built.find(({ kind }) => kind === 'ConfigMap').body.data);
    return gate([...jobArguments().map((each) => each.replace('=/stamp', `=${stamp}`)), ...more], asGate, env);
  }

  beforeAll(async () => {
    const source = {
      apiVersion: 'source.toolkit.fluxcd.io/v1',
      kind: 'GitRepository',
      metadata: { name: 'flux-system', namespace: 'flux-system' },
      spec: { url: 'https://git.example.com/fleet', interval: '1m' },
    };
    await cluster.kubectl(['apply', '-f', 'deploy/flux/kustomizations.yaml']);
    await apply([source]);
  });

  it('renders with the Helm that its Flux has built in', async () => {
    const env = { HELM_BIN: '', HERMES_CHECK_FLUX_HELM3: '/flux/helm3', HERMES_CHECK_FLUX_HELM4: '/flux/helm4' };
    expectVerdict(await run(release(), {}, ['--target=flux=2.7.5'], env), 2, /\/flux\/helm3/);
    expectVerdict(await run(release(), {}, ['--target=flux=2.8.8'], env), 2, /\/flux\/helm4/);
  });

  it('passes the first install', async () => {
    expectVerdict(await run([...release(), cache('one')]), 0, /flux-system\/shop at main@sha1:a{7}: /);
  });

  describe('once it is installed', () => {
    beforeAll(async () => {
      await succeed('helm', ['install', 'shop', 'shop', `--repo=${charts.url}`, '--version=1.0.0'], {
        env: cluster.env,
      });
      await apply([...release(), cache('one')]);
      const entries = [
        { id: 'default_shop_source.toolkit.fluxcd.io_HelmRepository', v: 'v1' },
        { id: 'default_shop_helm.toolkit.fluxcd.io_HelmRelease', v: 'v2' },
        { id: 'default_cache_apps_Deployment', v: 'v1' },
      ];
      await setStatus('flux-system', 'kustomization/shop', { inventory: { entries } });
    });
    const at = (version) => release((_, chart) => (chart.version = version));

    it('passes a safe upgrade and blocks an immutable change, in a release or in a plain object', async () => {
      expectVerdict(await run([...at('1.1.0'), cache('one')]), 0, /nothing found/);
      const blocked = await run([...at('2.0.0'), cache('two')]);
      expectVerdict(blocked, 1, /\(2 errors[^]*spec\.selector[^]*resource: Deployment\/default\/shop\n/);
      expect(blocked.message).toContain('Deployment default/cache (shop/app/release.yaml:');
      expect(blocked.stdout).toContain('default/shop 1.0.0 → 2.0.0');
      expectVerdict(await run(at('2.0.0'), {}, ['--warn-only']), 0, /warn-only[^]*spec\.selector/);
    });

    it('takes values from the same commit, and honours its waiver', async () => {
      const metadata = { name: 'values', namespace: 'default' };
      const values = { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { 'values.yaml': 'storage: false' } };
      const objects = [values, ...release((spec) => (spec.valuesFrom = [{ kind: 'ConfigMap', name: 'values' }]))];
      expectVerdict(await run(objects), 1, /data-deleted/);
      const waiver = waiverConfig('data-deleted', 'PersistentVolumeClaim/shop-data');
      expectVerdict(await run(objects, { 'shop/.hermes-check.yaml': waiver }), 0, /1 waived/);
    });

    it('lets the live Secret stand in for an encrypted one', async () => {
      const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'sealed', namespace: 'default' } };
      await apply([{ ...secret, stringData: { 'values.yaml': 'storage: false' } }]);
      const sealed = { ...secret, data: { 'values.yaml': 'ENC[AES256_GCM,data:x,type:str]' }, sops: { mac: 'ENC[x]' } };
      const objects = [sealed, ...release((spec) => (spec.valuesFrom = [{ kind: 'Secret', name: 'sealed' }]))];
      expectVerdict(await run(objects), 1, /\(1 error[^]*data-deleted[^]*Secret default\/sealed: it is SOPS-encrypted/);
    });

    it('reads a chart from the artifact', async () => {
      const sourceRef = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };
      const objects = release((spec) => (spec.chart.spec = { chart: './charts/shop', sourceRef }));
      expectVerdict(await run(objects, below('charts/shop', shopChart({ tier: 'api' }))), 1, /spec\.selector/);
    });

    it("blocks when the stamp lacks the Chart.yaml of a chart in the app's source", async () => {
      const sourceRef = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };
      const objects = release((spec) => (spec.chart.spec = { chart: './unstamped', sourceRef }));
      expectVerdict(await run(objects, below('unstamped', shopChart())), 2, /unstamped\/Chart\.yaml/);
    });

    it('sees the uninstall behind a removed or renamed HelmRelease', async () => {
      expectVerdict(await run([cache('one')]), 1, /data-deleted[^]*default\/shop-data/);
      expectVerdict(await run(release((spec) => (spec.releaseName = 'store'))), 1, /data-deleted[^]*uninstall/);
    });

    it('sees what a pruned Kustomization takes with it', async () => {
      const [, { body: example }] = parseManifests(shipped('flux/kustomizations.yaml'), 'example');
      await apply(['parent', 'child'].map((name) => ({ ...example, metadata: { name, namespace: 'flux-system' } })));
      const owns = (name, id) =>
        setStatus('flux-system', `kustomization/${name}`, { inventory: { entries: [{ id, v: 'v1' }] } });
      await owns('parent', 'flux-system_child_kustomize.toolkit.fluxcd.io_Kustomization');
      await owns('child', 'default_shop-data__PersistentVolumeClaim');
      const result = await run([cache('one')], {}, ['--kustomization=parent']);
      expectVerdict(result, 1, /data-deleted[^]*default\/shop-data/);
    });

    it('spares an object that another Kustomization has taken over', async () => {
      const claim = (owner) => ({
        apiVersion: 'v1',
        kind: 'PersistentVolumeClaim',
        metadata: { name: 'moved', namespace: 'default', labels: { 'kustomize.toolkit.fluxcd.io/name': owner } },
        spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
      });
      const entries = [{ id: 'default_moved__PersistentVolumeClaim', v: 'v1' }];
      await setStatus('flux-system', 'kustomization/parent', { inventory: { entries } });
      await apply([claim('parent')]);
      expectVerdict(await run([cache('one')], {}, ['--kustomization=parent']), 1, /data-deleted[^]*delete the Job/);
      await apply([claim('other')]);
      expectVerdict(await run([cache('one')], {}, ['--kustomization=parent']), 0, /nothing found/);
    });

    it('counts what the same commit brings: a namespace, a CRD, or values that are yet to come', async () => {
      const sourceRef = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };
      const [, local] = release((spec) => (spec.chart.spec = { chart: './charts/shop', sourceRef }));
      const widget = { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'one' } };
      const notes = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'notes', namespace: 'fresh' } };
      const chart = (template) => below('charts/shop', { ...shopChart(), 'templates/more.yaml': template });
      const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'fresh' } };
      const needy = chart(stream([widget, notes]));
      expectVerdict(await run([local], needy), 1, /api-not-served[^]*namespace-missing/);
      expectVerdict(await run([local, namespace, widgetCrd('size')], needy), 0, /nothing found/);

      const fresh = { ...local, metadata: { name: 'fresh', namespace: 'fresh' } };
      fresh.spec = { ...local.spec, valuesFrom: [{ kind: 'Secret', name: 'external' }] };
      const demanding = chart('{{ required "a password" .Values.password }}');
      expectVerdict(await run([...release(), namespace, fresh], demanding), 0, /render-failed[^]*fresh\/external/);
    });

    it('blocks on a valuesFrom object that does not exist, unless it is optional, and on an object with no namespace', async () => {
      const taking = (rest) =>
        release((spec) => (spec.valuesFrom = [{ kind: 'ConfigMap', name: 'misspelt', ...rest }]));
      const bare = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'bare' } };
      expectVerdict(
        await run([...taking({}), cache('one'), bare]),
        1,
        /^(?=[^]*values-source-missing)(?=[^]*namespace-unset)/,
      );
      expectVerdict(await run([...taking({ optional: true }), cache('one')]), 0, /^(?![^]*misspelt)/);
    });

    it('does not take a pending revision for a fault', async () => {
      const record = '/api/v1/namespaces/default/secrets/sh.helm.release.v1.shop.v1';
      const { metadata, data, type } = (await cluster.request('GET', record)).body;
      const stored = JSON.parse(gunzipSync(Buffer.from(atob(data.release), 'base64')).toString());
      const pending = { ...stored, version: 2, info: { ...stored.info, status: 'pending-upgrade' } };
      await cluster.request('POST', '/api/v1/namespaces/default/secrets', {
        metadata: {
          name: 'sh.helm.release.v1.shop.v2',
          labels: { ...metadata.labels, version: '2', status: 'pending-upgrade' },
        },
        type,
        stringData: { release: gzipSync(JSON.stringify(pending)).toString('base64') },
      });
      const result = await run(at('1.1.0'));
      await cluster.request('DELETE', record.replace(/1$/, '2'));
      expectVerdict(result, 0, /nothing found/);
    });

    it('blocks when it cannot see: a file outside the stamp, a chart that is gone, releases that it may not read', async () => {
      const files = {
        'shop/app/kustomization.yaml': { resources: ['release.yaml', 'cache.yaml'] },
        'shop/app/cache.yaml': cache('one'),
      };
      expectVerdict(await run(release(), files), 2, /later changes to shop\/app\/cache\.yaml/);
      const generator = { name: 'stamp', files: ['.hermes-check.yaml', 'app/kustomization.yaml', 'copy/release.yaml'] };
      const ofCopy = {
        'shop/copy/release.yaml': stream(release()),
        'shop/kustomization.yaml': { configMapGenerator: [generator] },
      };
      expectVerdict(await run(release(), ofCopy), 2, /shop\/app\/release\.yaml/);
      expectVerdict(await run(at('9.0.0')), 2, /HelmRelease default\/shop: could not pull shop 9\.0\.0/);
      const [, elsewhere] = release((spec) => (spec.storageNamespace = 'flux-system'));
      const other = { ...elsewhere, metadata: { name: 'other', namespace: 'default' } };
      expectVerdict(
        await run([...release(), other]),
        2,
        /HelmRelease default\/other: .*forbidden; bind[^]*--warn-only/,
      );
    });

    it('leaves alone a release that is reconciled and does not change', async () => {
      const ready = { type: 'Ready', status: 'True', reason: 'Done', message: '', lastTransitionTime: new Date() };
      await setStatus('default', 'helmrelease/shop', { observedGeneration: 1, conditions: [ready] });
      const unchanged = await run(release());
      expectVerdict(unchanged, 0, /nothing found/);
      expect(unchanged.stdout).not.toContain('default/shop 1.0.0');
      expectVerdict(await run(at('2.0.0')), 1, /spec\.selector/);
    });

    it('checks what changed while a release was suspended, once it is resumed', async () => {
      const suspended = (edit) => release((spec, chart) => edit(Object.assign(spec, { suspend: true }), chart));
      const history = [{ name: 'shop', namespace: 'default', ...SNAPSHOT }];
      await apply(suspended((_, chart) => (chart.version = '2.0.0')));
      await setStatus('default', 'helmrelease/shop', { observedGeneration: 2, history });
      expectVerdict(await run(at('2.0.0')), 1, /spec\.selector/);

      await apply(suspended((spec) => (spec.releaseName = 'store')));
      expectVerdict(await run(release((spec) => (spec.releaseName = 'store'))), 1, /data-deleted[^]*uninstall/);
    });

    it('does not pass the uninstall of a release in another cluster', async () => {
      await apply(release((spec) => (spec.kubeConfig = { secretRef: { name: 'edge' } })));
      expectVerdict(await run([cache('one')]), 2, /HelmRelease default\/shop: .*cluster/);
    });
  });

  it("judges an operator's upgrade by the custom resources of the same commit", async () => {
    const chart = (field) => ({ 'Chart.yaml': shopChart()['Chart.yaml'], 'templates/crd.yaml': widgetCrd(field) });
    const widget = (field) => ({
      apiVersion: 'example.com/v1',
      kind: 'Widget',
      metadata: { name: 'mine', namespace: 'default' },
      spec: field ? { [field]: 'large' } : {},
    });
    await succeed('helm', ['install', 'operator', temporaryFolder(chart('size'))], { env: cluster.env });
    await cluster.kubectl(['wait', '--for=condition=Established', 'crd/widgets.example.com']);
    await cluster.kubectl(['create', 'clusterrole', 'widgets', '--verb=get,list', '--resource=widgets.example.com']);
    const account = '--serviceaccount=flux-system:hermes-check-gate';
    await cluster.kubectl(['create', 'clusterrolebinding', 'widgets', '--clusterrole=widgets', account]);
    await apply([widget('size')]);
    const entries = [{ id: 'default_mine_example.com_Widget', v: 'v1' }];
    await setStatus('flux-system', 'kustomization/shop', { inventory: { entries } });

    const sourceRef = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };
    const [, local] = release((spec) => (spec.chart.spec = { chart: './operator', sourceRef }));
    const operator = { ...local, metadata: { name: 'operator', namespace: 'default' } };
    const bumped = below('operator', chart('scale'));
    expectVerdict(await run([operator, widget('size')], bumped), 1, /Widget default\/mine \(shop\/app\/release\.yaml:/);
    expectVerdict(await run([operator, widget()], bumped), 0, /nothing found/);
    expectVerdict(await run([operator], bumped), 0, /nothing found/);
  });

  it('refuses an artifact with another digest, or one that leads out of its folder', async () => {
    const check = () => gate(['gate', '--kustomization=shop'], asGate);
    await publish(gzipSync('anything'), `sha256:${'0'.repeat(64)}`);
    expectVerdict(await check(), 2, /digest/);

    const climbing = Buffer.alloc(1536);
    new Header({ path: '../escaped', type: 'File', size: 0, mode: 0o644 }).encode(climbing);
    await publish(gzipSync(climbing));
    expectVerdict(await check(), 2, /could not unpack/);

    const linking = temporaryFolder();
    symlinkSync(join(ROOT, 'deploy/flux/shop'), join(linking, 'shop'));
    await publish(createTar({ cwd: linking, gzip: true, sync: true }, ['shop']).read());
    expectVerdict(await check(), 2, /shop\/app does not exist/);
  });
});

describe('as a PreSync hook', () => {
  it('checks the running sync of a native Helm source with values from git', async () => {
    const repo = gitRepository({ 'values.yaml': 'tag: one' });
    const chart = {
      repoURL: charts.url,
      chart: 'shop',
      targetRevision: '*',
      helm: { valueFiles: ['$git/values.yaml'] },
    };
    const sources = [chart, { repoURL: 'https://git.example.com/fleet', ref: 'git' }];
    const patch = await deployByHand(cluster, 'native', temporaryFolder(shopChart()), [], {
      spec: { sources, destination: { server: IN_CLUSTER, namespace: 'native' } },
      status: { history: [{ sources, revisions: ['1.0.0', repo.first] }] },
    });
    const sync = async (version, files, options = {}) => {
      const syncResult = { sources, revisions: [version, repo.commit(files)] };
      await patch({ operation: { sync: options }, status: { operationState: { phase: 'Running', syncResult } } });
      return gate(
        ['gate', '--application=argocd/native', `--mirror=https://git.example.com/fleet=${repo.folder}`],
        asHook,
      );
    };

    expectVerdict(await sync('1.1.0', {}), 0, /native at 1\.1\.0/);
    expectVerdict(await sync('2.0.0', {}), 1, /spec\.selector/);
    expectVerdict(await sync('1.1.0', { 'values.yaml': 'storage: false' }, { prune: true }), 1, /data-deleted/);
    const waiver = waiverConfig('data-deleted', 'PersistentVolumeClaim/native-data');
    expectVerdict(await sync('1.1.0', { '.hermes-check.yaml': waiver }), 0, /1 waived/);
    expectVerdict(await sync('1.1.0', { 'values.yaml': { tag: '"' } }), 1, /render-failed/);
  });

  it('blocks without its Application', async () => {
    expectVerdict(await gate(['gate', '--application=none'], asHook), 2, /Application argocd\/none/);
  });
});

describe('the manifests in deploy/', () => {
  const dryRun = (args, input = '') =>
    cluster.kubectl(['apply', '--dry-run=server', '--validate=strict', ...args], input);

  it('pass a server dry run', async () => {
    const notManifests = /kustomization\.yaml|plugin\.yaml|chart-values\.yaml|-patch\.yaml|\.hermes-check\.yaml/;
    const files = ['argocd', 'flux', 'reader']
      .flatMap((folder) =>
        readdirSync(join(ROOT, 'deploy', folder), { recursive: true }).map((file) => `deploy/${folder}/${file}`),
      )
      .filter((file) => file.endsWith('.yaml') && !notManifests.test(file));
    expect(await dryRun(files.flatMap((file) => ['-f', file]))).toContain('job.batch/shop-gate');
    expect(await dryRun(['-k', 'deploy/flux/shop'])).toMatch(/configmap\/shop-stamp-\w+/);
  });

  it("add the same sidecar and settings to the repo-server through Kustomize and through Argo CD's chart", async () => {
    const labels = { app: 'repo-server' };
    const volumes = ['var-files', 'plugins'].map((name) => ({ name, emptyDir: {} }));
    const pod = { containers: [{ name: 'argocd-repo-server', image: 'argocd' }], volumes };
    const folder = temporaryFolder({
      'kustomization.yaml': {
        namespace: 'argocd',
        resources: ['server.yaml', 'params.yaml'],
        components: ['deploy/argocd'],
      },
      'params.yaml': { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'argocd-cmd-params-cm' } },
      'server.yaml': {
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        metadata: { name: 'argocd-repo-server' },
        spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
      },
    });
    cpSync(join(ROOT, 'deploy'), join(folder, 'deploy'), { recursive: true });
    expect(await dryRun(['-k', folder])).toContain('deployment.apps/argocd-repo-server');

    const { containers, volumes: added } = parseYaml(shipped('argocd/repo-server-patch.yaml'), 'patch').spec.template
      .spec;
    const { repoServer, configs } = parseYaml(shipped('argocd/chart-values.yaml'), 'values');
    expect(repoServer).toMatchObject({ extraContainers: containers, volumes: added });
    const built = parseManifests(await succeed('kustomize', ['build', folder]), 'built');
    expect(configs.params).toEqual(built.find(({ kind }) => kind === 'ConfigMap').body.data);
  });

  it('grant nothing but reading', () => {
    const files = ['reader/role.yaml', 'argocd/rbac.yaml', 'argocd/hook/rbac.yaml', 'flux/rbac.yaml'];
    const rules = files.flatMap((file) => parseManifests(shipped(file), file)).flatMap(({ body }) => body.rules ?? []);
    expect(new Set(rules.flatMap(({ verbs }) => verbs))).toEqual(new Set(['get', 'list']));
  });
});
