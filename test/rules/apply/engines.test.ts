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

const ENV = `${CONTAINER}.env`;
const helm3 = { engine: 'helm3' };
const withOptions = (object, options) =>
  edit(object, { 'metadata.annotations': { 'argocd.argoproj.io/sync-options': options } });

describe('live-field-clash', () => {
  const recreate = { 'spec.strategy': { type: 'Recreate' } };

  test('server-side apply keeps a defaulted rollingUpdate', () => {
    expect(findingsOfEdit(deployment, recreate)).toMatchObject([
      { rule: 'live-field-clash', path: 'spec.strategy.rollingUpdate' },
    ]);
  });

  test('a patch clears it, as does server-side apply where the engine owns it', () => {
    expect(rulesOfEdit(deployment, recreate, helm3)).toEqual([]);
    expect(rulesOfEdit(deployment, recreate, { engine: engineOf('helm4', { wasServerSide: false }) })).toEqual([]);
    expect(rulesOfEdit(edit(deployment, { 'spec.strategy.rollingUpdate.maxSurge': 1 }), recreate)).toEqual([]);
  });

  test('a headless Service stays headless when it becomes a LoadBalancer', () => {
    const changes = { 'spec.clusterIP': undefined, 'spec.type': 'LoadBalancer' };
    expect(rulesOfEdit(edit(service, { 'spec.clusterIP': 'None' }), changes, helm3)).toEqual(['live-field-clash']);
  });

  test('a headless Service with no selector has two IP families to lose', () => {
    const headless = edit(service, { 'spec.clusterIP': 'None', 'spec.selector': undefined });
    const oneFamily = { 'spec.ipFamilies': ['IPv4'] };
    expect(findingsOfEdit(headless, oneFamily)).toMatchObject([
      { rule: 'live-field-clash', path: 'spec.ipFamilies', fix: expect.stringContaining('SingleStack') },
    ]);
    expect(rulesOfEdit(headless, { ...oneFamily, 'spec.ipFamilyPolicy': 'SingleStack' })).toEqual([]);
  });
});

test('the move to server-side apply leaves a Job the labels that the server gave it', () => {
  const engine = engineOf('helm4', { wasServerSide: false });
  expect(rulesOfEdit(job, { 'spec.backoffLimit': 2 }, { engine })).toEqual([]);
});

describe('a Deployment that another manager has scaled', () => {
  const pinned = edit(deployment, { 'spec.replicas': 4 });
  const scaler = { manager: 'autoscaler', operation: 'Update', fieldsV1: { 'f:spec': { 'f:replicas': {} } } };
  const live = edit(pinned, { 'spec.replicas': 8, 'metadata.managedFields': [scaler] });

  test('is a field-manager-conflict under Helm 4, unless the number agrees or is left out', () => {
    expect(rulesOfEdit(pinned, {}, { live })).toEqual(['field-manager-conflict']);
    expect(rulesOfEdit(pinned, { 'spec.replicas': 8 }, { live })).toEqual([]);
    expect(rulesOfEdit(pinned, { 'spec.replicas': undefined }, { live })).toEqual([]);
  });

  test.each(['helm3', 'flux'])('is set back under %s', (engine) => {
    expect(findingsOfEdit(pinned, {}, { live, engine })).toMatchObject([
      { rule: 'replicas-reset', effect: 'breaking', change: { before: 8, after: 4 } },
    ]);
  });

  test('is not checked without a cluster, when an autoscaler targets it', () => {
    const spec = { maxReplicas: 9, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'shop' } };
    const both = [
      pinned,
      { apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler', metadata: { name: 'shop' }, spec },
    ];
    expect(resultsOf({ old: both, new: both }).notChecked).toMatchObject([
      { what: expect.stringContaining('autoscaled') },
    ]);
  });
});

test('replicas-reset: dropping the field means one replica; changing it is meant', () => {
  const six = edit(deployment, { 'spec.replicas': 6 });
  expect(findingsOfEdit(six, { 'spec.replicas': undefined })).toMatchObject([
    { rule: 'replicas-reset', effect: 'regression' },
  ]);
  expect(rulesOfEdit(six, { 'spec.replicas': 2 })).toEqual([]);
  expect(rulesOfEdit(edit(deployment, { 'spec.replicas': 1 }), { 'spec.replicas': undefined })).toEqual([]);
});

describe('list-entries-merged', () => {
  const [info, debug] = ['info', 'debug'].map((value) => ({ name: 'LOG_LEVEL', value }));
  const region = { name: 'REGION', value: 'north' };
  const withEnv = (...env) => edit(deployment, { [ENV]: env });
  const quic = { 'spec.ports.1': { name: 'quic', port: 443, protocol: 'UDP' } };

  test.each([
    [service, quic, /443\/UDP.*missing/],
    [withEnv(info, region, debug), { [ENV]: [region, debug] }, /LOG_LEVEL.*missing/],
    [withEnv(region, debug), { [ENV]: [info, region, debug] }, /LOG_LEVEL.*value/],
  ])('$0.kind: $1', (old, changes, text) => {
    expect(findingsOfEdit(old, changes, helm3)).toMatchObject([
      { rule: 'list-entries-merged', message: expect.stringMatching(text) },
    ]);
  });

  test('is quiet where nothing is lost', () => {
    expect(rulesOfEdit(service, quic)).toEqual([]);
    expect(rulesOfEdit(withEnv(info), { [ENV]: [info, info] }, helm3)).toEqual([]);
    expect(rulesOfEdit(withEnv(info, debug), { [`${CONTAINER}.image`]: 'shop:2' }, helm3)).toEqual([]);
  });
});

describe.each(['helm3', 'helm4'])('removed-field-stays under %s', (engine) => {
  const ACCOUNT = 'spec.template.spec.serviceAccountName';
  const named = edit(deployment, { [ACCOUNT]: 'shop' });

  test('clusterIP: None, and a key of stringData', () => {
    const headless = edit(service, { 'spec.clusterIP': 'None' });
    expect(rulesOfEdit(headless, { 'spec.clusterIP': undefined }, { engine })).toEqual(['removed-field-stays']);
    expect(findingsOfEdit(secret, { stringData: { key: 'a' } }, { engine })).toMatchObject([
      { rule: 'removed-field-stays', effect: 'note' },
    ]);
  });

  test('serviceAccountName, which is a regression when the account goes too', () => {
    const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'shop' } };
    expect(resultsOf({ old: [named, account], new: deployment, engine }).findings).toMatchObject([
      { effect: 'regression' },
    ]);
    expect(resultsOf({ old: named, new: deployment, engine }).findings).toMatchObject([{ effect: 'breaking' }]);
    expect(rulesOfEdit(named, { [ACCOUNT]: 'default' }, { engine })).toEqual([]);
  });
});

test("annotation-too-large: only under Argo CD's client-side apply", () => {
  const large = { 'data.dashboard': '<'.repeat(50_000) };
  const argocd = { engine: 'argocd' };
  expect(rulesOfEdit(configMap, large, argocd)).toEqual(['annotation-too-large']);
  expect(rulesOfEdit(configMap, { 'data.dashboard': 'a'.repeat(250_000) }, argocd)).toEqual([]);
  expect(rulesOfEdit(withOptions(configMap, 'ServerSideApply=true'), large, argocd)).toEqual([]);
  expect(rulesOfEdit(withOptions(configMap, 'Replace=true'), large, argocd)).toEqual([]);
  expect(rulesOfEdit(configMap, large, helm3)).toEqual([]);
});

describe('a forced sync', () => {
  const otherClass = { 'spec.storageClassName': 'slow' };
  const argocd = { engine: 'argocd' };
  const kustomization = { engine: engineOf('flux', { helmRelease: false, recreate: true }) };
  const ownsClaims = edit(statefulSet, { 'spec.persistentVolumeClaimRetentionPolicy.whenDeleted': 'Delete' });

  test.each([
    ['data-loss', claim, otherClass],
    ['data-loss', ownsClaims, { 'spec.serviceName': 'other' }],
    ['breaking', statefulSet, { 'spec.serviceName': 'other' }],
    ['note', job, { [`${CONTAINER}.image`]: 'shop:2' }],
  ])('is object-recreated, as %s', (effect, old, changes) => {
    const expected = [{ rule: 'object-recreated', effect }];
    expect(findingsOfEdit(withOptions(old, 'Force=true'), changes, argocd)).toMatchObject(expected);
    expect(findingsOfEdit(old, changes, kustomization)).toMatchObject(expected);
  });

  test('recreates on any change only together with Replace', () => {
    const label = { 'metadata.labels.tier': 'web' };
    expect(rulesOfEdit(withOptions(claim, 'Force=true'), label, argocd)).toEqual([]);
    expect(rulesOfEdit(withOptions(claim, 'Force=true,Replace=true'), label, argocd)).toEqual(['object-recreated']);
  });

  test("is no way through under Helm's --force", () => {
    const engine = engineOf('helm3', { replace: true });
    expect(rulesOfEdit(statefulSet, { 'spec.serviceName': 'other' }, { engine })).toEqual(['immutable-field-changed']);
  });

  test('is an apply-options-clash with server-side apply', () => {
    const changes = { 'data.mode': 'slow' };
    expect(rulesOfEdit(withOptions(configMap, 'Force=true,ServerSideApply=true'), changes, argocd)).toEqual([
      'apply-options-clash',
    ]);
    expect(rulesOfEdit(configMap, changes, { engine: engineOf('helm4', { replace: true }) })).toEqual([
      'apply-options-clash',
    ]);
    expect(rulesOfEdit(configMap, changes, { engine: engineOf('flux', { replace: true }) })).toEqual([]);
  });
});
