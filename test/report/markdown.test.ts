import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { formatJobSummary, formatMarkdown } from '../../src/report/markdown';
import { plain } from '../../src/report/markdown-text';
import {
  AWKWARD_EVERYWHERE,
  CHANGES,
  FAILING,
  INCOMPLETE,
  PASSING,
  WITH_CHANGES,
  finding,
  fleetReport,
  reportWith,
} from './reports';

const tagsIn = (markdown) => new Set(marked.parse(markdown).match(/(?<=<)\w+/g));
const unfolded = (markdown) => markdown.replace(/<details>.*?<\/details>/gs, '');

test('the decision comes first, a few errors are unfolded, and the rest is folded', () => {
  const markdown = formatMarkdown(FAILING);
  expect(markdown).toMatch(/^### ❌ hermes-check: FAIL\n\nThis upgrade would be rejected \(1 error\)\./);
  expect(markdown).toContain('<details open>');
  expect(formatMarkdown(fleetReport(3, 2)).match(/<details( open)?>/g)).toEqual(['<details open>', '<details>']);
  expect(formatMarkdown(fleetReport(30, 1))).not.toContain('<details open>');
  expect(marked.parse(markdown)).toContain('<pre><code>kubectl -n team delete deployment.apps/shop --cascade=orphan');
});

test('a pass is short, and an open question is never folded away', () => {
  expect(formatMarkdown(PASSING).split('\n').filter(Boolean)).toHaveLength(3);
  expect(unfolded(formatMarkdown(INCOMPLETE))).toMatch(/INCOMPLETE.*its repository is unreachable/s);
});

test('--show-diff adds the change', () => {
  expect(formatMarkdown(FAILING)).not.toContain('```diff');
  expect(formatMarkdown(FAILING, { showDiff: true })).toMatch(/```diff\n.*\+ {3}tier: web/s);
});

test('a fleet is a table, failures first', () => {
  const rows = formatMarkdown(fleetReport(3, 1)).match(/^\|.*/gm);
  expect(rows[0]).toContain('| Target | Verdict | Chart | Version | Highest passing | Newest |');
  expect(rows[2]).toContain('| prod/app-1 | ❌ fail | app-1 | 1.4.0 | 1.9.2 | 3.1.0 |');
});

test("others' text makes no element, mention or quick action of its own", () => {
  const markdown = formatMarkdown(AWKWARD_EVERYWHERE, { showDiff: true });
  const own = 'h3 p strong ul li br code pre details summary table thead tbody tr th td'.split(' ');
  expect(tagsIn(markdown)).toEqual(new Set(own));
  const outsideCode = marked.parse(markdown).replace(/<code.*?<\/code>|<summary>.*?<\/summary>/gs, '');
  expect(outsideCode).not.toMatch(/@team|#12\b|^\s*\/merge/m);
  expect(outsideCode.match(/<\/details>/g)).toHaveLength(3);
});

test('any text stays one plain paragraph', () => {
  const pieces = [...'*_`~[]()<>!#&|\\-+=. \n', '1', 'a', '1. ', 'https://a.b', 'www.a.b', 'a@b.c', '<b>', '&lt;'];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces)), (parts) => {
      expect([...tagsIn(plain(parts.join('')))].filter((tag) => tag !== 'p')).toEqual([]);
    }),
    { numRuns: 2000, seed: 1 },
  );
});

test('5,000 findings fit in a comment, which keeps every rule and says what it left out', () => {
  const report = fleetReport(501, 10);
  const markdown = formatMarkdown(report);
  expect(markdown.length).toBeLessThan(65_000);
  expect(markdown).toMatch(/\[immutable-field-changed\] \(167\).*\[deprecated-field\] \(4833\).*more did not fit/s);
  expect(markdown.match(/<\/details>/g)).toHaveLength(3);

  const summary = formatJobSummary(report, {});
  expect(Buffer.byteLength(summary)).toBeGreaterThan(markdown.length);
  expect(Buffer.byteLength(summary)).toBeLessThan(1024 * 1024);
});

test('one huge finding fits too, and its command is left out rather than cut', () => {
  const huge = 'x'.repeat(100_000);
  const markdown = formatMarkdown(reportWith({ findings: [finding({ message: huge, fix: `Run:\nkubectl ${huge}` })] }));
  expect(markdown.length).toBeLessThan(5000);
  expect(markdown).not.toContain('kubectl');
});

test("the changes are cut before any finding is, and the chart's notes stay text", () => {
  const objects = Array.from({ length: 400 }, (_, index) => ({
    ...CHANGES[1],
    resource: { ...CHANGES[1].resource, name: `map-${index}` },
    after: 'x'.repeat(900),
  }));
  const { findings } = fleetReport(2, 60);
  const markdown = formatMarkdown(reportWith({ targets: [{ name: 'shop', changes: objects }], findings }), {
    showDiff: true,
  });
  expect(Buffer.byteLength(markdown)).toBeLessThan(60_000);
  expect(findings.filter(({ message }) => !markdown.includes(message))).toEqual([]);
  expect([markdown.includes('map-0'), markdown.includes('map-399')]).toEqual([true, false]);
  expect(marked.parse(formatMarkdown(WITH_CHANGES))).not.toMatch(/<img|<h1|<a /);
});

test('a long changelog is cut before the changes are', () => {
  const changes = Array.from({ length: 40 }, (_, index) => ({
    ...CHANGES[1],
    resource: { ...CHANGES[1].resource, name: `map-${index}` },
  }));
  const notes = changes.map((_, index) => ({
    file: 'CHANGELOG.md',
    heading: `1.${index}.0`,
    text: 'A line about a change.\n'.repeat(100),
  }));
  const markdown = formatMarkdown(reportWith({ targets: [{ name: 'shop', changes, notes }] }), { showDiff: true });
  expect(Buffer.byteLength(markdown)).toBeLessThan(60_000);
  expect([markdown.includes('map-39'), markdown.includes('1.0.0')]).toEqual([true, true]);
});
