// The long run: POD_COUNT=2000 ROLLOUT_COUNT=500 POD_SEED=7 npx vitest run test/kubernetes/differential/pods
import { afterAll, beforeAll, expect, test } from 'vitest';
import { groupBy } from '../../../../src/util/collections';
import { startCluster } from '../../../support/cluster';
import { admissionTrials } from './admission';
import { rolloutTrials } from './rollouts';

const seed = Number(process.env.POD_SEED ?? 1);
const pods = Number(process.env.POD_COUNT ?? 120);
const rollouts = Number(process.env.ROLLOUT_COUNT ?? 12);
const AN_HOUR = 3_600_000;
const WRONG = ['miss', 'false refusal'];

let cluster;
beforeAll(async () => {
  cluster = await startCluster({ controllers: true, nodes: 0 });
});
afterAll(() => cluster?.stop());

/** Runs the trials, and prints how many ended in each way. */
async function run(trials, describe) {
  const all = [];
  for await (const trial of trials) {
    if (describe(trial).some((text) => WRONG.some((verdict) => text.endsWith(verdict))))
      console.error(JSON.stringify(trial));
    if (all.push(trial) % 50 === 0) console.info(`${all.length} done`);
  }
  const tally = [...groupBy(all.flatMap(describe), (text) => text)].map(([text, { length }]) => `${text}: ${length}`);
  console.info(`seed ${seed}\n${tally.sort().join('\n')}`);
  return all;
}

/** The cases must try both sides of the line. */
function expectBothSides(outcomes) {
  const share = outcomes.filter(Boolean).length / outcomes.length;
  expect(share).toBeGreaterThan(0.1);
  expect(share).toBeLessThan(0.9);
}

test(
  'the model agrees with the server on which generated pods it admits',
  async () => {
    const all = await run(admissionTrials(cluster, { seed, pods }), ({ verdict, refused, rules }) => [
      `${refused ? 'refused' : 'admitted'}, ${verdict}`,
      ...new Set(rules),
    ]);
    expect(all.filter(({ verdict }) => WRONG.includes(verdict)).map((trial) => JSON.stringify(trial))).toEqual([]);
    expectBothSides(all.map(({ refused }) => refused));
  },
  AN_HOUR,
);

test(
  'the model agrees with the controllers and the scheduler on which generated rollouts end',
  async () => {
    const all = await run(rolloutTrials(cluster, { seed, rollouts }), ({ stuck, verdicts }) =>
      Object.entries(verdicts).map(([view, verdict]) => `from ${view}: ${stuck ? 'stuck' : 'ended'}, ${verdict}`),
    );
    const wrong = all.filter(({ verdicts }) => Object.values(verdicts).some((verdict) => WRONG.includes(verdict)));
    expect(wrong.map((trial) => JSON.stringify(trial))).toEqual([]);
    expectBothSides(all.map(({ stuck }) => stuck));
  },
  AN_HOUR,
);
