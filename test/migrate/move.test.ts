import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planMigration } from '../../src/migrate/plan';
import { editDocument } from '../../src/yaml/edit';
import { filesOf, hermesEntries, catalogWith } from '../support/registry';

function move(text, from, to) {
  const steps = to.split('.');
  const edit = { path: from.split('.'), part: 'key', to: steps.at(-1), newParent: steps.slice(0, -1) };
  const edited = editDocument(text, [edit]);
  return edited.declined.get(edit) ?? edited.text;
}

test.each([
  ['into a new map, in place', '# why\na: 1 # one\nz: 2\n', 'a', 'b.c', '# why\nb:\n  c: 1 # one\nz: 2\n'],
  ['with its comment', 'b:\n    k: 0\n# why\na: 1\nz: 2\n', 'a', 'b.c', 'b:\n    # why\n    c: 1\n    k: 0\nz: 2\n'],
  ['without the comment on the file', '# file\na: 1\nb:\n  k: 0', 'a', 'b.c', '# file\nb:\n  c: 1\n  k: 0'],
  ['a block', "'a': |\n  x\n\n  y\nz: 2\n", 'a', 'b.c', "'b':\n  'c': |\n    x\n\n    y\nz: 2\n"],
  ['a list', 'a:\n- 1\n- 2\nz: 2\n', 'a', 'b.c', 'b:\n  c:\n  - 1\n  - 2\nz: 2\n'],
  ['up', 'z: 2\na:\n  k: 0\n  b:\n    m: 1\n', 'a.b', 'c', 'z: 2\nc:\n  m: 1\na:\n  k: 0\n'],
  [
    'out of maps that are left empty',
    'a:\n  b: # kept\n    c: 1\nz: 2\n',
    'a.b.c',
    'd.e',
    'd:\n  e: 1\n  # kept\nz: 2\n',
  ],
  ['in JSON', '{"a": [1], "z": 2}', 'a', 'b.c', '{"b": {"c": [1]}, "z": 2}'],
])('moves a key: %s', (_, text, from, to, expected) => {
  expect(move(text, from, to)).toBe(expected);
  expect(move(text.replaceAll('\n', '\r\n'), from, to)).toBe(expected.replaceAll('\n', '\r\n'));
});

test.each([
  ['a: 1\nb:\n  c: 2\n', 'is set too'],
  ['a: 1\nb: {k: 0}\n', 'in the way'],
  ['a: 1\nb: off\n', 'in the way'],
  ['a: 1\nb: &b\n  k: 0\nother: *b\n', 'in the way'],
])('leaves %j alone', (text, why) => {
  expect(move(text, 'a', 'b.c')).toContain(why);
});

test("moves cert-manager's installCRDs in a HelmRelease", () => {
  const release = (values) =>
    `apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a}\nspec:\n  chart: {spec: {chart: cert-manager}}\n  values:\n${values}`;
  const { texts } = planMigration(filesOf({ 'a.yaml': release('    installCRDs: true\n') }), catalogWith());
  expect(texts.get('a.yaml')).toBe(release('    crds:\n      enabled: true\n'));
});

test('moves and renames together lose no comment and no other line', () => {
  const entry = (name, replacement) => ({ surface: 'values-key', name, replacement, rewrite: true });
  const registry = hermesEntries(entry('port', 'web.port'), entry('old.tls', 'web.tls'), entry('web.ip', 'web.host'));
  const catalog = catalogWith({ registry });
  const blocks = ['port: 1 # a', '# b\nold:\n  # c\n  tls: "x"', 'web:\n  ip: z # d', 'stay: [1,  2]', '', '# e'];
  const bareLines = (text) => text.split(/\r?\n/).map((line) => line.trim());
  const property = fc.property(fc.shuffledSubarray(blocks), fc.constantFrom('\n', '\r\n'), (chosen, lineEnd) => {
    const text = `${chosen.join('\n')}\n`.replaceAll('\n', lineEnd);
    const file = 'hermes-operator-values.yaml';
    const { texts, leftAlone } = planMigration([{ file, text }], catalog);
    const others = (lines) => lines.filter((line) => line !== 'old:' && line !== 'web:').sort();
    expect(leftAlone).toEqual([]);
    expect(others(bareLines(texts.get(file) ?? text))).toEqual(others(bareLines(text.replace('ip:', 'host:'))));
  });
  fc.assert(property, { seed: 20261002, numRuns: 100 });
});
