import { expect, test } from 'vitest';
import { builtInApis } from '../../src/kubernetes/discovery';
import { applyRules } from '../../src/rules/apply';
import { findingsOf } from '../support/upgrade';

const object = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name: 'shop' }, spec });
const job = (container = {}, pod = {}, spec = {}) =>
  object('batch/v1', 'Job', {
    ...spec,
    template: { spec: { restartPolicy: 'Never', containers: [{ name: 'app', image: 'shop', ...container }], ...pod } },
  });
const rulesOn = (versions, next, old = []) =>
  versions.map((minor) =>
    findingsOf(applyRules, { old, new: next, kubeVersion: `1.${minor}.0` })
      .map(({ rule }) => rule)
      .join(),
  );

test('a misspelt field fails on every version, also past the newest that is known', () => {
  expect(rulesOn([34, 36, 50], job({ resourcez: {} }))).toEqual(['unknown-field', 'unknown-field', 'unknown-field']);
});

test('a field is known in just the releases that have it', () => {
  const driver = object('storage.k8s.io/v1', 'CSIDriver', {
    serviceAccountTokenInSecrets: true,
    tokenRequests: [{ audience: 'a' }],
  });
  expect(rulesOn([34, 35, 36, 50], driver)).toEqual(['unknown-field', '', '', '']);
  expect(rulesOn([34, 35, 36], job({}, { workloadRef: { name: 'a', podGroup: 'b' } }))).toEqual([
    'unknown-field',
    '',
    'unknown-field',
  ]);
  expect(rulesOn([36, 37], job({}, { volumes: [{ name: 'tmp', emptyDir: { mode: 0o700 } }] }))).toEqual([
    'unknown-field',
    '',
  ]);
});

test('a kind is served from the release that makes it stable', () => {
  const serves = (version, wanted) => builtInApis(version).some(({ kind }) => kind === wanted);
  expect(['1.35.0', '1.36.0', '1.50.0'].map((version) => serves(version, 'MutatingAdmissionPolicy'))).toEqual([
    false,
    true,
    true,
  ]);
  expect(['1.36.0', '1.37.0'].map((version) => serves(version, 'ClusterTrustBundle'))).toEqual([false, true]);
});

test('from 1.36 the resources of a Job may change while it is suspended', () => {
  const sized = (cpu, suspend) => job({ resources: { limits: { cpu } } }, {}, { suspend });
  expect(rulesOn([35, 36], sized(2, true), sized(1, true))).toEqual(['immutable-field-changed', '']);
  expect(rulesOn([36], sized(2, false), sized(1, false))).toEqual(['immutable-field-changed']);
});
