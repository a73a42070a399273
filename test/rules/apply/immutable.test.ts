import { describe, expect, test } from 'vitest';
import { engineOf } from '../../../src/model/engine';
import {
  CONTAINER,
  claim,
  configMap,
  deployment,
  edit,
  findingsOfEdit,
  job,
  resultsOf,
  rulesOfEdit,
  secret,
  service,
  statefulSet,
} from './objects';

const SIZE = 'spec.resources.requests.storage';
const driver = { apiVersion: 'storage.k8s.io/v1', kind: 'CSIDriver', metadata: { name: 'disk.example.com' }, spec: {} };
const crd = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'carts.example.com' },
  spec: { group: 'example.com', scope: 'Namespaced', names: { plural: 'carts', kind: 'Cart' } },
};

describe.each(['helm3', 'helm4', 'argocd', 'flux'])('immutable-field-changed under %s', (engine) => {
  test.each([
    [deployment, { 'spec.selector.matchLabels.tier': 'web' }, 'spec.selector'],
    [statefulSet, { 'spec.serviceName': 'other' }, 'spec.serviceName'],
    [statefulSet, { 'spec.volumeClaimTemplates.0.spec.storageClassName': '' }, 'spec.volumeClaimTemplates'],
    [job, { [`${CONTAINER}.image`]: 'shop:2' }, 'spec.template'],
    [service, { 'spec.clusterIP': 'None' }, 'spec.clusterIP'],
    [claim, { 'spec.storageClassName': undefined }, 'spec.storageClassName'],
    [{ ...configMap, immutable: true }, { 'data.mode': 'slow' }, 'data'],
    [secret, { type: 'example.com/token' }, 'type'],
    [crd, { 'spec.scope': 'Cluster' }, 'spec.scope'],
    [crd, { 'spec.names.kind': 'Basket' }, 'spec.names.kind'],
  ])('$0.kind: $1', (old, changes, path) => {
    expect(findingsOfEdit(old, changes, { engine })).toMatchObject([
      { rule: 'immutable-field-changed', effect: 'rejected', path },
    ]);
  });

  test.each([
    [statefulSet, { 'spec.podManagementPolicy': 'OrderedReady', [`spec.volumeClaimTemplates.0.${SIZE}`]: '1024Mi' }],
    [job, { 'spec.template.spec.hostNetwork': false, [`${CONTAINER}.resources`]: {}, [`${CONTAINER}.env`]: [] }],
    [configMap, { immutable: true, 'data.mode': 'slow' }],
    [service, { 'spec.type': 'NodePort', 'spec.clusterIP': '' }],
  ])('look-alike $0.kind: $1', (old, changes) => {
    expect(findingsOfEdit(old, changes, { engine })).toEqual([]);
  });
});

test('says what changes, and gives the orphaning delete', () => {
  const [finding] = findingsOfEdit(deployment, { 'spec.selector.matchLabels.tier': 'web' });
  expect(finding.message).toMatch(/matchLabels\.tier.*"web"/);
  expect(finding.fix).toContain('\nkubectl -n team delete deployment.apps/shop --cascade=orphan');
});

test('never advises deleting a claim', () => {
  expect(findingsOfEdit(claim, { 'spec.storageClassName': 'slow' })[0].fix).not.toContain('kubectl');
});

test("shows neither a Secret's data nor a variable's value", () => {
  const withToken = edit(job, { [`${CONTAINER}.env`]: [{ name: 'TOKEN', value: 'first-secret' }] });
  const findings = [
    ...findingsOfEdit({ ...secret, immutable: true }, { 'stringData.token': 'second-secret' }),
    ...findingsOfEdit(withToken, { [`${CONTAINER}.env.0.value`]: 'second-secret' }),
  ];
  expect(findings).toHaveLength(2);
  expect(JSON.stringify(findings)).not.toMatch(/-secret|Zmlyc3|c2Vjb25k/);
});

test('a field that became mutable is judged by version', () => {
  const changes = { 'spec.fsGroupPolicy': 'File' };
  expect(rulesOfEdit(driver, changes, { kubeVersion: '1.29.0' })).toEqual(['immutable-field-changed']);
  expect(rulesOfEdit(driver, changes, { kubeVersion: '1.30.0' })).toEqual([]);
});

test('an object that the cluster no longer has is created', () => {
  expect(rulesOfEdit(job, { [`${CONTAINER}.image`]: 'shop:2' }, { live: [] })).toEqual([]);
});

test('without a cluster, a Job with a time to live is taken to be gone, and the report says so', () => {
  const old = edit(job, { 'spec.ttlSecondsAfterFinished': 60 });
  expect(resultsOf({ old, new: edit(old, { [`${CONTAINER}.image`]: 'shop:2' }) })).toMatchObject({
    findings: [],
    notChecked: [{ what: 'whether Job team/shop still exists' }],
  });
});

test('a CRD in crds/ counts where Flux replaces it, and not under Helm', () => {
  const sides = { old: { crds: crd }, new: { crds: edit(crd, { 'spec.scope': 'Cluster' }) } };
  expect(resultsOf({ ...sides, engine: engineOf('flux', { crds: 'update' }) }).findings).toMatchObject([
    { path: 'spec.scope' },
  ]);
  expect(resultsOf(sides).findings).toEqual([]);
});

describe('claim-resize-refused', () => {
  const bound = { ...claim, status: { phase: 'Bound', capacity: { storage: '1Gi' } } };
  const storageClass = { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', metadata: { name: 'fast' } };

  test('a claim cannot shrink', () => {
    expect(rulesOfEdit(claim, { [SIZE]: '500Mi' })).toEqual(['claim-resize-refused']);
  });

  test('growth passes without a cluster, as not checked', () => {
    expect(resultsOf({ old: claim, new: edit(claim, { [SIZE]: '2Gi' }) })).toMatchObject({
      findings: [],
      notChecked: [{ what: 'whether PersistentVolumeClaim team/shop can grow' }],
    });
  });

  test('with a cluster, growth needs a bound claim and a class that allows it', () => {
    const expandable = { ...storageClass, allowVolumeExpansion: true };
    const rulesWith = (...live) => rulesOfEdit(claim, { [SIZE]: '2Gi' }, { live });
    expect(rulesWith(bound, expandable)).toEqual([]);
    expect(rulesWith(bound, storageClass)).toEqual(['claim-resize-refused']);
    expect(rulesWith(claim, expandable)).toEqual(['claim-resize-refused']);
  });

  test('an unchanged manifest shrinks a claim that was grown by hand', () => {
    const grown = edit(bound, { [SIZE]: '5Gi', 'status.capacity.storage': '5Gi' });
    expect(rulesOfEdit(claim, {}, { live: grown, engine: 'helm3' })).toEqual(['claim-resize-refused']);
  });
});
