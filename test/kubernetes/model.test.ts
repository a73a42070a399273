import { describe, expect, test } from 'vitest';
import { assumptionAbout, builtInApis, isBuiltInGroup } from '../../src/kubernetes/discovery';
import { engineFor, isLeftAlone } from '../../src/kubernetes/engine/settings';
import { formatQuantity, parseQuantity } from '../../src/kubernetes/quantity';
import { engineOf } from '../../src/model/engine';
import { resourcesOf } from '../support/upgrade';

test.each([
  ['policy/v1beta1', 'PodDisruptionBudget', '1.24.0', '1.25.0'],
  ['autoscaling/v2beta2', 'HorizontalPodAutoscaler', '1.25.9', '1.26.0'],
  ['storage.k8s.io/v1beta1', 'CSIStorageCapacity', '1.26.0', '1.27.0'],
  ['flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema', '1.26.0', '1.32.0'],
  ['resource.k8s.io/v1', 'DeviceClass', '1.36.0', '1.33.0'],
])('%s %s is served by %s and not by %s', (apiVersion, kind, serving, other) => {
  const serves = (version) => builtInApis(version).some((api) => api.apiVersion === apiVersion && api.kind === kind);
  expect([serves(serving), serves(other)]).toEqual([true, false]);
});

test('groups of add-ons are not built in, though they end in k8s.io', () => {
  expect(['', 'extensions', 'networking.k8s.io'].every(isBuiltInGroup)).toBe(true);
  expect(['gateway.networking.k8s.io', 'snapshot.storage.k8s.io', 'metrics.k8s.io'].some(isBuiltInGroup)).toBe(false);
});

test('a version that was not run comes with an assumption', () => {
  expect(assumptionAbout('1.34.1')).toBeUndefined();
  for (const version of ['1.16.0', '1.27.3', '1.36.0']) expect(assumptionAbout(version)).toContain(version.slice(0, 4));
});

test.each([
  ['1024Mi', '1Gi'],
  [1073741824, '1Gi'],
  ['1.5Gi', '1536Mi'],
  [0.1, '100m'],
  ['1e3', '1k'],
  ['1n', '1m'],
  ['-2000m', '-2'],
])('the quantity %s is %s', (written, canonical) => {
  expect(formatQuantity(parseQuantity(written))).toBe(canonical);
});

test.each(['1GB', '1 Gi', 'lots', '', true])('%j is no quantity', (written) => {
  expect(parseQuantity(written)).toBeUndefined();
});

describe("an object's own annotations", () => {
  const objectWith = (annotations, kind = 'ConfigMap', apiVersion = 'v1') =>
    resourcesOf({ apiVersion, kind, metadata: { name: 'shop', annotations } })[0];
  const options = (text) => objectWith({ 'argocd.argoproj.io/sync-options': text });
  const mark = (name, value) => objectWith({ [`kustomize.toolkit.fluxcd.io/${name}`]: value });

  test('set the sync options of Argo CD, which reads Replace and Force from the live object too', () => {
    const argocd = engineOf('argocd');
    expect(engineFor(argocd, options('ServerSideApply=true, Prune=false'))).toMatchObject({
      serverSide: true,
      prune: false,
    });
    expect(engineFor(argocd, options(''), options('Force=true,Replace=true'))).toMatchObject({
      recreate: true,
      replace: true,
    });
    expect(engineFor(argocd, objectWith({}, 'CustomResourceDefinition', 'apiextensions.k8s.io/v1')).prune).toBe(false);
  });

  test('steer a Flux Kustomization, and not a HelmRelease', () => {
    const kustomization = engineOf('flux', { helmRelease: false });
    expect(engineFor(kustomization, mark('force', 'Enabled')).recreate).toBe(true);
    expect(engineFor(kustomization, mark('prune', 'disabled')).prune).toBe(false);
    expect(isLeftAlone(kustomization, mark('ssa', 'IfNotPresent'))).toBe(true);
    expect(engineFor(engineOf('flux'), mark('force', 'enabled')).recreate).toBe(false);
  });
});
