import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readUserObjects } from '../../src/gather/user-objects';
import { unmatchedObjects } from '../../src/rules/crd/unmatched-objects';
import { object, yaml } from '../gitops/support';
import { cart, cartCrd, object as schema, string } from '../support/crds';
import { temporaryFolder } from '../support/files';
import { upgradeOf } from '../support/upgrade';

const map = (name) => yaml(object('v1', 'ConfigMap', name, { data: { from: 'base' } }));
const namesAt = async (...path) => (await readUserObjects([join(...path)])).map(({ name }) => name).sort();

test('links to files and folders are followed, once, and not out of a checkout', async () => {
  const root = temporaryFolder({ 'mine/a.yaml': map('a'), 'other/b.yaml': map('b'), 'c.yaml': map('c') });
  symlinkSync('../other', join(root, 'mine/folder'));
  symlinkSync('../c.yaml', join(root, 'mine/file.yaml'));
  symlinkSync('.', join(root, 'mine/loop'));
  expect(await namesAt(root, 'mine')).toEqual(['a', 'b', 'c']);
  mkdirSync(join(root, 'mine/.git'));
  await expect(namesAt(root, 'mine')).rejects.toThrow('file.yaml');
  symlinkSync('gone.yaml', join(root, 'other/broken.yaml'));
  await expect(namesAt(root, 'other')).rejects.toThrow('broken.yaml');
});

test('an overlay is built, and its base and patches count only through it', async () => {
  const root = temporaryFolder({
    'base/kustomization.yaml': { resources: ['a.yaml'] },
    'base/a.yaml': map('a'),
    'prod/kustomization.yaml': { resources: ['../base'], namePrefix: 'prod-', patches: [{ path: 'patch.yaml' }] },
    'prod/patch.yaml': map('a').replace('base', 'patch'),
    'loose.yaml': map('loose'),
  });
  expect(await readUserObjects([join(root, 'prod')])).toMatchObject([
    { name: 'prod-a', body: { data: { from: 'patch' } } },
  ]);
  expect(await namesAt(root, 'prod/kustomization.yaml')).toEqual(['prod-a']);
  expect(await namesAt(root)).toEqual(['loose', 'prod-a']);
});

test.each([
  ['no manifests', { 'notes.txt': '', 'values.yaml': 'kind: Deployment\n' }],
  ['a chart', { 'Chart.yaml': 'name: shop\n' }],
  ['b.yaml:1', { 'a.yaml': map('a'), 'b.yaml': map('b').replace('apiVersion', 'apiversion') }],
  ['Kind', { 'a.yaml': `${map('a')}---\n${map('b').replace('kind', 'Kind')}` }],
  ['apiVersion', { 'a.json': { apiVersion: 'v1', kind: 'List', items: [{ kind: 'Service', metadata: {} }] } }],
  ['"Ingress"', { 'a.yaml': yaml(object('networking.k8s.io/v1', 'ingress', 'a')) }],
  ['apps/v1', { 'a.yaml': yaml(object('v1', 'Deployment', 'a')) }],
])('a folder is refused with %s', async (cause, files) => {
  await expect(namesAt(temporaryFolder(files))).rejects.toThrow(cause);
});

test.each([
  [{ kind: 'cart' }, 1],
  [{ kind: 'Carts' }, 1],
  [{ apiVersion: 'shop.example.com/v2' }, 1],
  [{ apiVersion: 'shop.exmaple.com/v1' }, 1],
  [{ kind: 'Invoice' }, 0],
  [{ apiVersion: 'other.example.com/v1' }, 0],
  [{}, 0],
])('a Cart written with %j leaves %i blocking gaps once its CRD changes', (written, count) => {
  const [old, next] = ['size', 'count'].map((field) => cartCrd(schema({ [field]: string() })));
  const gapsWith = (crd) => [...unmatchedObjects(upgradeOf({ old, new: crd, objects: { ...cart({}), ...written } }))];
  expect(gapsWith(next).filter(({ limit }) => !limit)).toHaveLength(count);
  expect(gapsWith(old)).toEqual([]);
});
