import { expect, test } from 'vitest';
import { mergeReports } from '../../src/audit/merge';
import { buildReport } from '../../src/verdict/verdict';

const gap = (limit) => ({ what: 'it', why: 'so', target: 'shop', limit });
const reportOn = (notChecked, findings = [], judgement = {}) =>
  buildReport('diff', { targets: [{ name: 'shop' }], findings, notChecked }, { today: '2026-08-01', ...judgement });

test('a gap blocks unless it names a standing limit', () => {
  expect(reportOn([gap()], [], { failOn: 'never' })).toMatchObject({
    verdict: 'incomplete',
    notChecked: [{ blocking: true }],
  });
  const { verdict, notChecked } = reportOn([gap('forbidden')]);
  expect([verdict, notChecked]).toEqual(['pass', [gap('forbidden')]]);
});

test('what a rejection left unchecked blocks once the rejection is waived', () => {
  const findings = [{ rule: 'render-failed', effect: 'rejected', severity: 'error', target: 'shop', message: 'No.' }];
  const verdictUnder = (judgement) => reportOn([gap('rejected')], findings, judgement).verdict;
  expect(verdictUnder({})).toBe('fail');
  expect(verdictUnder({ failOn: 'never' })).toBe('pass');
  expect(verdictUnder({ waivers: [{ rule: 'render-failed', reason: 'known' }] })).toBe('incomplete');
});

test.each([
  [undefined, 'pass'],
  [true, 'incomplete'],
])('a report from before limits had names merges by its own word: blocking %s', (blocking, verdict) => {
  const report = { ...reportOn([]), verdict, notChecked: [{ what: 'it', why: 'so', blocking }] };
  expect(mergeReports([{ file: 'old.json', report }], 'error').verdict).toBe(verdict);
});
