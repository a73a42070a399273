import { describe, expect, it } from 'vitest';
import { lifecycleRules } from '../../../src/rules/lifecycle';
import { findingsOf } from '../../support/upgrade';
import { deployment, secret, statefulSet, summaryOf } from './objects';

const summary = (parts) => summaryOf(lifecycleRules, parts);

describe('a regenerated Secret', () => {
  const regenerating = (data, before = data) => ({
    old: secret('db', before),
    new: secret('db', data),
    evidence: { regenerated: new Map([['Secret/team/db', Object.keys(data).map((key) => ['stringData', key])]]) },
  });

  it('is named by key, never by value', () => {
    const findings = findingsOf(lifecycleRules, regenerating({ password: 'hunter2', 'tls.crt': 'x' }));
    expect(findings).toMatchObject([
      { rule: 'secret-regenerated', effect: 'breaking', message: expect.stringContaining('new password,') },
    ]);
    expect(JSON.stringify(findings)).not.toContain('hunter2');
  });

  it('is a note for a certificate with its key, and for a salted hash', () => {
    const key = '-----BEGIN RSA PRIVATE KEY-----';
    expect(summary(regenerating({ ca: '-----BEGIN CERTIFICATE-----', key }))).toEqual(['secret-regenerated note db']);
    expect(summary(regenerating({ auth: 'admin:$2a$10$abc' }))).toEqual(['secret-regenerated note db']);
    expect(summary(regenerating({ key }))).toEqual(['secret-regenerated breaking db']);
  });

  it('is followed through a rename of the key or of the Secret', () => {
    const parts = regenerating({ 'db-password': 'b' }, { password: 'a' });
    expect(summary(parts)).toEqual(['secret-regenerated breaking db']);
    expect(summary({ ...parts, old: secret('store', { 'db-password': 'a' }) })).toContain(
      'secret-regenerated breaking db',
    );
  });

  it('is nothing when the key is new', () => {
    expect(summary(regenerating({ token: 'a' }, {}))).toEqual([]);
  });
});

describe('a database image', () => {
  const between = (old, next) =>
    summary({ old: statefulSet('db', { image: old }), new: statefulSet('db', { image: next }) });

  it.each([
    ['postgres:15.8', 'postgres:17.2-alpine'],
    ['postgres:9.5', 'postgres:9.6'],
    ['docker.io/bitnami/postgresql:16.1.0-debian-11-r2', 'registry.example:5000/postgres:15'],
    ['timescale/timescaledb:2.14.0-pg15', 'timescale/timescaledb:2.14.0-pg16'],
    ['mysql:5.7.44', 'mysql:8.4.0'],
    ['mongo:4.4', 'mongo:6.0'],
    ['rabbitmq:3.12.13', 'rabbitmq:4.0.9'],
    ['elasticsearch:8.1.0', 'elasticsearch:7.17.0'],
  ])('cannot read the files of %s as %s', (old, next) => {
    expect(between(old, next)).toEqual(['database-major-version regression db']);
  });

  it('relies on an init container that upgrades the files', () => {
    const next = statefulSet('db', { image: 'postgres:17' });
    const { spec } = next.spec.template;
    spec.initContainers = [{ ...spec.containers[0], name: 'convert', command: ['pg_upgrade'] }];
    expect(summary({ old: statefulSet('db', { image: 'postgres:15' }), new: next })).toEqual([
      'database-major-version breaking db',
    ]);
  });

  it('takes the version of a latest tag from the labels', () => {
    const next = statefulSet('db', { image: 'bitnami/postgresql:latest' });
    next.metadata.labels = { 'app.kubernetes.io/name': 'postgresql', 'app.kubernetes.io/version': '18.0.0' };
    expect(summary({ old: statefulSet('db', { image: 'bitnami/postgresql:17.6.0' }), new: next })).toEqual([
      'database-major-version regression db',
    ]);
  });

  it.each([
    ['mysql:8.0.36', 'mysql:8.4.0'],
    ['mongo:4.2', 'mongo:4.4'],
    ['rabbitmq:3.13.7', 'rabbitmq:4.0.9'],
    ['mariadb:10.11', 'mariadb:12.0'],
  ])('converts the files of %s as %s', (old, next) => {
    expect(between(old, next)).toEqual(['database-major-version breaking db']);
  });

  it.each([
    ['postgres:15.8', 'postgres:15.10'],
    ['postgres:15', 'postgres:latest'],
    ['postgres-exporter:1.0', 'postgres-exporter:2.0'],
    ['timescale/timescaledb:1.7.0-pg12', 'timescale/timescaledb:2.0.0-pg12'],
  ])('does not from %s to %s', (old, next) => {
    expect(between(old, next)).toEqual([]);
  });

  it('is no matter without lasting storage', () => {
    const [old, next] = ['postgres:15', 'postgres:17'].map((image) => deployment('db', { container: { image } }));
    expect(summary({ old, new: next })).toEqual([]);
  });
});

describe('flags under a pinned image', () => {
  const side = (args, tag, merged = { image: { tag: '1.0.0' } }) => ({
    resources: deployment('shop', { container: { args } }),
    values: { merged, layers: [] },
    chart: { subcharts: [], files: new Map([['values.yaml', Buffer.from(`image: {tag: "${tag}"}`)]]) },
  });
  const old = side(['--config-path=/etc'], '1.0.0');

  it('are a warning when renamed, and a note when added', () => {
    expect(findingsOf(lifecycleRules, { old, new: side(['--config-dir=/etc'], '2.0.0') })).toMatchObject([
      {
        rule: 'flag-ahead-of-image',
        effect: 'breaking',
        message: expect.stringMatching(/--config-dir.*--config-path.*image\.tag/),
      },
    ]);
    expect(summary({ old, new: side(['--config-path=/etc', '--fast'], '2.0.0') })).toEqual([
      'flag-ahead-of-image note shop',
    ]);
  });

  it('count under --reuse-values, which keeps the old default', () => {
    const parts = { old, new: side(['--config-dir=/etc'], '2.0.0', {}), evidence: { reusesOldDefaults: true } };
    expect(summary(parts)).toEqual(['flag-ahead-of-image breaking shop']);
  });

  it.each([
    ['the chart ships that version too', side(['--config-dir=/etc'], '1.0.0')],
    ['nothing is pinned', side(['--config-dir=/etc'], '2.0.0', {})],
    ['the flag is from your values', side(['--mine'], '2.0.0', { image: { tag: '1.0.0' }, args: ['--mine'] })],
    ['only a value changes', side(['--config-path', '/srv'], '2.0.0')],
  ])('are nothing when %s', (_, next) => {
    expect(summary({ old, new: next })).toEqual([]);
  });
});
