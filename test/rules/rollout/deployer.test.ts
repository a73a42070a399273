import { expect, test } from 'vitest';
import { readHelmRelease } from '../../../src/declarations/flux/helm-release';
import { upgradeEngine } from '../../../src/declarations/flux/release-engine';
import { deployerLacksRights } from '../../../src/rules/rollout/deployer-rights';
import { brief, core, granted, hook, job, rule } from '../../support/hooks';
import { deployment } from '../../support/objects';
import { findingsOf, resourcesOf } from '../../support/upgrade';

const RBAC = 'rbac.authorization.k8s.io';
const [release] = resourcesOf({
  apiVersion: 'helm.toolkit.fluxcd.io/v2',
  kind: 'HelmRelease',
  metadata: { name: 'shop' },
  spec: { serviceAccountName: 'tenant' },
});
const WRITES = ['get', 'create', 'patch'];
const tenant = (...more) =>
  granted('tenant', [
    rule('apps', 'deployments', '*'),
    rule('', 'configmaps', ...WRITES),
    rule(RBAC, 'roles', ...WRITES),
    rule(RBAC, 'rolebindings', ...WRITES),
    ...more,
  ]);
const leases = granted('shop', [rule('coordination.k8s.io', 'leases', 'get')]);

function judged(added, { objects = tenant(), hooks = [], old = [] } = {}) {
  const parts = {
    engine: upgradeEngine(readHelmRelease(release), true),
    objects,
    old: [deployment(), ...old],
    new: { resources: [deployment(), ...added], hooks },
  };
  return brief(findingsOf([deployerLacksRights], parts));
}

test("Flux's account needs rights on each new kind, hook and removal", () => {
  expect(judged([core('ConfigMap', 'a')])).toEqual([]);
  expect(judged([core('Service', 'a'), core('Service', 'b')])).toEqual(['rejected Service/a']);
  expect(judged([], { hooks: [hook(job())] })).toEqual(['rejected Job/migrate']);
  expect(judged([], { old: [core('ConfigMap', 'a')] })).toEqual(['rejected ConfigMap/a']);
});

test('it grants only what it holds, or may escalate and bind', () => {
  expect(judged(leases)).toEqual(['rejected Role/shop']);
  expect(judged(leases, { objects: tenant(rule('coordination.k8s.io', '*', 'get')) })).toEqual([]);
  expect(judged(leases, { objects: tenant(rule(RBAC, 'roles', 'escalate')) })).toEqual(['rejected RoleBinding/shop']);
  expect(judged(leases, { objects: tenant(rule(RBAC, 'roles', 'escalate', 'bind')) })).toEqual([]);
});

test('rights that are not in sight are no error', () => {
  expect(judged([core('Service', 'a')], { objects: [] })).toEqual([]);
  expect(judged([core('Service', 'a')], { old: [core('Secret', 'b')] })).toEqual([]);
});
