// A small app, and a git repo to keep it in.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { groupOf } from '../../src/model/resource';
import { withValueAt } from '../../src/util/path';
import { parseManifests } from '../../src/yaml/manifests';
import { temporaryFolder, writeFiles } from '../support/files';
import { succeed } from '../support/programs';

const DEPLOYMENT = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: {tier: {{ .Values.tier }}}
  template:
    metadata:
      labels: {tier: {{ .Values.tier }}}
    spec:
      containers:
        - {name: shop, image: "shop:{{ .Values.tag }}"}
`;

const CLAIM = `{{- if .Values.storage }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Release.Name }}-data
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
{{- end }}
`;

/** The files of the chart. Another `tier` changes an immutable field, and `storage: false` drops a claim. */
export function shopChart({ version = '1.0.0', name = 'shop', ...values } = {}) {
  return {
    'Chart.yaml': { apiVersion: 'v2', name, version },
    'values.yaml': { tier: 'web', tag: 'one', storage: true, ...values },
    'templates/deployment.yaml': DEPLOYMENT,
    'templates/claim.yaml': CLAIM,
  };
}

export function below(folder, files) {
  return Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));
}

export function waiverConfig(rule, resource) {
  return { version: 1, waivers: [{ rule, resource, reason: 'agreed' }] };
}

export function gitRepository(files) {
  const folder = temporaryFolder();
  const git = (...args) => execFileSync('git', ['-C', folder, ...args], { encoding: 'utf8' }).trim();
  /** Writes files, removes those that are `null`, and gives the new commit. */
  const commit = (changes) => {
    for (const [name, content] of Object.entries(changes)) {
      if (content === null) rmSync(join(folder, name));
      else writeFiles(folder, { [name]: content });
    }
    git('add', '--all');
    git('commit', '--quiet', '--allow-empty', '--message=change');
    return git('rev-parse', 'HEAD');
  };
  git('init', '--quiet', '--initial-branch=main');
  return { folder, url: `file://${folder}`, first: commit(files), commit };
}

/** Leaves in the cluster what a sync of a chart would, and gives a way to patch the Application. */
export async function deployByHand(cluster, name, chart, applyFlags, application) {
  const items = parseManifests(await succeed('helm', ['template', name, chart]), 'chart').map((object) => {
    const id = `${name}:${groupOf(object.apiVersion)}/${object.kind}:${name}/${object.name}`;
    return withValueAt(object.body, ['metadata', 'annotations', 'argocd.argoproj.io/tracking-id'], id);
  });
  await cluster.request('POST', '/api/v1/namespaces', { metadata: { name } });
  const apply = ['-n', name, 'apply', '--field-manager=argocd-controller', ...applyFlags, '-f-'];
  await cluster.kubectl(apply, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));

  const all = '/apis/argoproj.io/v1alpha1/namespaces/argocd/applications';
  await cluster.request('POST', all, {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name },
    ...application,
  });
  return (body) => cluster.request('PATCH', `${all}/${name}`, body, { 'content-type': 'application/merge-patch+json' });
}
