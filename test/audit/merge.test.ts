import { expect, test } from 'vitest';
import { mergeReports } from '../../src/audit/merge';
import { buildReport } from '../../src/verdict/verdict';

test('a merged report calls a waiver unused only if no shard used it', () => {
  const waiver = (path, line) => ({
    rule: 'values-key-lost',
    path,
    reason: 'planned',
    location: { file: 'config.yaml', line },
  });
  const judgement = { today: '2026-07-28', waivers: [waiver('one', 3), waiver('stale', 6)] };
  const lost = (target) => ({
    rule: 'values-key-lost',
    effect: 'regression',
    severity: 'error',
    target,
    path: target,
    message: 'Lost.',
  });
  const reportOn = (names, shard = undefined) =>
    buildReport(
      'audit',
      { targets: names.map((name) => ({ name })), findings: names.map(lost), notChecked: [], shard },
      judgement,
    );

  const shards = ['one', 'two'].map((name, index) => ({
    file: name,
    report: reportOn([name], { index: index + 1, count: 2 }),
  }));
  const merged = mergeReports(shards);
  expect(merged.findings.filter(({ rule }) => rule === 'waiver-unused')).toMatchObject([{ location: { line: 6 } }]);
  expect(merged).toEqual(reportOn(['one', 'two']));
});
