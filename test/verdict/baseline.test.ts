import { expect, test } from 'vitest';
import { judgeUpgrade } from '../../src/check/judge';
import { baselineOf, parseBaseline } from '../../src/verdict/baseline';
import { buildReport } from '../../src/verdict/verdict';
import { deployment } from '../gitops/support';
import { upgradeOf } from '../support/upgrade';

const today = '2026-08-01';
const resultsOf = (old, next) =>
  judgeUpgrade({
    target: 'release',
    upgrade: upgradeOf({ old, new: next }),
    assumed: [],
    notChecked: [],
    lookedUp: [],
  });
const saved = (results) => JSON.stringify(baselineOf(buildReport('diff', results, { today }).findings));
const verdictWith = (text, results) =>
  buildReport('diff', results, { today, failOn: 'warning', baseline: parseBaseline(text, 'baseline.json') }).verdict;

const role = (verbs, resources) => ({
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'Role',
  metadata: { name: 'shop' },
  rules: [{ apiGroups: [''], resources, verbs }],
});
const gaining = (verbs, resources) =>
  resultsOf(role(['get'], ['pods']), {
    ...role([], []),
    rules: [...role(['get'], ['pods']).rules, ...role(verbs, resources).rules],
  });
const selecting = (before, after) => resultsOf(deployment('shop', before), deployment('shop', after));

test('it accepts the permissions that it saw, or fewer, and no more', () => {
  const baseline = saved(gaining(['get', 'list'], ['secrets']));
  expect(verdictWith(baseline, gaining(['list', 'get'], ['secrets']))).toBe('pass');
  expect(verdictWith(baseline, gaining(['get'], ['secrets']))).toBe('pass');
  expect(verdictWith(baseline, gaining(['*'], ['*']))).toBe('fail');
});

test('it accepts the change of selector that it saw, and no other', () => {
  const baseline = saved(selecting({ tier: 'web' }, { tier: 'api' }));
  expect(verdictWith(baseline, selecting({ tier: 'web' }, { tier: 'api' }))).toBe('pass');
  expect(verdictWith(baseline, selecting({ tier: 'api' }, { tier: 'edge' }))).toBe('fail');
  expect(verdictWith(baseline, selecting({ tier: 'web' }, { tier: 'api', app: 'shop' }))).toBe('fail');
});

test('it holds for a finding that involves a secret, without recording that', () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, stringData: { password: 'hunter-2' } };
  const results = resultsOf(
    [deployment('shop', { tier: 'web' }), secret],
    [deployment('shop', { tier: 'hunter-2' }), secret],
  );
  expect(saved(results)).not.toContain('hunter');
  expect(verdictWith(saved(results), results)).toBe('pass');
});

test('a version 1 file holds for its fingerprints', () => {
  const entry = {
    fingerprint: 'a8531776486c3b3c',
    effect: 'rejected',
    rule: 'immutable-field-changed',
    target: 'release',
    resource: 'Deployment/team/shop',
    path: 'spec.selector',
  };
  const baseline = JSON.stringify({ version: 1, findings: [entry] });
  expect(verdictWith(baseline, selecting({ tier: 'web' }, { tier: 'api' }))).toBe('pass');
  expect(verdictWith(baseline, gaining(['get'], ['secrets']))).toBe('fail');
});
