// Harmful changes, each with one harm alone, so that whatever hides it ends in a pass.
import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { create as createTar } from 'tar';
import { parseManifests } from '../../src/yaml/manifests';
import { below, deployByHand, gitRepository } from '../gates/shop';
import { IN_CLUSTER } from '../support/argo';
import { cart, cartCrd, object, string } from '../support/crds';
import { temporaryChart, temporaryFolder } from '../support/files';
import { configMapTemplate } from '../support/objects';
import { succeed } from '../support/programs';

const VALUES = { greeting: 'bonjour' };
const FLEET = 'https://git.example.com/fleet';

/** The files of a chart that reads one key. */
const reading = (key, version = '1.0.0') => ({
  'Chart.yaml': { apiVersion: 'v2', name: 'shop', version },
  'values.yaml': { [key]: 'hello' },
  'mine.yaml': VALUES,
  'templates/settings.yaml': configMapTemplate(`text: {{ .Values.${key} }}`),
});

export const shopCharts = () =>
  [reading('greeting'), reading('salute', '2.0.0')].map((files) => temporaryFolder(files));

const operatorChart = (field, version) =>
  temporaryChart({ 'templates/crd.yaml': cartCrd(object({ [field]: string() })) }, { version });

const flux = (group, version, kind, name, spec) => ({
  apiVersion: `${group}.toolkit.fluxcd.io/${version}`,
  kind,
  metadata: { name, namespace: 'flux-system' },
  spec: { interval: '1h', ...spec },
});
const fleet = () => [
  flux('source', 'v1', 'GitRepository', 'flux-system', { url: FLEET }),
  flux('kustomize', 'v1', 'Kustomization', 'apps', {
    path: './apps',
    prune: true,
    sourceRef: { kind: 'GitRepository', name: 'flux-system' },
  }),
];
const apps = (url, version) =>
  below('apps', {
    'kustomization.yaml': { resources: ['repository.yaml', 'release.yaml'] },
    'repository.yaml': flux('source', 'v1', 'HelmRepository', 'charts', { url }),
    'release.yaml': flux('helm', 'v2', 'HelmRelease', 'shop', {
      chart: { spec: { chart: 'shop', version, sourceRef: { kind: 'HelmRepository', name: 'charts' } } },
      values: VALUES,
    }),
  });
const fleetFiles = () => Object.fromEntries(fleet().map((each) => [`cluster/${each.kind}.yaml`, each]));

const json = (items) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });

/** Each sets its stage, and gives the command and the rule that must stop it. `serve` publishes bytes, and gives their address. */
export const SCENARIOS = {
  async 'upgrade, of a CRD under a live object'({ cluster }) {
    const { env } = cluster;
    await succeed('helm', ['install', 'operator', operatorChart('giftWrap', '1.0.0')], { env });
    await cluster.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
    await cluster.kubectl(['-n', 'kube-public', 'apply', '-f-'], json([cart({ giftWrap: 'red' })]));
    return { rule: 'crd-object-pruned', args: ['upgrade', 'operator', operatorChart('giftwrap', '2.0.0')], env };
  },

  async 'upgrade, to a chart that ignores a value'({ cluster: { env } }) {
    const [old, next] = shopCharts();
    const values = `--values=${temporaryFolder({ 'mine.yaml': VALUES })}/mine.yaml`;
    await succeed('helm', ['install', 'shop', old, values], { env });
    return { rule: 'values-key-lost', args: ['upgrade', 'shop', next, values], env };
  },

  'diff, of charts with a value that is lost'({ charts }) {
    const cwd = temporaryFolder({ 'mine.yaml': VALUES });
    const versions = ['--repo', charts.url, '--old-version=1.0.0', '--version=2.0.0'];
    return { rule: 'values-key-lost', args: ['diff', 'shop', 'shop', ...versions, '-f', 'mine.yaml'], cwd };
  },

  'diff, of a CRD under a file'() {
    const cwd = temporaryFolder({ 'mine/deep/cart.yaml': cart({ giftWrap: 'red' }) });
    const sides = [operatorChart('giftWrap', '1.0.0'), operatorChart('giftwrap', '2.0.0')];
    return { rule: 'crd-object-pruned', args: ['diff', ...sides, '--objects=mine'], cwd };
  },

  'audit, of a HelmRelease that is bumped'({ charts }) {
    const repo = gitRepository({ ...fleetFiles(), ...apps(charts.url, '1.0.0') });
    repo.commit(apps(charts.url, '2.0.0'));
    const args = ['audit', `--base=${repo.first}`, `--mirror=${FLEET}=${repo.folder}`];
    return { rule: 'values-key-lost', args, cwd: repo.folder };
  },

  'audit, of a chart below an app of apps'() {
    const application = (name, path, helm) => ({
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata: { name, namespace: 'argocd' },
      spec: { source: { repoURL: FLEET, path, helm }, destination: { server: IN_CLUSTER, namespace: 'shop' } },
    });
    const repo = gitRepository({
      'root.yaml': application('root', 'apps'),
      'apps/Chart.yaml': { apiVersion: 'v2', name: 'apps', version: '1.0.0' },
      'apps/templates/shop.yaml': application('shop', 'shop', { valueFiles: ['mine.yaml'] }),
      ...below('shop', reading('greeting')),
    });
    repo.commit(below('shop', reading('salute')));
    return { rule: 'values-key-lost', args: ['audit', `--base=${repo.first}`], cwd: repo.folder };
  },

  async 'argocd generate'({ cluster }) {
    const repo = gitRepository(below('app', reading('greeting')));
    const parameters = [{ name: 'values-files', array: ['mine.yaml'] }];
    const source = { repoURL: repo.url, path: 'app', plugin: { name: 'hermes-check', parameters } };
    await deployByHand(cluster, 'plugin', join(repo.folder, 'app'), [], {
      spec: { source, destination: { server: IN_CLUSTER, namespace: 'plugin' } },
      status: { history: [{ id: 0, revision: repo.first, source }] },
    });
    const env = {
      ...cluster.env,
      HERMES_CHECK_DEADLINE: '600',
      ARGOCD_APP_NAME: 'plugin',
      ARGOCD_APP_NAMESPACE: 'plugin',
      ARGOCD_APP_REVISION: repo.commit(below('app', reading('salute'))),
      ARGOCD_APP_SOURCE_REPO_URL: repo.url,
      ARGOCD_APP_SOURCE_PATH: 'app',
      ARGOCD_APP_PARAMETERS: JSON.stringify(parameters),
      KUBE_VERSION: '1.34.3',
    };
    return { rule: 'values-key-lost', args: ['argocd', 'generate'], cwd: join(repo.folder, 'app'), env };
  },

  async 'gate, as a PreSync hook'({ cluster, charts }) {
    const repo = gitRepository({ 'mine.yaml': VALUES });
    const chart = { repoURL: charts.url, chart: 'shop', targetRevision: '*', helm: { valueFiles: ['$git/mine.yaml'] } };
    const sources = [chart, { repoURL: FLEET, ref: 'git' }];
    await deployByHand(cluster, 'hook', shopCharts()[0], [], {
      spec: { sources, destination: { server: IN_CLUSTER, namespace: 'hook' } },
      status: {
        history: [{ sources, revisions: ['1.0.0', repo.first] }],
        operationState: { phase: 'Running', syncResult: { sources, revisions: ['2.0.0', repo.first] } },
      },
    });
    const args = ['gate', '--application=argocd/hook', `--mirror=${FLEET}=${repo.folder}`];
    return { rule: 'values-key-lost', args, env: cluster.env };
  },

  async 'gate, before a Flux Kustomization'({ cluster, charts, serve }) {
    const { env } = cluster;
    const exported = await succeed('flux', [
      'install',
      '--export',
      '--components=source-controller,kustomize-controller,helm-controller',
    ]);
    const needed = /^(?:flux-system$|gitrepositories|helmrepositories|kustomizations|helmreleases)/;
    const definitions = parseManifests(exported, 'flux').filter(({ name }) => needed.test(name));
    await cluster.kubectl(['apply', '--server-side', '-f-'], json(definitions.map(({ body }) => body)));
    await cluster.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
    await cluster.kubectl(['apply', '-f-'], json(fleet()));
    await succeed('helm', ['install', '-n', 'flux-system', 'shop', shopCharts()[0], '--set=greeting=bonjour'], { env });

    const folder = temporaryFolder(apps(charts.url, '2.0.0'));
    const archive = createTar({ cwd: folder, gzip: true, sync: true }, readdirSync(folder)).read();
    const digest = `sha256:${createHash('sha256').update(archive).digest('hex')}`;
    const artifact = { url: serve(archive), path: 'a.tar.gz', digest, revision: 'main', lastUpdateTime: new Date() };
    const patch = ['patch', 'gitrepository/flux-system', '--subresource=status', '--type=merge'];
    await cluster.kubectl(['-n', 'flux-system', ...patch, '-p', JSON.stringify({ status: { artifact } })]);
    return { rule: 'values-key-lost', args: ['gate', '--kustomization=apps'], env };
  },
};
