import { describe, expect, it } from 'vitest';
import { referenceRules } from '../../../src/rules/references';
import { findingsOf } from '../../support/upgrade';
import {
  account,
  binding,
  configMap,
  deployment,
  hook,
  kept,
  notCheckedOf,
  object,
  role,
  secret,
  service,
  summaryOf,
} from '../lifecycle/objects';

const summary = (parts) => summaryOf(referenceRules, parts);
const mine = (kind, spec, more = {}) => object('example.com/v1', kind, 'mine', { spec, ...more });
const ingress = (port) =>
  mine('Ingress', { rules: [{ http: { paths: [{ backend: { service: { name: 'shop', port } } }] } }] });
const withEnv = (entry, name = 'mine') => deployment(name, { container: { env: [{ name: 'A', ...entry }] } });
const reading = (key, name = 'mine', more = {}) =>
  withEnv({ valueFrom: { secretKeyRef: { name: 'db', key, ...more } } }, name);
const BROKEN = 'reference-broken regression mine';

describe("the user's references", () => {
  it.each([
    [service('shop'), ingress({ number: 80 })],
    [service('shop'), mine('HTTPRoute', { rules: [{ backendRefs: [{ name: 'shop', port: 80 }] }] })],
    [service('shop'), mine('IngressRoute', { routes: [{ services: [{ name: 'shop' }] }] })],
    [service('shop'), mine('VirtualService', { http: [{ route: [{ destination: { host: 'shop' } }] }] })],
    [service('shop'), mine('APIService', { service: { name: 'shop', namespace: 'team' } })],
    [deployment('shop'), mine('HorizontalPodAutoscaler', { scaleTargetRef: { kind: 'Deployment', name: 'shop' } })],
    [account('shop'), deployment('mine', { pod: { serviceAccountName: 'shop' } })],
    [role('shop'), binding('mine', role('shop'), 'ci')],
    [
      configMap('shop'),
      deployment('mine', { pod: { volumes: [{ projected: { sources: [{ configMap: { name: 'shop' } }] } }] } }),
    ],
    [secret('db', { a: 'b' }), mine('Backup', { auth: { passwordSecretRef: { name: 'db', key: 'a' } } })],
    [object('scheduling.k8s.io/v1', 'PriorityClass', 'low'), deployment('mine', { pod: { priorityClassName: 'low' } })],
  ])('break when a $kind goes (%#)', (old, objects) => {
    expect(summary({ old, objects })).toEqual([BROKEN]);
    expect(summary({ old, new: old, objects })).toEqual([]);
    expect(summary({ old: kept(old), objects })).toEqual([]);
  });

  it('are reported at their line, with the successor', () => {
    const objects = 'apiVersion: v1\nkind: Pod\nmetadata: {name: mine}\nspec:\n  serviceAccountName: shop\n';
    expect(findingsOf(referenceRules, { old: account('shop'), new: account('store'), objects })).toMatchObject([
      { location: { file: 'objects.yaml', line: 5 }, fix: expect.stringContaining('ServiceAccount team/store') },
    ]);
  });

  it('follow a port by name or by number', () => {
    const renamed = { old: service('shop'), new: service('shop', [{ name: 'http', port: 80 }]) };
    const moved = { old: service('shop'), new: service('shop', [{ name: 'web', port: 8080 }]) };
    expect(summary({ ...renamed, objects: ingress({ name: 'web' }) })).toEqual([
      BROKEN,
      'service-port-removed note shop',
    ]);
    expect(summary({ ...renamed, objects: ingress({ number: 80 }) })).toEqual(['service-port-removed note shop']);
    expect(summary({ ...moved, objects: ingress({ number: 80 }) })).toEqual([
      BROKEN,
      'service-port-removed breaking shop',
    ]);
    expect(summary({ ...moved, objects: withEnv({ value: 'shop:80' }) })).toContain(BROKEN);
  });

  it('follow a key, in either encoding', () => {
    const old = secret('db', { password: 'a' });
    const parts = { old, new: secret('db', { 'db-password': 'a' }) };
    const whole = deployment('mine', { container: { envFrom: [{ secretRef: { name: 'db' } }] } });
    expect(summary({ ...parts, objects: reading('password') })).toEqual([BROKEN]);
    expect(summary({ ...parts, objects: reading('password', 'mine', { optional: true }) })).toEqual([
      'reference-broken note mine',
    ]);
    expect(summary({ ...parts, objects: whole })).toEqual(['reference-broken breaking mine']);
    expect(
      summary({ old, new: object('v1', 'Secret', 'db', { data: { password: 'YQ==' } }), objects: reading('password') }),
    ).toEqual([]);
  });

  it.each([
    'shop.team.svc.cluster.local',
    'a,shop.team:80',
    'http://shop/api',
    'postgres://u:hunter2@shop/db',
    'shop-0.shop.team.svc',
  ])('include the address %s', (value) => {
    const findings = findingsOf(referenceRules, { old: service('shop'), objects: secret('mine', { url: value }) });
    expect(findings).toMatchObject([{ rule: 'reference-broken', path: 'stringData.url' }]);
    expect(JSON.stringify(findings)).not.toContain('hunter2');
  });

  it.each(['shop', 'shop.other.svc', 'https://shop.example.com', 'my-shop:80', '/srv/shop', 'shop:1.2.3'])(
    'do not include %s',
    (value) => {
      expect(summary({ old: service('shop'), objects: withEnv({ value }) })).toEqual([]);
    },
  );

  it('stay in their namespace, and survive any shape', () => {
    const elsewhere = { ...ingress({ number: 80 }), metadata: { name: 'mine', namespace: 'other' } };
    const odd = mine('Ingress', { service: [null, 3, { name: {} }], constructor: 'shop', secretName: [[]] });
    expect(summary({ old: service('shop'), objects: [elsewhere, { ...odd, metadata: { name: 'odd' } }] })).toEqual([]);
  });
});

describe("the release's own references", () => {
  const user = deployment('shop', { container: { envFrom: [{ configMapRef: { name: 'settings' } }] } });
  const old = [user, configMap('settings')];

  it('break on what becomes a hook, unless that runs last', () => {
    const asHook = (events) => ({ resources: user, hooks: hook(configMap('settings'), events) });
    expect(summary({ old, new: asHook('pre-upgrade') })).toEqual(['own-reference-broken regression shop']);
    expect(summary({ old, new: asHook('post-upgrade') })).toEqual([]);
  });

  it('allow for a Secret that something else now makes', () => {
    const before = [reading('a', 'shop'), secret('db', { a: 'b' })];
    const maker = deployment('maker', { container: { args: ['--secret-name=db'] } });
    expect(summary({ old: before, new: [reading('a', 'shop'), mine('Certificate', { secretName: 'db' })] })).toEqual(
      [],
    );
    expect(summary({ old: before, new: [reading('a', 'shop'), maker] })).toEqual([
      'own-reference-broken breaking shop',
    ]);
  });
});

describe("a key of the user's Secret", () => {
  const parts = { old: reading('password', 'shop'), new: reading('admin-password', 'shop') };

  it('must be there when a workload starts to read it', () => {
    expect(summary({ ...parts, objects: secret('db', { password: 'a' }) })).toEqual(['key-missing regression db']);
    expect(
      summary({
        ...parts,
        objects: object('bitnami.com/v1alpha1', 'SealedSecret', 'db', { spec: { encryptedData: { password: 'a' } } }),
      }),
    ).toEqual(['key-missing regression db']);
    expect(summary({ ...parts, objects: secret('db', { 'admin-password': 'a' }) })).toEqual([]);
    expect(summary({ ...parts, live: secret('db', { password: 'a' }) })).toEqual(['key-missing regression db']);
    expect(summary({ old: parts.new, new: parts.new, objects: secret('db', {}) })).toEqual([]);
  });

  it("is an error in the release's own Secret too, unless that is there to be filled", () => {
    const shipping = (data) => ({ old: [parts.old, secret('db', data)], new: [parts.new, secret('db', data)] });
    expect(summary(shipping({ password: 'a' }))).toEqual(['key-missing regression db']);
    expect(summary(shipping({ 'admin-password': 'a' }))).toEqual([]);
    expect(summary(shipping({}))).toEqual([]);
  });

  it('is not checked when the Secret was not shown', () => {
    expect(notCheckedOf(referenceRules, parts)).toEqual(['whether Secret team/db has admin-password']);
  });
});

describe("the user's bindings", () => {
  const runningAs = (name) => deployment('shop', { pod: { serviceAccountName: name } });
  const old = [account('shop'), runningAs('shop')];
  const next = [account('server'), runningAs('server')];

  it('miss an account that is renamed or left', () => {
    for (const after of [next, [...next, account('shop')]]) {
      expect(findingsOf(referenceRules, { old, new: after, objects: binding('mine', 'view', 'shop') })).toMatchObject([
        { rule: 'binding-misses-account', effect: 'regression', fix: expect.stringContaining('team/server') },
      ]);
    }
  });

  it('are fine once they name both', () => {
    expect(summary({ old, new: next, objects: binding('mine', 'view', ['shop', 'server']) })).toEqual([]);
  });
});
