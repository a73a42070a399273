import { targetName } from '../../src/gitops/deployable';
import { discover } from '../../src/gitops/discover';
import { mergeValues } from '../../src/model/values';
import { Sources } from '../../src/sources/cache';
import { onDebug } from '../../src/sources/debug';
import { formatYaml } from '../../src/yaml/format';
import { temporaryFolder, writeFiles } from '../support/files';
import { succeed } from '../support/programs';

export const CHARTS = 'https://charts.example.com';
export const REGISTRY = 'oci://registry.example.com/charts';
export const THIS_REPO = 'https://git.example.com/platform/fleet.git';

export const yaml = (...documents) => documents.map(formatYaml).join('---\n');

export const object = (apiVersion, kind, name, rest = {}) =>
  mergeValues({ apiVersion, kind, metadata: { name, namespace: 'team' } }, rest);

export const fluxSource = (kind, name, spec) =>
  object('source.toolkit.fluxcd.io/v1', kind, name, { spec: { ...spec, interval: '1h' } });

export const SOURCES = yaml(
  fluxSource('HelmRepository', 'http', { url: CHARTS }),
  fluxSource('HelmRepository', 'oci', { type: 'oci', url: REGISTRY }),
);

export function helmRelease(name, version, spec = {}, { chart = 'shop', source = 'http' } = {}) {
  const template = { chart: { spec: { chart, version, sourceRef: { kind: 'HelmRepository', name: source } } } };
  return object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, {
    spec: { ...(spec.chartRef ? spec : mergeValues(template, spec)), interval: '1h' },
  });
}

export function kustomization(name, path, spec = {}) {
  return object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, {
    spec: { path, prune: true, sourceRef: { kind: 'GitRepository', name: 'flux-system' }, ...spec, interval: '1h' },
  });
}

export function application(name, source, rest = {}) {
  const spec = {
    destination: { name: 'in-cluster', namespace: 'team' },
    [Array.isArray(source) ? 'sources' : 'source']: source,
    project: 'default',
  };
  return object('argoproj.io/v1alpha1', 'Application', name, mergeValues({ spec }, rest));
}

export const chartSource = (version, helm = undefined) => ({
  repoURL: CHARTS,
  chart: 'shop',
  targetRevision: version,
  helm,
});
export const pathSource = (path, rest = {}) => ({ repoURL: THIS_REPO, path, ...rest });

export const claim = (name) =>
  object('v1', 'PersistentVolumeClaim', name, {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  });

export function deployment(name, labels = { app: name }) {
  const template = { metadata: { labels }, spec: { containers: [{ name: 'app', image: 'shop:1' }] } };
  return object('apps/v1', 'Deployment', name, { spec: { selector: { matchLabels: labels }, template } });
}

/** A repo's deployables by target name, found without any network. */
export async function deployablesIn(files) {
  const root = typeof files === 'string' ? files : temporaryFolder(files);
  const sources = new Sources({ offline: true });
  const deployables = await discover({
    tree: { root, label: '.' },
    scope: root,
    checkout: root,
    remotes: [],
    tags: new Set(),
    sources,
  });
  return Object.fromEntries(deployables.map((deployable) => [targetName(deployable), deployable]));
}

/** A git repository with `files` committed, and `changes` on top in the working tree. */
export async function gitRepo(files, changes = {}) {
  const folder = temporaryFolder(files);
  await succeed('git', ['init', '--quiet'], { cwd: folder });
  await commit(folder, 'Start');
  writeFiles(folder, changes);
  return folder;
}

export async function commit(folder, subject) {
  await succeed('git', ['add', '--all'], { cwd: folder });
  await succeed('git', ['commit', '--quiet', '--message', subject], { cwd: folder });
}

/** The programs that `work` starts. */
export async function programsRunBy(work) {
  const commands = [];
  onDebug((command) => commands.push(command.join(' ')));
  await work().finally(() => onDebug(() => {}));
  return commands;
}
