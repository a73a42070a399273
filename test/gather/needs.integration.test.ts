import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { withNeeds } from '../../src/gather/needs';
import { podRules } from '../../src/rules/rollout/pods';
import { runRules } from '../../src/rules/run';
import { Cluster } from '../../src/sources/cluster/client';
import { helmConnection } from '../../src/sources/cluster/kubeconfig';
import { hook, node, withHook } from '../rules/rollout/pods/objects';
import { startCluster } from '../support/cluster';
import { ROOT } from '../support/programs';
import { upgradeOf } from '../support/upgrade';

let server;
beforeAll(async () => {
  server = await startCluster();
  await server.kubectl(['create', 'namespace', 'team']);
  await server.kubectl(['label', 'namespace', 'team', 'pod-security.kubernetes.io/enforce=baseline']);
  await server.request('POST', '/api/v1/nodes', node('only', { taints: [{ key: 'dedicated', effect: 'NoSchedule' }] }));
  await server.kubectl(['apply', '-f', join(ROOT, 'deploy/reader/role.yaml')]);
  for (const name of ['reader', 'stranger']) await server.kubectl(['-n', 'team', 'create', 'serviceaccount', name]);
  const grant = ['--clusterrole=hermes-check-reader', '--serviceaccount=team:reader'];
  await server.kubectl(['create', 'clusterrolebinding', 'reader', ...grant]);
});
afterAll(() => server?.stop());

async function checkAs(account) {
  const KUBECONFIG = await server.kubeconfigOfAccount('team', account);
  const sides = upgradeOf(withHook(hook({ pod: { hostPID: true, priorityClassName: 'unheard-of' } })));
  const live = { objects: new Map(), unreadable: new Set(), answered: new Set() };
  const cluster = new Cluster(helmConnection({ KUBECONFIG }));
  const { upgrade, notChecked } = await withNeeds({ ...sides, cluster: { ...sides.cluster, live } }, cluster);
  const rules = runRules(podRules, upgrade, 'shop').findings.map(({ rule }) => rule);
  return { rules: [...new Set(rules)].sort(), notChecked };
}

test('the shipped role can read all that the rules need', async () => {
  expect(await checkAs('reader')).toEqual({
    rules: ['pod-prerequisite-missing', 'pod-security-violated', 'pod-unschedulable'],
    notChecked: [],
  });
});

test('what the rights forbid is one standing limit, and proves no absence', async () => {
  expect(await checkAs('stranger')).toMatchObject({
    rules: [],
    notChecked: [{ what: expect.stringMatching(/Namespace.*Node.*PriorityClass/), limit: 'forbidden' }],
  });
});
