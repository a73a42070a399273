import { describe, expect, it } from 'vitest';
import { removalsOf } from '../../../src/analysis/removals';
import { engineOf } from '../../../src/model/engine';
import { EMPTY_RELEASE } from '../../../src/model/upgrade';
import { lifecycleRules } from '../../../src/rules/lifecycle';
import { findingsOf, resourcesOf, upgradeOf } from '../../support/upgrade';
import {
  annotated,
  claim,
  configMap,
  crd,
  deployment,
  hook,
  kept,
  object,
  service,
  statefulSet,
  summaryOf,
} from './objects';

const summary = (parts) => summaryOf(lifecycleRules, parts);
const first = (parts) => findingsOf(lifecycleRules, parts)[0];
const mounting = (claimName) =>
  deployment('shop', { pod: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] } });

describe('deleted data', () => {
  it.each([claim('data'), crd(), object('v1', 'Namespace', 'jobs'), object('v1', 'PersistentVolume', 'disk')])(
    'is reported for a dropped $kind',
    (old) => {
      expect(summary({ old })).toEqual([`data-deleted data-loss ${old.metadata.name}`]);
      expect(summary({ old, new: old })).toEqual([]);
      expect(summary({ old: kept(old) })).toEqual([`object-left-behind note ${old.metadata.name}`]);
    },
  );

  it('names the cause, what goes and the way out', () => {
    expect(
      first({ old: crd(), new: { crds: kept(crd()) }, objects: object('example.com/v1', 'Cart', 'mine') }),
    ).toMatchObject({
      message: expect.stringMatching(/crds\/.*Cart team\/mine/),
      fix: expect.stringContaining('carts.example.com --overwrite helm.sh/resource-policy=keep'),
    });
    expect(first({ old: claim('data'), new: claim('store') }).message).toContain(
      'gives way to PersistentVolumeClaim team/store',
    );
  });

  it.each([
    ['{{ if .Release.IsInstall }}', 'first install'],
    ['{{ if not (lookup "v1" "PersistentVolumeClaim" "team" "data") }}', 'lookup'],
  ])('recognises a template with %s', (template, cause) => {
    const chart = { files: new Map([['manifests.yaml', Buffer.from(template)]]) };
    expect(first({ old: claim('data'), new: { chart } }).message).toContain(cause);
  });

  it('reads keep from the live object', () => {
    expect(summary({ old: claim('data'), live: kept(claim('data')) })).toEqual(['object-left-behind note data']);
    expect(summary({ old: kept(claim('data')), live: claim('data') })).toEqual(['data-deleted data-loss data']);
    expect(summary({ old: claim('data'), live: [] })).toEqual([]);
  });

  it('follows what each engine prunes', () => {
    const unpruned = annotated(claim('data'), { 'argocd.argoproj.io/sync-options': 'Prune=false' });
    const kustomization = engineOf('flux', { helmRelease: false });
    expect(summary({ engine: 'argocd', old: kept(claim('data')) })).toEqual(['data-deleted data-loss data']);
    expect(summary({ engine: 'argocd', old: [crd(), unpruned] })).toEqual([
      'object-left-behind note carts.example.com',
      'object-left-behind note data',
    ]);
    expect(first({ engine: engineOf('argocd', { prune: false }), old: claim('data') }).message).toContain(
      'pruning is off',
    );
    expect(summary({ engine: 'flux', old: kept(crd()) })).toEqual(['object-left-behind note carts.example.com']);
    expect(first({ engine: kustomization, old: kept(crd()) }).fix).toContain('prune=disabled');
  });

  it('knows that a hook deletes even what is kept', () => {
    const old = kept(claim('data'));
    expect(summary({ old, new: { hooks: hook(old, 'pre-upgrade') } })).toEqual(['data-deleted data-loss data']);
    expect(summary({ old, new: { hooks: hook(old, 'pre-install') } })).toEqual(['object-left-behind note data']);
  });

  it('sees an install hook start to run on upgrades', () => {
    const [once, always] = ['pre-install', 'pre-install,pre-upgrade'].map((events) => ({
      hooks: hook(claim('data'), events),
    }));
    expect(summary({ old: once, new: always })).toEqual(['data-deleted data-loss data']);
    expect(summary({ old: always, new: always })).toEqual([]);
  });
});

describe('stranded volumes', () => {
  const old = statefulSet('db');
  const retention = (policy, spec = {}) =>
    statefulSet('db', { spec: { persistentVolumeClaimRetentionPolicy: policy, ...spec } });

  it.each([
    ['a renamed StatefulSet', statefulSet('shop-db')],
    ['a renamed template', statefulSet('db', { template: 'store' })],
    ['a Deployment in its place', deployment('db')],
  ])('come from %s', (_, next) => {
    expect(summary({ old, new: next })).toEqual(['volumes-stranded data-loss db']);
    expect(first({ old, new: next }).message).toContain('data-db-0');
  });

  it('do not come from claims that keep their names, or from a dropped component', () => {
    expect(summary({ old: statefulSet('shop-db'), new: statefulSet('db', { template: 'data-shop' }) })).toEqual([
      'object-removed breaking shop-db',
    ]);
    expect(summary({ old: statefulSet('shop'), new: mounting('data-shop-0') })).toEqual([
      'object-removed breaking shop',
    ]);
    expect(summary({ old })).toEqual(['object-removed breaking db']);
  });

  it('are a warning while the old StatefulSet runs on', () => {
    expect(summary({ old: kept(old), new: statefulSet('other') })).toEqual(['volumes-stranded breaking db']);
  });

  it('follow the retention policy', () => {
    const [three, one] = [3, 1].map((replicas) => retention({ whenScaled: 'Delete' }, { replicas }));
    expect(summary({ old: retention({ whenDeleted: 'Delete' }) })).toEqual(['volumes-stranded data-loss db']);
    expect(summary({ old: three, new: one })).toEqual(['volumes-stranded data-loss db']);
    expect(summary({ old: one, new: three })).toEqual([]);
  });
});

describe('other removed objects', () => {
  it('are a warning, as is one that becomes a hook', () => {
    expect(summary({ old: service('shop'), new: service('store') })).toEqual(['object-removed breaking shop']);
    expect(first({ old: configMap('a'), new: { hooks: hook(configMap('a'), 'post-upgrade') } }).message).toMatch(
      /becomes a hook.*made anew/,
    );
  });

  it('are a note where the name carries a version or a hash', () => {
    const old = [configMap('a-5f7d9c'), configMap('b-v1'), object('batch/v1', 'Job', 'migrate')];
    expect(summary({ old, new: [configMap('b-v2'), configMap('a-81c0de')] })).toEqual([
      'object-removed note a-5f7d9c',
      'object-removed note b-v1',
      'object-removed note migrate',
    ]);
  });

  it('are not taken for renamed when an unrelated one arrives', () => {
    const from = (file, manifest) => resourcesOf(manifest, file)[0];
    const [stays, goes, arrives] = ['settings', 'rules', 'theme'].map((name) => from(`${name}.yaml`, configMap(name)));
    const successorAmong = (old, next) =>
      removalsOf({
        ...upgradeOf({}),
        old: { ...EMPTY_RELEASE, resources: old },
        new: { ...EMPTY_RELEASE, resources: next },
      })[0].successor;
    expect(successorAmong([stays, goes], [stays, arrives])).toBeUndefined();
    expect(successorAmong([goes], [arrives])).toBe(arrives);
  });

  it('do not include hooks', () => {
    expect(summary({ old: { hooks: hook(configMap('a'), 'pre-install') } })).toEqual([]);
  });
});
