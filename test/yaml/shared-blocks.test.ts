import fc from 'fast-check';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { parseYaml } from '../../src/yaml/parse';
import { parseSharingBlocks } from '../../src/yaml/shared-blocks';

const key = fc.oneof(
  fc.constantFrom('spec', 'items', 'on', 'a.b/c', '__proto__', '- x', '1'),
  fc.string({ maxLength: 5 }),
);
const line = fc.constantFrom(
  'name: value',
  '- item',
  '# no comment',
  '',
  '  indented',
  'x'.repeat(900),
  '"quote',
  'key:',
);
const text = fc.array(line, { maxLength: 12 }).map((lines) => lines.join('\n'));
const { tree } = fc.letrec((tie) => ({
  tree: fc.dictionary(key, tie('value'), { minKeys: 2, maxKeys: 5, noNullPrototype: true }),
  value: fc.oneof(
    { maxDepth: 4 },
    text,
    fc.constant(null),
    fc.integer(),
    tie('tree'),
    tie('tree'),
    fc.array(tie('value'), { maxLength: 3 }),
  ),
}));
const style = fc.record({
  noArrayIndent: fc.boolean(),
  indent: fc.constantFrom(2, 4),
  lineWidth: fc.constantFrom(-1, 30),
  flowLevel: fc.constantFrom(-1, -1, 3),
});
const document = fc.tuple(tree, style).map(([value, options]) => dump(value, { ...options, noRefs: true }));

const outcome = (parse, yaml) => {
  try {
    return JSON.stringify(parse(yaml, 'file'));
  } catch (error) {
    return error.message;
  }
};

test('a document reads the same whole and in blocks', () => {
  const large = document.filter((yaml) => yaml.length > 12_000);
  fc.assert(
    fc.property(large, (yaml) => {
      expect(outcome(parseSharingBlocks, yaml)).toBe(outcome(parseYaml, yaml));
    }),
    { seed: 1, numRuns: 150 },
  );
});

test('so does one with a stray line anywhere, errors included', () => {
  const stray = fc.constantFrom(
    '# comment',
    '',
    'key: "open',
    'key: [',
    '- item',
    'text',
    'key: &a 1',
    'key: *a',
    'key: |+',
    '? key',
    '--- {next: document}',
    '<<: {merged: 1}',
    '\ttab: 1',
    'a b c d e: f',
  );
  const edit = fc.tuple(
    document.filter((yaml) => yaml.length > 12_000),
    fc.nat(),
    fc.nat(8),
    stray,
  );
  const property = fc.property(edit, ([yaml, place, indent, added]) => {
    const lines = yaml.split('\n');
    const edited = lines.toSpliced(place % lines.length, 0, ' '.repeat(indent) + added).join('\n');
    expect(outcome(parseSharingBlocks, edited)).toBe(outcome(parseYaml, edited));
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});

const manyAliases = (key) =>
  `${key}: [${[...'abcde'].map((name, index) => `&${name} [${Array(9).fill(index ? `*${'abcde'[index - 1]}` : 'x')}]`)}, [${Array(9).fill('*e')}]]\n`;

test.each([
  ['a byte order mark in the middle', 'b: 1\n\ufeffsize: large\n'],
  ['a line that starts with a tab', 'b:\n\t# c\n  ? q\n'],
  ['a flow map among the keys', 'b:\n{a: 1}\n'],
  ['a flow list among the items', '- x\n[a]\n'],
  ['a second document', 'b: 1\n--- {a: 1}\n'],
  ['aliases that pass the limit only together', manyAliases('one') + manyAliases('two')],
])('so does one with %s', (_, yaml) => {
  expect(outcome(parseSharingBlocks, yaml)).toBe(outcome(parseYaml, yaml));
});

test('a block that two documents have in common is parsed once', () => {
  const common = { description: 'x'.repeat(4000) };
  const [a, b] = [1, 2].map((version) =>
    parseSharingBlocks(dump({ version, first: common, second: { ...common } }), 'file'),
  );
  expect(a.first).toBe(b.first);
});
