// Generated input of any size, for the comparisons that are about growth.
import assert from 'node:assert';
import { formatYaml } from '../src/yaml/format';
import { temporaryChart, temporaryFolder, writeFiles } from '../test/support/files';
import { configMapTemplate, deployment } from '../test/support/objects';
import { succeed } from '../test/support/programs';
import { product } from './measure';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const keyed = (count, make) => Object.fromEntries(times(count, make));
const stream = (objects) => objects.map(formatYaml).join('---\n');

/** `diff` of two manifest files, made by a function of the side: 0 or 1. */
function diffOf(objectsOf) {
  const cwd = temporaryFolder({ 'old.yaml': stream(objectsOf(0)), 'new.yaml': stream(objectsOf(1)) });
  return product(['diff', 'old.yaml', 'new.yaml'], { cwd });
}

export function objects(count) {
  return diffOf((side) =>
    times(count, (index) =>
      deployment({ name: `shop-${index}`, labels: { app: `shop-${index}` }, container: { image: `shop:${side}` } }),
    ),
  );
}

export function crdFields(count) {
  return diffOf((side) => {
    const properties = keyed(count, (index) => [
      `field${index}`,
      { type: 'integer', description: `Field ${index}`, maximum: 100 - (index % 10 ? 0 : side) },
    ]);
    const openAPIV3Schema = { type: 'object', properties: { spec: { type: 'object', properties } } };
    const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }];
    const spec = { group: 'example.com', scope: 'Namespaced', names: { kind: 'Cart', plural: 'carts' }, versions };
    return [
      {
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: 'carts.example.com' },
        spec,
      },
    ];
  });
}

export function rbacRules(count) {
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  const binding = {
    roleRef: { kind: 'ClusterRole', name: 'shop' },
    subjects: [{ kind: 'ServiceAccount', name: 'shop', namespace: 'team' }],
  };
  return diffOf((side) => {
    const rules = times(count, (index) => ({
      apiGroups: [`group${index % 20}.example.com`],
      resources: [`things${index}`],
      verbs: side && index % 10 === 0 ? ['get'] : ['get', 'list'],
    }));
    return [
      { apiVersion, kind: 'ClusterRole', metadata: { name: 'shop' }, rules },
      { apiVersion, kind: 'ClusterRoleBinding', metadata: { name: 'shop' }, ...binding },
    ];
  });
}

/** One key in twenty is lost. */
export function valuesKeys(count) {
  const chart = (side) => {
    const read = times(count, (index) => index).filter((index) => !side || index % 20);
    return temporaryChart({
      'templates/main.yaml': configMapTemplate(
        read.map((index) => `key${index}: {{ .Values.key${index} | quote }}`).join('\n  '),
      ),
    });
  };
  const cwd = temporaryFolder({
    'values.yaml': keyed(count, (index) => [`key${index}`, index % 3 ? `text${index}` : index]),
  });
  return product(['diff', chart(0), chart(1), '-f', 'values.yaml'], { cwd });
}

export function files(count) {
  return product(['scan', '.'], {
    cwd: temporaryFolder(
      keyed(count, (index) => [`app${index % 50}/${index}.yaml`, formatYaml(deployment({ name: `shop-${index}` }))]),
    ),
  });
}

export const shopCharts = () =>
  ['1.0.0', '1.1.0'].map((version) =>
    temporaryChart({ 'templates/main.yaml': configMapTemplate('version: {{ .Chart.Version }}') }, { version }),
  );

/** A Flux repo, a folder for each release, in whose working tree `changed` of them move to the newer of `shopCharts`. */
export async function releases(count, changed, repositoryUrl) {
  const release = (index, version) => {
    const sourceRef = { kind: 'HelmRepository', name: 'charts' };
    const spec = { chart: { spec: { chart: 'shop', version, sourceRef } }, interval: '1h' };
    return [
      `apps/shop-${index}/release.yaml`,
      formatYaml({
        apiVersion: 'helm.toolkit.fluxcd.io/v2',
        kind: 'HelmRelease',
        metadata: { name: `shop-${index}`, namespace: 'team' },
        spec,
      }),
    ];
  };
  const entry = { path: './apps', prune: true, sourceRef: { kind: 'GitRepository', name: 'flux-system' } };
  const cwd = temporaryFolder({
    'clusters/prod/apps.yaml': formatYaml({
      apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
      kind: 'Kustomization',
      metadata: { name: 'apps', namespace: 'flux-system' },
      spec: entry,
    }),
    'apps/charts.yaml': formatYaml({
      apiVersion: 'source.toolkit.fluxcd.io/v1',
      kind: 'HelmRepository',
      metadata: { name: 'charts', namespace: 'team' },
      spec: { url: repositoryUrl },
    }),
    ...keyed(count, (index) => [`apps/shop-${index}/kustomization.yaml`, 'resources: [release.yaml]\n']),
    ...keyed(count, (index) => release(index, '1.0.0')),
  });
  for (const args of [
    ['init', '--quiet'],
    ['add', '.'],
    ['-c', 'user.name=bench', '-c', 'user.email=bench@example.invalid', 'commit', '--quiet', '-m', 'pins'],
  ]) {
    await succeed('git', args, { cwd });
  }
  writeFiles(
    cwd,
    keyed(changed, (index) => release(index, '1.1.0')),
  );
  return product(['audit', '--base', 'HEAD'], { cwd, verify: ({ targets }) => assert.equal(targets.length, changed) });
}
