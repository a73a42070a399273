import fc from 'fast-check';
import { RE2JS } from 're2js';
import { expect, test } from 'vitest';
import { acceptsAllOf } from '../../../src/kubernetes/crd/compare/patterns';

const label = (most) => `^[a-z0-9]([-a-z0-9]{0,${most}}[a-z0-9])?$`;

test.each([
  ['^(0|[0-9]+(ms|s|m|h))$', '^[0-9]+(ms|s|m)$'],
  ['^(?i)get|post$', '^GET|POST$'],
  ['(?i)^é$', '^É$'],
  ['^\\p{L}+$', '^[a-z]+$'],
  ['(?s)^.+$', '^.+$'],
  ['(?m)^a$', '^a$'],
  ['cat', '\\bcat\\b'],
  [label(61), label(30)],
])('%s accepts more than %s', (wide, narrow) => {
  expect([acceptsAllOf(wide, narrow), acceptsAllOf(narrow, wide)]).toEqual([true, false]);
});

test('a pattern that Go refuses, or one with too many states, is not taken to be looser', () => {
  expect(acceptsAllOf('(?=a)', 'a')).toBe(false);
  expect(acceptsAllOf('[ab]*a[ab]{30}$', '^[ab]*a[ab]{30}$')).toBe(false);
});

test('it agrees with matching every short text', () => {
  const { pattern } = fc.letrec((self) => ({
    pattern: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom('a', 'b', '-', '.', '[ab]', '[^a]', '^', '$', '\\b', '(?i:a)'),
      fc.tuple(self('pattern'), self('pattern')).map(([a, b]) => `${a}${b}`),
      fc.tuple(self('pattern'), self('pattern')).map(([a, b]) => `(${a}|${b})`),
      fc.tuple(self('pattern'), fc.constantFrom('*', '+', '?')).map(([a, repeat]) => `(${a})${repeat}`),
    ),
  }));
  const textsUpTo = (length) =>
    length === 0 ? [''] : ['', ...textsUpTo(length - 1).flatMap((text) => [...'abA-+c\n'].map((last) => text + last))];
  const texts = textsUpTo(4);
  const answers = new Set();
  fc.assert(
    fc.property(pattern, pattern, fc.constantFrom('', '^'), fc.constantFrom('', '$'), (a, b, start, end) => {
      const sources = [a, b].map((body) => `${start}${body}${end}`);
      const [wide, narrow] = sources.map((source) => RE2JS.compile(source));
      const expected = texts.every((text) => wide.test(text) || !narrow.test(text));
      answers.add(expected);
      expect(acceptsAllOf(...sources)).toBe(expected);
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(answers.size).toBe(2);
});
