import { expect, test } from 'vitest';
import { engineOf } from '../../../src/model/engine';
import { allRules } from '../../../src/rules';
import { annotated, brief, claim, core, workload } from '../../support/hooks';
import { deployment, reselected } from '../../support/objects';
import { findingsOf } from '../../support/upgrade';

const rules = allRules.filter(({ id }) => id === 'no-way-back');

const crd = (...versions) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'carts.example.com' },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { kind: 'Cart', plural: 'carts' },
    versions: versions.map((name, index) => ({
      name,
      served: true,
      storage: index === 0,
      schema: { openAPIV3Schema: { type: 'object' } },
    })),
  },
});
const database = (image) =>
  workload(
    { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] },
    { container: { image, volumeMounts: [{ name: 'data', mountPath: '/var/lib/mysql' }] } },
  );
const kept = annotated(core('ConfigMap', 'kept'), { 'helm.sh/resource-policy': 'keep' });

test.each([
  ['a claim grows', { old: claim('data'), new: claim('data', '2Gi') }, 'PersistentVolumeClaim/data'],
  [
    'a CRD stores a new version',
    { old: crd('v1'), new: crd('v2', 'v1') },
    'CustomResourceDefinition/carts.example.com',
  ],
  ['a database converts its files', { old: database('mysql:8.0'), new: database('mysql:8.4') }, 'Deployment/shop'],
  [
    'a ConfigMap becomes immutable',
    {
      old: core('ConfigMap', 'a', { data: { a: '1' } }),
      new: core('ConfigMap', 'a', { data: { a: '1' }, immutable: true }),
    },
    'ConfigMap/a',
  ],
  ['Helm 3 leaves an object behind', { old: kept, engine: 'helm3' }, 'ConfigMap/kept'],
  [
    'Flux will remediate',
    { old: claim('data'), new: claim('data', '2Gi'), engine: engineOf('flux', { rollsBack: true }) },
    'PersistentVolumeClaim/data',
  ],
])('there is a note when %s', (_, parts, expected) => {
  expect(brief(findingsOf(rules, parts))).toEqual([`note ${expected}`]);
});

test.each([
  ['an image changes', { old: deployment(), new: deployment({ container: { image: 'shop:2' } }) }],
  ['the upgrade itself is refused', { old: deployment(), new: reselected() }],
  ['a CRD only serves a new version', { old: crd('v1'), new: crd('v1', 'v2') }],
  ['the CRD is in crds/', { old: { crds: crd('v1') }, new: { crds: crd('v2', 'v1') } }],
  [
    'a Service stays headless anyway',
    {
      old: core('Service', 'a', { spec: { clusterIP: 'None', ports: [{ port: 80 }] } }),
      new: core('Service', 'a', { spec: { ports: [{ port: 80 }] } }),
    },
  ],
  ['Helm 4 leaves an object behind', { old: kept }],
])('there is none when %s', (_, parts) => {
  expect(findingsOf(rules, parts)).toEqual([]);
});
