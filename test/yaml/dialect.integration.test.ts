import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { CheckError } from '../../src/util/errors';
import { parseDocuments } from '../../src/yaml/documents';
import { formatYaml } from '../../src/yaml/format';
import { parseManifests } from '../../src/yaml/manifests';
import { parseYaml } from '../../src/yaml/parse';
import { temporaryChart, temporaryFolder } from '../support/files';
import { HELM, hermesCheck } from '../support/programs';

const SCALARS =
  `yes Off y N tRUE ~ Null nULL 0755 0o755 089 0x1F -0x1f +0b11 0X1f 1_000 1_ _1 1e3 1E+3 1.5 1. .5 -.5 +1 1:30 . e1 = 2024-01-02
  1.2.3 1e 123e4567 0x 0b2 -0 007 1,000 <<`.split(/\s+/);

const FILE = `${SCALARS.map((scalar, index) => `scalar${index}: ${scalar}`).join('\n')}
on: a key that is a boolean
010: a key that is a number
twice: 1
twice: 2
tagged: [!custom text, !!str 12, !!int "12", !custom {a: 1}]
base: &base {a: 1, b: 1}
other: &other {b: 2, c: 2}
keyAfterMerge: {<<: *base, a: 9}
keyBeforeMerge: {a: 9, <<: *base}
mergedList: {<<: [*base, *other]}
mergedTwice: {<<: *base, <<: *other}
continued: "a
b"
closed: [
  a
]
---
# only a comment
---
base: {b: a second document}
`;

describe.each(['helm3', 'helm4'])('a values file reads as it does in %s', (engine) => {
  test.each([
    ['as it is', FILE],
    ['with a BOM and CRLF', `\ufeff${FILE.replaceAll('\n', '\r\n')}`],
  ])('%s', async (_, content) => {
    // The program asks for Helm's version once, so each Helm gets the modules afresh.
    vi.resetModules();
    process.env.HELM_BIN = HELM[engine];
    const { resolveValues } = await import('../../src/sources/helm/user-values');
    const file = { kind: 'file', path: `${temporaryFolder({ 'my values.txt': content })}/my values.txt` };
    // With a flag among the inputs, it is Helm that reads and merges them.
    const helms = await resolveValues([file, { kind: 'flag', flag: 'set', expression: 'flag=1' }]);
    expect(JSON.parse(JSON.stringify({ ...(await resolveValues([file])).merged, flag: 1 }))).toEqual(helms.merged);
  });
});

test('UTF-16 values, as PowerShell saves them, work on Helm 3 and are refused by name on Helm 4', async () => {
  const cwd = temporaryChart({ 'own.yaml': Buffer.from('\ufeffa: 1\r\n', 'utf16le') });
  const run = (engine) => hermesCheck(['diff', '.', '.', '-f', 'own.yaml'], { cwd, env: { HELM_BIN: HELM[engine] } });
  expect((await run('helm3')).code).toBe(0);
  expect(await run('helm4')).toMatchObject({ code: 2, stderr: expect.stringMatching(/parse own\.yaml: .*UTF-16/) });
});

test('lines lead through documents, lists, aliases and merges', () => {
  const text =
    '# note\n---\nkind: List\napiVersion: v1\nitems:\n- &first\n  apiVersion: v1\n  kind: A\n  spec: {size: 1}\n- <<: *first\n  kind: B\n';
  const [, { origin }] = parseManifests(text, 'file');
  expect([['kind'], ['spec', 'size'], ['absent']].map(origin.lineOf)).toEqual([11, 9, 10]);
});

test('what is printed to paste reads back the same', () => {
  const scalar = fc.oneof(fc.constantFrom(...SCALARS), fc.string(), fc.stringMatching(/^[-+.\d_xobe]{1,6}$/));
  const property = fc.property(
    fc.array(scalar),
    (value) => void expect(parseYaml(formatYaml(value), 'file')).toEqual(value),
  );
  fc.assert(property, { seed: 3, numRuns: 500 });
});

test('any text gives documents with lines, or one clear error', () => {
  const piece = fc.constantFrom(
    '\n',
    '\n  ',
    '\r\n',
    '---',
    '- ',
    'a: ',
    '<<: ',
    '&a ',
    '*a',
    '{',
    '}',
    '[',
    ']',
    '"',
    '|',
    '#',
    '? ',
    '!x ',
    '\t',
    '%',
    '...',
    '__proto__: ',
    'b',
    '\0',
  );
  const property = fc.property(fc.array(piece, { maxLength: 25 }), (pieces) => {
    try {
      for (const { origin } of parseDocuments(pieces.join(''), 'file'))
        expect(origin.lineOf(['a', 0, 'b'])).toBeGreaterThan(0);
    } catch (error) {
      expect(error).toBeInstanceOf(CheckError);
      expect(error.message).toMatch(/^file:\d+: (invalid YAML|aliases)/);
    }
  });
  fc.assert(property, { seed: 4, numRuns: 5000 });
});
