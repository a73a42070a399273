import { describe, expect, it } from 'vitest';
import { builtInApis } from '../../../src/kubernetes/discovery';
import { engineOf } from '../../../src/model/engine';
import { lifecycleRules } from '../../../src/rules/lifecycle';
import { findingsOf } from '../../support/upgrade';
import { account, annotated, configMap, crd, hook, notCheckedOf, object, summaryOf } from './objects';

const summary = (parts) => summaryOf(lifecycleRules, parts);
const first = (parts) => findingsOf(lifecycleRules, parts)[0];
const cart = (version = 'v1') => object(`example.com/${version}`, 'Cart', 'cart');
const budget = (version) => object(`policy/${version}`, 'PodDisruptionBudget', 'shop');
const withCarts = {
  kubeVersion: '1.34.3',
  apis: [...builtInApis('1.34.3'), { apiVersion: 'example.com/v1', kind: 'Cart', plural: 'carts', namespaced: true }],
};

describe('an API that is not served', () => {
  const REJECTED = ['api-not-served rejected cart'];

  it('is named with its replacement', () => {
    expect(first({ new: budget('v1beta1') }).message).toContain(
      'PodDisruptionBudget in policy/v1beta1, only in policy/v1',
    );
    expect(first({ new: object('extensions/v1beta1', 'Ingress', 'a') }).fix).toContain('networking.k8s.io/v1');
    expect(summary({ new: budget('v1') })).toEqual([]);
  });

  it('counts in a hook only when that runs', () => {
    expect(summary({ new: { hooks: hook(budget('v1beta1'), 'post-upgrade') } })).toEqual([
      'api-not-served rejected shop',
    ]);
    expect(summary({ new: { hooks: hook(budget('v1beta1'), 'pre-install,test') } })).toEqual([]);
    expect(summary({ engine: 'argocd', new: { hooks: hook(budget('v1beta1'), 'pre-install') } })).toHaveLength(1);
  });

  it('counts in the old release only where Helm stores one', () => {
    const parts = { old: budget('v1beta1'), new: budget('v1') };
    expect(summary(parts)).toEqual(['stored-api-not-served rejected shop']);
    expect(summary({ ...parts, engine: 'argocd' })).toEqual([]);
  });

  it('includes a kind whose CRD is new in crds/, unless the engine applies that', () => {
    const parts = { new: { resources: cart(), crds: crd() } };
    expect(summary(parts)).toEqual(REJECTED);
    expect(notCheckedOf(lifecycleRules, parts)).toEqual([expect.stringMatching(/Cart.*example\.com\/v1/)]);
    for (const more of [{ operation: 'install' }, { engine: 'flux' }, { cluster: withCarts }])
      expect(summary({ ...parts, ...more })).toEqual([]);
  });

  it('includes a new version of a CRD that is only ever created', () => {
    const parts = { cluster: withCarts, new: { resources: cart('v2'), crds: crd(['v1', 'v2']) } };
    expect(summary({ ...parts, engine: engineOf('flux', { crds: 'create' }) })).toEqual(REJECTED);
    expect(summary({ ...parts, engine: engineOf('flux', { crds: 'update' }) })).toEqual([]);
  });

  it('includes a kind whose CRD is in the same Helm manifest', () => {
    expect(summary({ new: [crd(), cart()] })).toEqual(REJECTED);
    expect(summary({ new: [crd(), cart()], engine: 'argocd' })).toEqual([]);
    expect(summary({ new: { resources: crd(), hooks: hook(cart(), 'post-upgrade') } })).toEqual([
      'api-not-served breaking cart',
    ]);
  });

  it('includes a version that the new CRD stops serving, once that is applied', () => {
    expect(summary({ cluster: withCarts, old: [crd(), cart()], new: [crd(['v2']), cart()] })).toEqual(REJECTED);
    expect(summary({ cluster: withCarts, new: { resources: cart(), crds: crd(['v2']) } })).toEqual([]);
  });
});

describe('ownership', () => {
  const settings = configMap('settings');
  const REJECTED = ['object-not-owned rejected settings'];
  const ownedBy = (release) =>
    annotated(
      { ...settings, metadata: { name: 'settings', labels: { 'app.kubernetes.io/managed-by': 'Helm' } } },
      { 'meta.helm.sh/release-name': release, 'meta.helm.sh/release-namespace': 'team' },
    );

  it("refuses a user's object, a live one, a former hook and a CRD from crds/", () => {
    expect(summary({ new: settings, objects: settings })).toEqual(REJECTED);
    expect(summary({ new: settings, live: settings })).toEqual(REJECTED);
    expect(summary({ new: settings, old: { hooks: hook(settings, 'pre-install') } })).toEqual(REJECTED);
    expect(first({ new: crd(), old: { crds: crd() } }).message).toContain('crds/');
    expect(first({ new: settings, live: ownedBy('other') }).message).toContain('team/other');
  });

  it('infers what must exist', () => {
    expect(
      summary({ new: [account('default'), object('v1', 'Namespace', 'team'), object('v1', 'Namespace', 'jobs')] }),
    ).toEqual(['object-not-owned rejected default', 'object-not-owned rejected team']);
    expect(summary({ cluster: withCarts, old: cart(), new: [crd(), cart()] })).toEqual([
      'object-not-owned rejected carts.example.com',
    ]);
  });

  it.each([
    ['already owned', { objects: ownedBy('shop') }],
    ['adopted by hand', { old: { hooks: hook(settings, 'pre-install') }, live: ownedBy('shop') }],
    ['absent from the cluster', { old: { hooks: hook(settings, 'pre-install') }, live: [] }],
    ['removed by its delete policy', { old: { hooks: hook(settings, 'pre-install', 'hook-succeeded') } }],
    ['a hook that never ran', { old: { hooks: hook(settings, 'pre-delete') } }],
  ])('lets through what is %s', (_, parts) => {
    expect(summary({ new: settings, ...parts })).toEqual([]);
  });

  it('only tells of it where the engine takes over', () => {
    const engine = engineOf('helm4', { takeOwnership: true });
    expect(summary({ engine, new: settings, objects: settings })).toEqual(['object-taken-over note settings']);
    expect(summary({ engine, new: settings, live: ownedBy('other') })).toEqual(['object-taken-over breaking settings']);
    expect(summary({ engine, new: crd(), old: { crds: crd() } })).toEqual([]);
  });

  it('says when it may not look', () => {
    const cluster = { ...withCarts, live: { objects: new Map(), unreadable: new Set(['ConfigMap']) } };
    expect(notCheckedOf(lifecycleRules, { cluster, new: settings })).toEqual([
      'whether ConfigMap team/settings already exists',
    ]);
  });
});

describe('what Helm and the server showed', () => {
  it('rejects a record over the limit', () => {
    expect(first({ evidence: { recordBytes: 1048577 } })).toMatchObject({
      rule: 'release-too-large',
      message: expect.stringContaining('Secret'),
    });
    expect(summary({ evidence: { recordBytes: 1048576 } })).toEqual([]);
    expect(summary({ evidence: { recordBytes: 2e6 }, engine: 'argocd' })).toEqual([]);
  });

  it.each([
    ['pending-upgrade', 'helm rollback -n team shop'],
    ['pending-install', 'helm uninstall -n team shop'],
    ['uninstalled', '--install'],
  ])('rejects a release that is %s', (blockingStatus, fix) => {
    expect(first({ evidence: { blockingStatus } })).toMatchObject({
      rule: 'release-not-upgradable',
      fix: expect.stringContaining(fix),
    });
  });

  it("passes on a dry run's refusal", () => {
    const evidence = { dryRunRefusals: new Map([['ConfigMap/team/a', 'exceeded quota']]) };
    expect(summary({ evidence, new: [configMap('a'), configMap('b')] })).toEqual(['server-refuses rejected a']);
  });
});

describe('a node port', () => {
  const exposed = (name, nodePort = 30080) =>
    object('v1', 'Service', name, { spec: { type: 'NodePort', ports: [{ port: 80, nodePort }] } });
  const TAKEN = 'node-port-taken rejected shop-web';
  const renamed = { old: exposed('shop'), new: exposed('shop-web') };

  it('is still held by the Service that Helm has yet to delete', () => {
    expect(summary(renamed)).toContain(TAKEN);
    expect(summary({ ...renamed, new: exposed('shop-web', 30081) })).not.toContain(TAKEN);
    expect(summary({ ...renamed, engine: 'argocd' })).not.toContain(TAKEN);
    expect(summary({ ...renamed, live: [] })).toEqual([]);
  });

  it("may be held by a Service of the user's, unless the release has it already", () => {
    const parts = { new: exposed('shop-web'), objects: exposed('mine') };
    expect(summary(parts)).toEqual([TAKEN]);
    expect(summary({ ...parts, old: parts.new })).toEqual([]);
  });
});

describe('another namespace', () => {
  const dashboard = object('v1', 'ConfigMap', 'dashboard', { metadata: { namespace: 'monitoring' } });
  const monitoring = object('v1', 'Namespace', 'monitoring');

  it('must be in the cluster or in the release', () => {
    expect(summary({ new: dashboard, live: [] })).toEqual(['namespace-missing rejected monitoring']);
    expect(summary({ new: dashboard, live: monitoring })).toEqual([]);
    expect(summary({ new: [dashboard, monitoring], live: [] })).toEqual([]);
    expect(summary({ new: dashboard })).toEqual([]);
  });
});
