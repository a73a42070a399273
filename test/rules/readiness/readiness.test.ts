import { expect, test } from 'vitest';
import { inventoryOfFiles } from '../../../src/deprecations/files';
import { withPins } from '../../../src/deprecations/catalog';
import { apisAfterUpgrade } from '../../../src/deprecations/served-apis';
import { builtInApis } from '../../../src/kubernetes/discovery';
import { apiFromName, namesOfApis } from '../../../src/kubernetes/served-apis';
import { toResource } from '../../../src/model/resource';
import { readinessRules } from '../../../src/rules/readiness';
import { scanInventory } from '../../../src/rules/registry';
import { runRules } from '../../../src/rules/run';
import { catalogWith, filesOf, object } from '../../support/registry';

const isMarked = ({ message }) => /already/.test(message);

test.each([
  ['v1.32.9', '1.34.3', '1.35.0', []],
  ['v1.31.9-gke.1', '1.34.3', '1.35.0', [false]],
  ['v1.25.0', '1.27.0', '1.28.0', []],
  ['v1.24.0', '1.26.0', '1.27.0', [false]],
  ['v1.36.0', '1.34.3', '1.35.0', [true]],
  ['v1.35.0', '1.34.3', '1.35.0', []],
])('a kubelet %s, from %s to %s', (kubeletVersion, from, to, marks) => {
  const nodes = [toResource(object('v1', 'Node', { status: { nodeInfo: { kubeletVersion } } }))];
  const readiness = { current: { version: from }, target: { version: to }, releases: [], nodes };
  const { findings, notChecked } = runRules(readinessRules, readiness, 'cluster');
  expect([findings.map(isMarked), notChecked]).toEqual([marks, []]);
});

test.each([
  ['1.24.0', false],
  ['1.25.0', true],
])('a removed API in a cluster of %s is marked as broken already: %s', (version, marked) => {
  const inventory = { ...inventoryOfFiles(filesOf({ 'a.yaml': object('batch/v1beta1', 'CronJob') })), servedApis: [] };
  const catalog = withPins(catalogWith({ targets: { kubernetes: '1.26' } }), [{ name: 'kubernetes', version }]);
  expect(scanInventory(inventory, catalog, 'cluster').findings.map(isMarked)).toEqual([marked]);
});

test('an upgraded cluster keeps its add-ons, loses what is removed and gains what is new', () => {
  const apis = [...builtInApis('1.24.0'), apiFromName('example.test/v1/Widget')];
  const names = namesOfApis(apisAfterUpgrade({ version: '1.24.0', apis }, '1.30.0', catalogWith()));
  expect(names).not.toContain('batch/v1beta1');
  expect(names).toEqual(
    expect.arrayContaining(['example.test/v1/Widget', 'admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy']),
  );
});

test.each([
  ['declared subcharts', { dependencies: [{ name: 'common' }] }, false, 'not-given'],
  ['a forbidden lookup', {}, true, 'forbidden'],
])('a release that renders on neither version is not checked, with %s', (_, metadata, isLookupForbidden, limit) => {
  const failed = { failure: 'no password', unserved: [] };
  const release = { name: 'shop', namespace: 'team', chart: { metadata } };
  const releases = [{ release, stored: [], atTarget: failed, atCurrent: failed, isLookupForbidden }];
  const readiness = { current: { version: '1.34.3' }, target: { version: '1.35.0' }, releases, nodes: [] };
  expect(runRules(readinessRules, readiness, 'cluster')).toMatchObject({ findings: [], notChecked: [{ limit }] });
});
