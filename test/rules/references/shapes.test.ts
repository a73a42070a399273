import { expect, it } from 'vitest';
import { lifecycleRules } from '../../../src/rules/lifecycle';
import { rbacRules } from '../../../src/rules/rbac';
import { referenceRules } from '../../../src/rules/references';
import { scalarsOf, withValueAt } from '../../../src/util/path';
import { findingsOf } from '../../support/upgrade';
import { allow, binding, crd, deployment, role, secret, service, statefulSet } from '../lifecycle/objects';

const rules = [...lifecycleRules, ...referenceRules, ...rbacRules];
const env = [{ name: 'A', valueFrom: { secretKeyRef: { name: 'db', key: 'a' } } }];
const manifests = [
  service('shop'),
  deployment('shop', { container: { env, args: ['--a'] }, pod: { serviceAccountName: 'shop' } }),
  statefulSet('db', { image: 'postgres:15' }),
  secret('db', { a: 'b' }),
  role('shop', allow('get', 'pods')),
  binding('shop', role('shop'), 'shop'),
  crd(),
];

/** The manifest with each of its fields in turn replaced by a value of the wrong shape. */
function misshapen(manifest) {
  const paths = scalarsOf(manifest).flatMap(([path]) => path.map((_, end) => path.slice(0, end + 1)));
  const distinct = [...new Map(paths.map((path) => [path.join(), path])).values()];
  return distinct.flatMap((path) => [null, 'constructor', [{}]].map((value) => withValueAt(manifest, path, value)));
}

it.each(manifests)('reads a $kind of any shape, and finds no change against itself', (manifest) => {
  const others = manifests.filter((other) => other !== manifest);
  for (const odd of misshapen(manifest).filter(
    ({ apiVersion, kind }) => apiVersion === manifest.apiVersion && kind === manifest.kind,
  )) {
    const release = [odd, ...others];
    expect(() => findingsOf(rules, { old: manifests, new: release })).not.toThrow();
    expect(() => findingsOf(rules, { old: release, objects: odd })).not.toThrow();
    expect(findingsOf(rules, { old: release, new: release })).toEqual([]);
  }
});
