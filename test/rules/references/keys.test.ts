import { expect, it } from 'vitest';
import { referenceRules } from '../../../src/rules/references';
import { granted, hook, job, rule } from '../../support/hooks';
import { deployment, secret, summaryOf } from '../lifecycle/objects';

const summary = (parts) => summaryOf(referenceRules, parts);
const db = secret('db', { password: 'a' });
const container = { env: [{ name: 'DSN', valueFrom: { secretKeyRef: { name: 'db', key: 'dsn' } } }] };

it("fails the upgrade for a key that a hook reads and the user's Secret lacks", () => {
  expect(summary({ new: { hooks: hook(job({ container })) }, objects: db })).toEqual(['key-missing rejected db']);
});

it("warns of a key of the release's own Secret that one of its pods may write", () => {
  const writer = [
    deployment('operator', { pod: { serviceAccountName: 'operator' } }),
    ...granted('operator', [rule('', 'secrets', 'update')]),
  ];
  expect(summary({ old: db, new: [db, deployment('shop', { container }), ...writer] })).toEqual([
    'key-missing breaking db',
  ]);
});

it('passes over a key in a volume that no container mounts', () => {
  const pod = { volumes: [{ name: 'db', secret: { secretName: 'db', items: [{ key: 'dsn', path: 'dsn' }] } }] };
  const mounting = { volumeMounts: [{ name: 'db', mountPath: '/db' }] };
  expect(summary({ new: deployment('shop', { pod }), objects: db })).toEqual([]);
  expect(summary({ new: deployment('shop', { pod, container: mounting }), objects: db })).toEqual([
    'key-missing regression db',
  ]);
});
