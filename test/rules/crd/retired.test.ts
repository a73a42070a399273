import { expect, test } from 'vitest';
import { crdObjectRetired } from '../../../src/rules/crd/retired';
import { registryRules } from '../../../src/rules/registry';
import { cart, cartCrd, object as schema } from '../../support/crds';
import { findingsOf } from '../../support/upgrade';
import { allow, clusterRole, deployment, hook, kept, object, summaryOf } from '../lifecycle/objects';

const [OLD, NEW] = ['shop.example.com', 'shop.example.org'];
const [oldCrd, newCrd] = [OLD, NEW].map((group) => cartCrd(schema({}), { group }));
const reading = (group, resources = 'carts') => clusterRole('shop', allow('list watch', resources, group));
const summary = (parts) => summaryOf([crdObjectRetired], { objects: cart({}), ...parts });
const fromFolder = (before = [], after = []) => ({
  old: { crds: [oldCrd, newCrd], resources: before },
  new: { crds: newCrd, resources: after },
});

test.each(
  Object.entries({
    'leaves crds/': fromFolder(),
    'leaves crds/ and the roles': fromFolder(reading(OLD), reading(NEW)),
    'leaves crds/, under a role for everything': fromFolder(reading('*', '*'), reading('*', '*')),
    'leaves the templates, and is kept': { old: kept(oldCrd), new: [] },
    'leaves the templates under Argo CD': { old: oldCrd, new: newCrd, engine: 'argocd' },
    'was a hook': { old: { hooks: hook(oldCrd, 'pre-install') }, new: [] },
  }),
)('an object is given up when its CRD %s', (_, parts) => {
  expect(summary(parts)).toEqual(['crd-object-retired regression weekly']);
});

test.each(
  Object.entries({
    'the user has no such object': { ...fromFolder(), objects: cart({}, { apiVersion: `${NEW}/v1` }) },
    'the user has made its successor': { ...fromFolder(), objects: [cart({}), cart({}, { apiVersion: `${NEW}/v1` })] },
    'a controller made the object': { ...fromFolder(), objects: cart({}, { ownerReferences: [{ controller: true }] }) },
    'the new roles still name the kind': fromFolder(reading(OLD), reading(OLD, '*')),
    "the CRD was another's, which the release never read": fromFolder(reading(NEW), reading(NEW)),
    'the new version writes such objects': fromFolder([], cart({}, { name: 'own' })),
    'the user now installs the CRD': { ...fromFolder(), objects: [cart({}), oldCrd] },
    'the CRD moves to the templates': { old: { crds: oldCrd }, new: oldCrd },
    'the CRD is deleted, which another rule tells': { old: oldCrd, new: [] },
  }),
)('nothing is said when %s', (_, parts) => {
  expect(summary(parts)).toEqual([]);
});

test('the fix names the group that takes over', () => {
  expect(findingsOf([crdObjectRetired], { ...fromFolder(), objects: cart({}) })[0].fix).toContain(NEW);
});

test('where stale roles hide it, the registry tells, and never both', () => {
  const group = 'traefik.containo.us';
  const crd = cartCrd(schema({}), { group, names: { kind: 'IngressRoute', plural: 'ingressroutes' } });
  crd.spec.versions[0].name = 'v1alpha1';
  const proxy = (tag) => deployment('proxy', { container: { image: `traefik:${tag}` } });
  const rulesWith = (roles) =>
    findingsOf([crdObjectRetired, ...registryRules], {
      old: { crds: crd, resources: [proxy('v2.11.0'), ...roles] },
      new: [proxy('v3.0.0'), ...roles],
      objects: object(`${group}/v1alpha1`, 'IngressRoute', 'front'),
    }).flatMap(({ rule, effect, resource }) => (resource.name === 'front' ? [`${rule} ${effect}`] : []));
  expect(rulesWith([])).toEqual(['crd-object-retired regression']);
  expect(rulesWith([reading(group, 'ingressroutes')])).toEqual(['removed-api regression']);
});
