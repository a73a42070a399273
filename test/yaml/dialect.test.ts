import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CheckError } from '../../src/util/errors';
import { parseDocuments } from '../../src/yaml/documents';
import { formatYaml } from '../../src/yaml/format';
import { parseManifests } from '../../src/yaml/manifests';
import { parseYaml } from '../../src/yaml/parse';
import { SCALARS } from './scalars';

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
