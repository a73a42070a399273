import { describe, expect, test } from 'vitest';
import { valuesEntryOf } from '../../../src/deprecations/charts';
import { registryRules } from '../../../src/rules/registry';
import { runRules } from '../../../src/rules/run';
import { INSTANCE, deployment, catalogWith, object, textOf } from '../../support/registry';
import { findingsOf, upgradeOf } from '../../support/upgrade';

function chartOf(name, version, registry = undefined, subcharts = []) {
  const files = new Map(registry ? [['hermes-check-registry.yaml', Buffer.from(textOf(registry))]] : []);
  return { name, version, metadata: {}, files, subcharts };
}

const shop = (resources) => ({ resources, chart: chartOf('shop', '1.0.0') });
const outcomes = (parts) => findingsOf(registryRules, parts).map(({ rule, effect }) => `${rule} ${effect}`);
const valuesOf = (values) => ({ merged: values, layers: [{ values, origin: { file: 'values.yaml' } }] });

describe("a chart's own output", () => {
  const oldLabel = deployment({ nodeSelector: { 'beta.kubernetes.io/os': 'linux' } });

  test('is a note when the upgrade brings a deprecated name in, and nothing when it was there', () => {
    expect(outcomes({ old: shop(deployment({})), new: shop(oldLabel) })).toEqual(['deprecated-field note']);
    expect(outcomes({ old: shop(oldLabel), new: shop(oldLabel) })).toEqual([]);
  });

  test('warns when a removal lies ahead', () => {
    expect(outcomes({ old: shop(INSTANCE), new: shop(INSTANCE) })).toEqual(['deprecated-field deprecated']);
  });

  test('fails when it gains a volume that cannot work', () => {
    const gluster = deployment({ volumes: [{ glusterfs: {} }] });
    expect(outcomes({ old: shop(deployment({})), new: shop(gluster) })).toEqual(['removed-field regression']);
    expect(outcomes({ old: shop(gluster), new: shop(gluster) })).toEqual(['removed-field deprecated']);
  });

  test('leaves an API that the cluster does not serve to the rule that asks the cluster', () => {
    expect(outcomes({ new: shop(object('batch/v1beta1', 'CronJob')) })).toEqual([]);
  });
});

describe("the user's objects", () => {
  const operator = (version) => ({ resources: [], chart: chartOf('hermes-operator', version) });

  test('are judged by the version of the chart being checked', () => {
    expect(findingsOf(registryRules, { new: operator('0.1.19'), objects: INSTANCE })).toMatchObject([
      {
        rule: 'deprecated-field',
        path: 'spec.runtime',
        location: { file: 'objects.yaml' },
        removal: { version: '0.3.0', date: '2027-01-01' },
      },
    ]);
    expect(outcomes({ new: operator('0.1.18'), objects: INSTANCE })).toEqual([]);
  });

  test('stop working when the chart drops their API, though the upgrade itself succeeds', () => {
    const secret = object('external-secrets.io/v1beta1', 'ExternalSecret');
    expect(outcomes({ new: { resources: [], chart: chartOf('external-secrets', '0.17.0') }, objects: secret })).toEqual(
      ['removed-api regression'],
    );
  });

  test("are no error of an unrelated chart's upgrade", () => {
    const catalog = catalogWith({ targets: { kubernetes: '1.34.3' } });
    expect(outcomes({ new: shop([]), objects: object('batch/v1beta1', 'CronJob'), catalog })).toEqual([
      'removed-api deprecated',
    ]);
  });
});

describe('a registry file in the chart', () => {
  const entry = {
    surface: 'values-key',
    name: 'db.pass',
    replacement: 'db.password',
    deprecatedIn: '2.0.0',
    removedIn: '3.0.0',
  };
  const registry = { registryVersion: 1, project: 'shop', deprecations: [entry] };
  const at = (chart, values = { db: { pass: 'a' } }) => ({ new: { resources: [], chart, values: valuesOf(values) } });

  test.each([
    ['1.9.0', []],
    ['2.0.0', ['deprecated-values-key deprecated']],
    ['3.0.0', ['removed-values-key regression']],
  ])('judges the values at chart version %s', (version, expected) => {
    expect(outcomes(at(chartOf('shop', version, registry)))).toEqual(expected);
  });

  test('names the successor of a key below the listed one', () => {
    const chart = chartOf('shop', '2.0.0', registry);
    expect(valuesEntryOf(catalogWith(), chart, ['db', 'pass', 'file']).replacement).toBe('db.password');
    expect(valuesEntryOf(catalogWith(), chart, ['db', 'host'])).toBeUndefined();
  });

  test.each([
    [{ ...registry, project: 'kubernetes' }, 'it is about Kubernetes'],
    [{ ...registry, projekt: 'a' }, 'shop/hermes-check-registry.yaml:'],
  ])('is reported when it cannot be used', (file, why) => {
    const results = runRules(registryRules, upgradeOf(at(chartOf('shop', '3.0.0', file))), 'shop');
    expect(results).toMatchObject({ findings: [], notChecked: [{ why: expect.stringContaining(why) }] });
  });
});
