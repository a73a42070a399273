import { expect, test } from 'vitest';
import { waiversOn } from '../../src/verdict/waiver-annotations';
import { formatYaml } from '../../src/yaml/format';
import { parseManifests } from '../../src/yaml/manifests';
import { parseRendered } from '../../src/yaml/rendered';
import { deployment } from '../support/objects';

const OWN = '{rule: immutable-field-changed, reason: planned}';
const textOf = (waiver) => formatYaml(deployment({ metadata: { annotations: { 'hermes-check/waive': waiver } } }));
const written = (waiver) => parseManifests(textOf(waiver), 'shop.yaml');
const rendered = (waiver) => parseRendered(`# Source: shop/templates/main.yaml\n${textOf(waiver)}`);
const counted = (objects, values = {}) =>
  waiversOn(objects, 'shop', [{ values }])
    .filter(({ ignored }) => !ignored)
    .map(({ resource }) => resource);

test("an annotation in the user's file covers its own object, whatever it names", () => {
  expect(counted(written(OWN))).toEqual(['Deployment/shop']);
  expect(counted(written('{rule: data-deleted, resource: "*/*", reason: all}'))).toEqual(['Deployment/shop']);
  expect(counted(written('{rule: data-deleted, fingerprint: 3f9c1e0a7b52d864, reason: x}'))).toEqual([
    'Deployment/shop',
  ]);
  expect(counted(written('{rule: data-deleted, resource: "PersistentVolumeClaim/*", reason: x}'))).toEqual([]);
});

test("a chart's annotation counts only when it comes from the user's values", () => {
  expect(counted(rendered(OWN))).toEqual([]);
  expect(counted(rendered(OWN), { annotations: { 'hermes-check/waive': `${OWN}\n` } })).toEqual(['Deployment/shop']);
});

test('the saved output of helm template is still the chart speaking', () => {
  expect(counted(parseManifests(`# Source: shop/templates/main.yaml\n${textOf(OWN)}`, 'stdin'))).toEqual([]);
});

test("a malformed annotation stops the check only when it is the user's", () => {
  expect(counted(rendered('[not, a, waiver'))).toEqual([]);
  expect(() => counted(written('[not, a, waiver'))).toThrow(/shop\.yaml/);
});
