import { describe, expect, it } from 'vitest';
import { dataRules } from '../../../src/rules/rollout/data';
import { claim, configMap, deployment, kept, statefulSet, summaryOf } from '../lifecycle/objects';

const summary = (parts) => summaryOf(dataRules, parts);
const onClaim = (claimName) => ({ persistentVolumeClaim: { claimName } });

function app({ volume = onClaim('data'), mount = {}, container = {}, pod = {} } = {}) {
  return deployment('shop', {
    container: { volumeMounts: [{ name: 'data', mountPath: '/data', ...mount }], ...container },
    pod: { volumes: [{ name: 'data', ...volume }], ...pod },
  });
}

const init = (command) => ({
  initContainers: [{ name: 'first', command, volumeMounts: [{ name: 'data', mountPath: '/data' }] }],
});

describe('storage that is no longer mounted', () => {
  const LOST = ['data-not-mounted data-loss shop'];

  it.each([
    ['an emptyDir', app({ volume: { emptyDir: {} } })],
    ['no volume', deployment('shop')],
    ['a claim template', statefulSet('shop')],
  ])('gives way to %s', (_, next) => {
    expect(summary({ old: app(), new: next, objects: claim('data') })).toEqual(LOST);
  });

  it('is an error when the claim is kept, and left to data-deleted when it is not', () => {
    const next = [claim('store'), app({ volume: onClaim('store') })];
    expect(summary({ old: [kept(claim('data')), app()], new: next })).toEqual(LOST);
    expect(summary({ old: [claim('data'), app()], new: next })).toEqual([]);
  });

  it('counts for a volume that only an injected container mounts', () => {
    const [old, next] = ['data', 'store'].map((name) =>
      app({ volume: onClaim(name), container: { volumeMounts: [] } }),
    );
    expect(summary({ old: [kept(claim('data')), old], new: [claim('store'), next] })).toEqual(LOST);
  });

  it('is a warning where the new claim may hold a copy', () => {
    expect(summary({ old: app(), new: app({ volume: onClaim('restored') }) })).toEqual([
      'data-not-mounted breaking shop',
    ]);
  });

  it("is nothing for a directory of the node's own", () => {
    expect(summary({ old: app({ volume: { hostPath: { path: '/var/run' } } }), new: deployment('shop') })).toEqual([]);
  });
});

describe('a path that moves', () => {
  const directory = (value) => ({ env: [{ name: 'DATA_DIR', value }] });

  it.each([
    ['a subPath', {}, { mount: { subPath: 'db' } }, 'data-loss'],
    [
      'a subPath, with a container that moves the files',
      {},
      { mount: { subPath: 'db' }, pod: init(['mv', 'a', 'db']) },
      'breaking',
    ],
    ['a data directory that is new', {}, { container: directory('/data/v2') }, 'breaking'],
    ['the mount alone', {}, { mount: { mountPath: '/srv' } }, 'breaking'],
    ['the data directory', { container: directory('/data') }, { container: directory('/data/v2') }, 'data-loss'],
    [
      'the mount, from under the data directory',
      { container: directory('/data') },
      { container: directory('/data'), mount: { mountPath: '/srv' } },
      'data-loss',
    ],
    [
      'the default of another image',
      { container: { image: 'redis:7' } },
      { container: { image: 'redis:7', args: ['--dir', '/data/new'] } },
      'data-loss',
    ],
  ])('%s', (_, old, next, effect) => {
    expect(summary({ old: app(old), new: app(next) })).toEqual([`data-path-moved ${effect} shop`]);
  });

  it('is nothing when the settings follow', () => {
    const moved = { mount: { mountPath: '/srv' } };
    expect(
      summary({
        old: app({ container: directory('/data/db') }),
        new: app({ ...moved, container: directory('/srv/db') }),
      }),
    ).toEqual([]);
    expect(summary({ old: app(), new: app({ ...moved, container: { args: ['serve', '/srv'] } }) })).toEqual([]);
  });

  it('is read from a mounted file', () => {
    const reader = app({ container: { envFrom: [{ configMapRef: { name: 'conf' } }] } });
    const [old, next] = ['/data/a', '/data/b'].map((path) => [
      reader,
      configMap('conf', { 'app.yml': `port: 1\npath.data: ${path}\n` }),
    ]);
    expect(summary({ old, new: next })).toEqual(['data-path-moved data-loss shop']);
  });
});

describe('the owner of the files', () => {
  const as = (securityContext, pod = {}) => app({ pod: { securityContext, ...pod } });
  const after = (next) => summary({ old: as({ runAsUser: 100, fsGroup: 5 }), new: next });

  it('matters unless something hands the files over', () => {
    expect(after(as({ runAsUser: 101 }))).toEqual(['data-not-writable breaking shop']);
    expect(after(as({ runAsUser: 101, fsGroup: 5 }))).toEqual(['data-not-writable note shop']);
    expect(after(as({ runAsUser: 101, fsGroup: 5, fsGroupChangePolicy: 'OnRootMismatch' }))).toEqual([
      'data-not-writable breaking shop',
    ]);
    expect(after(as({ runAsUser: 101 }, init(['chown', '-R', '101', '/data'])))).toEqual([]);
    expect(after(as({ runAsUser: 0 }))).toEqual([]);
  });

  it('cannot write to a mount that turns read-only', () => {
    expect(summary({ old: app(), new: app({ mount: { readOnly: true } }) })).toEqual([
      'data-not-writable breaking shop',
    ]);
  });
});

describe('a path that may be that of the data', () => {
  const MOVED = ['data-path-moved breaking shop'];
  const variable =
    (name, prefix = '') =>
    (path) =>
      app({ container: { env: [{ name, value: prefix + path }] } });
  const nested = (path) => [
    configMap('conf', { 'shop.yaml': `storage:\n  path: ${path}\n` }),
    app({ container: { envFrom: [{ configMapRef: { name: 'conf' } }] } }),
  ];

  it.each([
    ['a home directory', variable('JENKINS_HOME'), MOVED],
    ['an address', variable('DATABASE_URL', 'sqlite://'), MOVED],
    ['a bare argument', (path) => app({ container: { args: ['server', path] } }), MOVED],
    ['a nested key', nested, MOVED],
    ["Kafka's log directories", variable('KAFKA_LOG_DIRS'), ['data-path-moved data-loss shop']],
    ['a directory for logs', variable('LOG_DIR'), []],
  ])('moves in %s', (_, at, expected) => {
    expect(summary({ old: at('/data/a'), new: at('/data/b') })).toEqual(expected);
  });

  it('is nothing where it moves with its mount, or was never in the volume', () => {
    const home = (value, mountPath) => app({ mount: { mountPath }, container: { env: [{ name: 'HOME', value }] } });
    expect(summary({ old: home('/data/a', '/data'), new: home('/srv/a', '/srv') })).toEqual([]);
    expect(summary({ old: home('/root', '/data'), new: home('/home/shop', '/data') })).toEqual([]);
  });
});
