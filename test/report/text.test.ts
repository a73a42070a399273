import { expect, test } from 'vitest';
import { listOf } from '../../src/model/words';
import { FORMATS } from '../../src/report';
import { describeDecision } from '../../src/report/summary';
import { formatText } from '../../src/report/text';
import { finding, reportWith } from './reports';

const on = (name, more) =>
  finding({ resource: { apiVersion: 'v1', kind: 'Secret', name }, location: undefined, fix: undefined, ...more });
const blockOf = (findings, options) => formatText(reportWith({ findings }), options).split('\n\n')[1].split('\n');

test('places with one message stand together, and a fix that they all share comes once, last', () => {
  const findings = [on('a', { message: 'Same.' }), on('b', { message: 'Other.' }), on('c', { message: 'Same.' })];
  expect(blockOf(findings.map((each) => ({ ...each, fix: 'Do this.' }))).slice(1)).toEqual([
    '  Secret a',
    '  Secret c',
    '    Same.',
    '  Secret b',
    '    Other.',
    '  Fix: Do this.',
  ]);
});

test('a place keeps a fix of its own', () => {
  const findings = ['a', 'b'].map((name) => on(name, { message: 'Same.', fix: `Delete ${name}.` }));
  expect(blockOf(findings).slice(1)).toEqual([
    '  Secret a',
    '    Same.',
    '    Fix: Delete a.',
    '  Secret b',
    '    Same.',
    '    Fix: Delete b.',
  ]);
});

test('a long note is cut short, unless --verbose is given', () => {
  const note = [on('a', { effect: 'note', severity: 'info', message: `${'word '.repeat(100)}end.` })];
  expect(blockOf(note)).toEqual([expect.stringMatching(/^note .{100,200} … \(--verbose has the rest\)/)]);
  expect(blockOf(note, { verbose: true }).at(-1)).toContain('end.');
});

test('the headline counts the targets of each effect', () => {
  const targets = ['a', 'b', 'c', 'd'].map((name) => ({ name, from: '1.0.0' }));
  const findings = [finding({ target: 'a' }), finding({ target: 'b' }), finding({ target: 'c', effect: 'data-loss' })];
  expect(describeDecision(reportWith({ targets, findings }))).toMatch(/^2 of 4 .*rejected.* 1 .*data/);
});

test('a long list loses its middle, and --verbose has all of it', () => {
  const keys = Array.from({ length: 20 }, (_, index) => `server.key${index}`);
  const report = reportWith({ findings: [finding({ message: `It ignores ${listOf(keys)}. Move them.` })] });
  const shown = (options) => keys.filter((key) => new RegExp(`${key}\\b`).test(FORMATS.text(report, options)));
  expect([shown({}).length, shown({ verbose: true }).length]).toEqual([6, 20]);
  expect(FORMATS.text(report)).toMatch(/14 more.*Move them/);
});

test.each(['text', 'markdown'])('in %s, a table of targets says once what was assumed, and for whom', (format) => {
  const targets = [
    { name: 'one', action: 'changed', assumed: ['Shared', 'Own'] },
    { name: 'two', action: 'changed', assumed: ['Shared'] },
  ];
  const assumedIn = (mode) => FORMATS[format](reportWith({ targets, audit: { mode } })).match(/Assumed.*/g);
  expect(assumedIn('--base')).toEqual(['Assumed: Shared', 'Assumed for one: Own']);
  expect(assumedIn('--list')).toBeNull();
});

test('a change that touches no target does not read like one that was checked', () => {
  const audit = { mode: '--base', base: { ref: 'main', commit: 'abcdef0' } };
  expect(describeDecision(reportWith({ targets: [], audit }))).toMatch(/No target/);
  expect(describeDecision(reportWith({ audit }))).not.toMatch(/No target/);
});
