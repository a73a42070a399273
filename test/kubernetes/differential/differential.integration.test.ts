import { afterAll, beforeAll, expect, test } from 'vitest';
import { builtInApis } from '../../../src/kubernetes/discovery';
import { NEWEST_SERVER_MINOR } from '../../../src/kubernetes/version';
import { applyRules } from '../../../src/rules/apply';
import { deployment, edit } from '../../rules/apply/objects';
import { startCluster } from '../../support/cluster';
import { succeed } from '../../support/programs';
import { findingsOf } from '../../support/upgrade';
import { chartEditTrials } from './chart-edits';
import { directTrials } from './direct';
import { furnish } from './server';
import { helmTrials } from './through-helm';

let cluster;
beforeAll(async () => {
  cluster = await startCluster();
  await furnish(cluster);
});
afterAll(() => cluster?.stop());

async function expectAgreement(trials) {
  const all = [];
  for await (const trial of trials) all.push(trial);
  expect(all.filter(({ verdict }) => !['agrees', 'depends on the cluster'].includes(verdict))).toEqual([]);
  // The edits must try both sides of the line.
  const refusedShare = all.filter(({ refused }) => refused).length / all.length;
  expect(refusedShare).toBeGreaterThan(0.2);
  expect(refusedShare).toBeLessThan(0.8);
}

test('the model agrees with the server on generated edits, patched and applied', async () => {
  await expectAgreement(directTrials(cluster, { minor: NEWEST_SERVER_MINOR, seed: 1, edits: 500 }));
}, 600_000);

test.each([
  ['helm3', 'helm3'],
  ['helm4', 'helm4'],
])(
  'the model agrees with a real install by %s and upgrade by %s',
  async (installer, upgrader) => {
    await expectAgreement(helmTrials(cluster, { minor: NEWEST_SERVER_MINOR, seed: 1, edits: 50, installer, upgrader }));
  },
  600_000,
);

test.each(['helm3', 'helm4'])(
  'diff agrees with a real upgrade by %s on the written edits',
  async (engine) => {
    await expectAgreement(chartEditTrials(cluster, { minor: NEWEST_SERVER_MINOR, engine }));
  },
  600_000,
);

test('the command that live-field-clash gives lets the refused apply through', async () => {
  const recreate = edit(deployment, { 'spec.strategy': { type: 'Recreate' } });
  const applyIt = (object) =>
    cluster.kubectl(['-n', 'team', 'apply', '--server-side', '-f', '-'], JSON.stringify(object));
  await applyIt(deployment);
  await expect(applyIt(recreate)).rejects.toThrow('rollingUpdate');

  const [{ fix }] = findingsOf(applyRules, { old: deployment, new: recreate });
  await succeed('sh', ['-c', fix.split('\n').at(-1)], { env: cluster.env });
  await expect(applyIt(recreate)).resolves.toContain('applied');
});

test('the generated discovery is what the server serves', async () => {
  const served = await cluster.kubectl(['api-resources', '--no-headers']);
  const builtIn = served
    .trim()
    .split('\n')
    .filter((line) => !line.includes('example.com'));
  const modelled = new Set(builtInApis(`1.${NEWEST_SERVER_MINOR}`).map(({ kind }) => kind));
  expect(new Set(builtIn.map((line) => line.split(' ').at(-1)))).toEqual(modelled);
});
