import { describe, expect, test } from 'vitest';
import { unreadFieldsOf } from '../../src/declarations/unread-fields';
import { inventoryOfFiles } from '../../src/deprecations/files';
import { unreadInReleases } from '../../src/deprecations/uses/values';
import { toResource } from '../../src/model/resource';
import { application, fluxSource, helmRelease, kustomization, object } from '../gitops/support';
import { catalogWith, filesOf, placesOf, scan } from '../support/registry';

const release = (spec) => helmRelease('shop', '1.15.0', spec, { chart: 'cert-manager' });
const source = (helm) => ({
  repoURL: 'https://charts.example.com',
  chart: 'cert-manager',
  targetRevision: '1.15.0',
  helm,
});
const app = (helm) => application('shop', source(helm));
const unread = (body) => unreadFieldsOf([toResource(body)]);

test.each([
  ['spec.value', release({ value: { a: 1 } })],
  ['spec.values', release({ values: 'a: 1' })],
  ['spec.valuesFrom', release({ valuesFrom: { kind: 'Secret', name: 'a' } })],
  ['spec.valuesFrom[0].valueKey', release({ valuesFrom: [{ kind: 'Secret', name: 'a', valueKey: 'b' }] })],
  ['spec.chart.spec.values', release({ chart: { spec: { values: {} } } })],
  ['spec.replicaCount', release({ values: null, replicaCount: 2 })],
  ['values', { ...release({}), values: {} }],
  ['spec.prune', kustomization('apps', './apps', { prune: 'true' })],
  ['spec.postbuild', kustomization('apps', './apps', { postbuild: {} })],
  ['spec.ref.tags', fluxSource('OCIRepository', 'shop', { ref: { tags: '1.0.0' } })],
  ['spec.source.helm.valuesFiles', app({ valuesFiles: ['a.yaml'] })],
  ['spec.source.helm.values', app({ values: { a: 1 } })],
  ['spec.source.helm.valuesObject', app({ valuesObject: 'a: 1' })],
])('%s is named as a mistake', (path, body) => {
  expect(unread(body).map(({ what, limit }) => [what.split(' ')[0], limit])).toEqual([[path, undefined]]);
});

test("a variable, a patch's directive and a field of a newer controller are no mistakes", () => {
  const gaps = unread(release({ suspend: '${PAUSED}', $patch: 'merge', canaryAnalysis: {} }));
  expect(gaps).toEqual([]);
});

describe('a scan', () => {
  const limitsIn = (...objects) =>
    unreadInReleases(inventoryOfFiles(filesOf({ 'a.yaml': objects })), catalogWith().projects()).map(
      ({ limit }) => limit ?? 'blocks',
    );
  const BROKEN = 'installCRDs: true\n  b: [\n';
  const from = (kind) => release({ valuesFrom: [{ kind, name: 'values' }] });

  test('blocks on values that are no YAML, unless they are a template', () => {
    const set = (values) =>
      object('argoproj.io/v1alpha1', 'ApplicationSet', 'set', { spec: { template: { spec: app({ values }).spec } } });
    expect(limitsIn(app({ values: BROKEN }))).toEqual(['blocks']);
    expect(limitsIn(application('shop', { path: 'chart', helm: { values: BROKEN } }))).toEqual(['blocks']);
    expect(
      limitsIn(from('ConfigMap'), object('v1', 'ConfigMap', 'values', { data: { 'values.yaml': BROKEN } })),
    ).toEqual(['blocks']);
    expect(limitsIn(set('{{ if .a }}\na: 1\n{{ end }}\n'))).toEqual(['undecidable']);
  });

  test('names values that it was not given, and reads those of a Secret', () => {
    expect(limitsIn(from('Secret'), app({ valueFiles: ['$values/gone.yaml'] }))).toEqual(['not-given', 'not-given']);
    const secret = object('v1', 'Secret', 'values', { stringData: { 'values.yaml': 'installCRDs: true\n' } });
    expect(placesOf(scan({ 'a.yaml': from('Secret'), 'b.yaml': secret }))).toEqual(['deprecated-values-key b.yaml:8']);
  });

  test('ignores `values` beside `valuesObject`, as Argo CD does', () => {
    expect(scan({ 'a.yaml': app({ values: 'installCRDs: true\n' }) })).toHaveLength(1);
    expect(scan({ 'a.yaml': app({ values: 'installCRDs: true\n', valuesObject: { a: 1 } }) })).toEqual([]);
  });
});
