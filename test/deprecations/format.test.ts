import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { builtInProjects, validatedBuiltIns } from '../../src/deprecations/built-in';
import { parseRegistry } from '../../src/deprecations/load';
import { ROOT } from '../support/programs';
import { catalogWith, object, scan } from '../support/registry';

const HEAD = 'registryVersion: 1\nproject: shop\ndeprecations:\n';

describe('the built-in files', () => {
  test('are all loaded, and valid', () => {
    const names = readdirSync(join(ROOT, 'registry')).map((file) => file.replace('.yaml', ''));
    expect(validatedBuiltIns().map(({ project }) => project)).toEqual(names.sort());
  });

  test('cite a source for each entry', () => {
    const entries = builtInProjects().flatMap((project) => project.entries);
    expect(entries.filter(({ source }) => !source?.startsWith('https://'))).toEqual([]);
  });

  test('give no API two entries', () => {
    const keys = builtInProjects()
      .flatMap((project) => project.entries)
      .filter(({ surface }) => surface === 'api')
      .flatMap(({ name, kinds, channel }) => kinds.map((kind) => `${name} ${kind} ${channel}`));
    expect(keys.filter((key, index) => keys.indexOf(key) !== index)).toEqual([]);
  });
});

test("the manual's example is valid", () => {
  const [, example] = /```yaml\n(registryVersion[^`]*)```/.exec(readFileSync(join(ROOT, 'docs/registry.md'), 'utf8'));
  expect(parseRegistry(example, 'example').deprecations).not.toHaveLength(0);
});

test.each([
  ['  - surface: flag\n    name: a\n    removedin: "1"\n', /^r.yaml:6: .*did you mean "removedIn"/],
  ['  - surface: flag\n    name: a\n    removedIn: 1.20\n', /^r.yaml:6: .*put it in quotes/],
  ['  - surface: flags\n    name: a\n', /^r.yaml:4: .*must be one of api, field/],
  ['  - surface: flag\n    name: a\n    deprecatedIn: 2.0.0\n    removedIn: 1.0.0\n', /^r.yaml:7: .*comes before/],
  ['  - surface: field\n    name: spec..a\n', /^r.yaml:5: spec..a is not a path/],
  ['  - surface: field\n    name: spec.a\n    rewrite: true\n', /^r.yaml:6: rewrite needs a replacement/],
  ['  - { surface: field, name: a.b, replacement: a.b.c, rewrite: true }\n', /^r.yaml:4: .*cannot move a key/],
  ['  - { surface: rbac-verb, name: get }\n', /^r.yaml:4: .*needs the resources/],
])('a fault is named at its line: %j', (entries, message) => {
  expect(() => parseRegistry(HEAD + entries, 'r.yaml')).toThrow(message);
});

test('a newer format asks for a newer program', () => {
  expect(() => parseRegistry('registryVersion: 2\nnovelty: 1\n', 'r.yaml')).toThrow(/r.yaml:1: .*upgrade hermes-check/);
});

test('a target needs a version', () => {
  expect(() => catalogWith({ targets: { flux: 'latest' } })).toThrow('"latest" is not a version of flux');
});

describe("a user's file", () => {
  const files = { 'a.yaml': ['Role', 'RoleBinding'].map((kind) => object('rbac.authorization.k8s.io/v1beta1', kind)) };
  const effectsWith = (entry) => {
    const deprecations = [{ surface: 'api', name: 'rbac.authorization.k8s.io/v1beta1', kinds: ['Role'], ...entry }];
    const settings = { registry: { registryVersion: 1, project: 'k8s', deprecations }, targets: { k8s: '1.30' } };
    return Object.fromEntries(scan(files, settings).map(({ resource, effect }) => [resource.kind, effect]));
  };

  test('overrides an entry for the kinds that it names', () => {
    expect(effectsWith({ removedIn: '1.40' })).toEqual({ Role: 'deprecated', RoleBinding: 'rejected' });
  });

  test('withdraws an entry', () => {
    expect(effectsWith({ withdrawn: true })).toEqual({ RoleBinding: 'rejected' });
  });
});
