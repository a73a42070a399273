// Each place where a user can put a password. A place lays out the upgrade from `old` to `next`, and gives the command.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { below, deployByHand, gitRepository } from '../../gates/shop';
import {
  THIS_REPO,
  application,
  fluxSource,
  gitRepo,
  helmRelease,
  kustomization,
  object,
  pathSource,
  yaml,
} from '../../gitops/support';
import { IN_CLUSTER } from '../../support/argo';
import { temporaryFolder } from '../../support/files';
import { succeed } from '../../support/programs';

const valuesOf = ({ key, password }) => ({ db: { [key]: password.value } });
/** As a user who forgets the quotes writes it. */
const unquoted = ({ key, password }) => `db:\n  ${key}: ${password.text.replaceAll('\n', '\n    ')}\n`;
const secret = (stringData) => object('v1', 'Secret', 'shop-values', { stringData });

function diff({ old, next }, flags, files = {}) {
  const cwd = temporaryFolder({ ...below('old', old), ...below('new', next), ...files });
  return { args: ['diff', 'old', 'new', ...flags], cwd };
}

/** A pull request that changes the chart, beside `files`. */
async function audit({ old, next }, files) {
  const cwd = await gitRepo({ ...below('chart', old), ...files }, below('chart', next));
  await succeed('git', ['remote', 'add', 'origin', THIS_REPO], { cwd });
  return { args: ['audit', '--base', 'HEAD'], cwd };
}

function flux(scene, spec, files = {}, rootSpec = {}) {
  const chart = { spec: { chart: './chart', sourceRef: { kind: 'GitRepository', name: 'flux-system' } } };
  return audit(scene, {
    'cluster/root.yaml': yaml(
      fluxSource('GitRepository', 'flux-system', { url: THIS_REPO }),
      kustomization('apps', './apps', rootSpec),
    ),
    'apps/release.yaml': yaml(object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'shop', { spec: { chart, ...spec } })),
    ...files,
  });
}

const argo = (scene, helm) =>
  audit(scene, { 'apps/shop.yaml': yaml(application('shop', pathSource('chart', { helm }))) });

const fromSecret = (more = {}) => ({ valuesFrom: [{ kind: 'Secret', name: 'shop-values', ...more }] });

/** An Application that has synced the old chart, and whose repo now holds the new one. */
async function syncedApp({ old, next, cluster }, settings) {
  const name = `shop-${randomUUID().slice(0, 8)}`;
  const repo = gitRepository(below('app', old));
  const source = { repoURL: settings.plugin ? repo.url : THIS_REPO, path: 'app', targetRevision: 'main', ...settings };
  await deployByHand(cluster, name, join(repo.folder, 'app'), [], {
    spec: { source, destination: { server: IN_CLUSTER, namespace: name } },
    status: { history: [{ id: 0, revision: repo.first, source }] },
  });
  return { name, repo, revision: repo.commit(below('app', next)) };
}

export const PLACES = {
  'a values file': (scene) => diff(scene, ['-f', 'v.yaml'], { 'v.yaml': yaml(valuesOf(scene)) }),
  'a values file, unquoted': (scene) => diff(scene, ['-f', 'v.yaml'], { 'v.yaml': unquoted(scene) }),
  '--set': (scene) => diff(scene, ['--set', `db.${scene.key}=${scene.password.text}`]),
  '--set-string': (scene) => diff(scene, ['--set-string', `a=b,db.${scene.key}=${scene.password.text}`]),
  '--set-literal': (scene) => diff(scene, ['--set-literal', `db.${scene.key}=${scene.password.text}`]),
  '--set-json': (scene) => diff(scene, ['--set-json', JSON.stringify(valuesOf(scene))]),
  '--set-file': (scene) => diff(scene, ['--set-file', `db.${scene.key}=file`], { file: scene.password.text }),
  "the chart's own values.yaml": (scene) => {
    const own = { 'values.yaml': yaml({ store: {}, ...valuesOf(scene) }) };
    return diff({ old: { ...scene.old, ...own }, next: { ...scene.next, ...own } }, []);
  },
  'the values of a chart that is scanned': (scene) => ({
    args: ['scan', 'new', '-f', 'v.yaml'],
    mayPass: true,
    cwd: temporaryFolder({ ...below('new', scene.next), 'v.yaml': yaml(valuesOf(scene)) }),
  }),
  'a Secret among the objects, unquoted': (scene) =>
    diff(scene, ['--objects', 's.yaml'], {
      's.yaml': unquoted(scene).replace('db:', 'apiVersion: v1\nkind: Secret\nmetadata: { name: a }\nstringData:'),
    }),
  "a HelmRelease's values": (scene) => flux(scene, { values: valuesOf(scene) }),
  'valuesFrom a Secret': (scene) =>
    flux(scene, fromSecret(), { 'apps/secret.yaml': yaml(secret({ 'values.yaml': yaml(valuesOf(scene)) })) }),
  'valuesFrom a Secret, unquoted': (scene) =>
    flux(scene, fromSecret(), { 'apps/secret.yaml': yaml(secret({ 'values.yaml': unquoted(scene) })) }),
  'valuesFrom a Secret, to a targetPath': (scene) =>
    flux(scene, fromSecret({ valuesKey: 'entry', targetPath: `db.${scene.key}` }), {
      'apps/secret.yaml': yaml(secret({ entry: scene.password.text })),
    }),
  "a secretGenerator's file of variables": (scene) =>
    flux(scene, fromSecret({ valuesKey: 'entry', targetPath: `db.${scene.key}` }), {
      'apps/secret.env': `entry=${scene.password.text}\n`,
      'apps/kustomization.yaml': yaml({
        resources: ['release.yaml'],
        secretGenerator: [{ name: 'shop-values', namespace: 'team', envs: ['secret.env'] }],
        generatorOptions: { disableNameSuffixHash: true },
      }),
    }),
  'substituteFrom a Secret': (scene) =>
    flux(
      scene,
      { values: { db: { [scene.key]: '${ENTRY}' } } },
      { 'cluster/secret.yaml': yaml(secret({ ENTRY: scene.password.text })) },
      { postBuild: { substituteFrom: [{ kind: 'Secret', name: 'shop-values' }] } },
    ),
  "an Application's values, unquoted": (scene) => argo(scene, { values: unquoted(scene) }),
  "an Application's parameters": (scene) =>
    argo(scene, { parameters: [{ name: `db.${scene.key}`, value: scene.password.text }] }),
  async "a chart repository's URL"({ password }) {
    const url = `https://reader:${password.text.replace(/\s/g, '%20')}@charts.example.com`;
    const repository = yaml(fluxSource('HelmRepository', 'http', { url }));
    const release = (version) => ({ 'shop.yaml': yaml(helmRelease('shop', version)) });
    const cwd = await gitRepo({ 'repository.yaml': repository, ...release('1.0.0') }, release('2.0.0'));
    return { args: ['audit', '--base', 'HEAD', '--offline'], cwd };
  },

  async 'a deployed release'(scene) {
    const { env } = scene.cluster;
    const { cwd } = diff(scene, [], { 'v.yaml': yaml(valuesOf(scene)) });
    const namespace = `shop-${randomUUID().slice(0, 8)}`;
    await succeed('helm', ['install', 'shop', 'old', '-f', 'v.yaml', '-n', namespace, '--create-namespace'], {
      cwd,
      env,
    });
    return { args: ['upgrade', 'shop', 'new', '-n', namespace], cwd, env };
  },
  async 'an Application behind the gate'(scene) {
    const { name, repo } = await syncedApp(scene, { helm: { valuesObject: valuesOf(scene) } });
    return {
      args: [
        'gate',
        '--application',
        name,
        `--mirror=${THIS_REPO}=${repo.folder}`,
        `--termination-log=${scene.out}/message`,
      ],
      env: scene.cluster.env,
    };
  },
  async "the plugin's parameters"(scene) {
    const parameters = [{ name: 'values', string: yaml(valuesOf(scene)) }];
    const { name, repo, revision } = await syncedApp(scene, { plugin: { name: 'hermes-check', parameters } });
    const env = {
      ...scene.cluster.env,
      HERMES_CHECK_DEADLINE: '600',
      ARGOCD_APP_NAME: name,
      ARGOCD_APP_NAMESPACE: name,
      ARGOCD_APP_PROJECT_NAME: 'default',
      ARGOCD_APP_REVISION: revision,
      ARGOCD_APP_SOURCE_REPO_URL: repo.url,
      ARGOCD_APP_SOURCE_PATH: 'app',
      ARGOCD_APP_PARAMETERS: JSON.stringify(parameters),
      KUBE_VERSION: '1.34.3',
    };
    return { args: ['argocd', 'generate'], cwd: join(repo.folder, 'app'), env, printsManifests: true };
  },
};
