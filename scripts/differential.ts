// Holds the model against a real API server: node scripts/run.mjs scripts/differential.ts --kube-version 1.29
// Prints a table, and each disagreement as a line of JSON on stderr. Exits 1 on a false rejection.
// SIGINT ends it early, with the table so far.
import { parseArgs } from 'node:util';
import { NEWEST_SERVER_MINOR, minorOf } from '../src/kubernetes/version';
import { groupBy } from '../src/util/collections';
import { chartEditTrials } from '../test/kubernetes/differential/chart-edits';
import { directTrials } from '../test/kubernetes/differential/direct';
import { furnish } from '../test/kubernetes/differential/server';
import { helmTrials } from '../test/kubernetes/differential/through-helm';
import { startCluster } from '../test/support/cluster';

const EDITS_A_RELEASE = 250;
const HELM_PAIRS = [
  ['helm3', 'helm3'],
  ['helm4', 'helm4'],
  ['helm3', 'helm4'],
];
const VERDICTS = ['false rejection', 'missed', 'depends on the cluster', 'other result'];

const { values: options } = parseArgs({
  options: {
    'kube-version': { type: 'string', default: `1.${NEWEST_SERVER_MINOR}` },
    edits: { type: 'string', default: '10000' },
    releases: { type: 'string', default: '6' },
    seed: { type: 'string', default: '1' },
  },
});

async function* allTrials(cluster, minor) {
  const seed = Number(options.seed);

  for (const engine of ['helm3', 'helm4']) yield* chartEditTrials(cluster, { minor, engine });
  yield* directTrials(cluster, { minor, seed, edits: Number(options.edits) });
  for (let release = 0; release < Number(options.releases); release++) {
    const [installer, upgrader] = HELM_PAIRS[release % HELM_PAIRS.length];
    yield* helmTrials(cluster, { minor, seed: seed + release, edits: EDITS_A_RELEASE, installer, upgrader });
  }
}

function rowOf(trials) {
  const count = (test) => trials.filter(test).length;
  const departures = VERDICTS.map((name) => [name, count(({ verdict }) => verdict === name)]);
  return {
    edits: new Set(trials.map(({ edit }) => edit)).size,
    kinds: new Set(trials.map(({ kind }) => kind)).size,
    trials: trials.length,
    refused: count(({ refused }) => refused),
    foreseen: count(({ refused, verdict }) => refused && verdict === 'agrees'),
    ...Object.fromEntries(departures),
  };
}

async function run() {
  const minor = minorOf(options['kube-version']);
  const cluster = await startCluster({ version: minor === NEWEST_SERVER_MINOR ? undefined : `1.${minor}` });
  const trials = [];
  let interrupted = false;
  process.once('SIGINT', () => (interrupted = true));
  try {
    await furnish(cluster);
    for await (const trial of allTrials(cluster, minor)) {
      const { edit, manifest, from, engine, refused, verdict } = trial;
      trials.push({ row: `${engine}, ${from}`, edit, kind: manifest.kind, refused, verdict });
      if (verdict !== 'agrees') console.error(JSON.stringify(trial));
      if (interrupted) break;
    }
  } finally {
    await cluster.stop();
  }
  const groups = [...groupBy(trials, ({ row }) => row), ['all', trials]];
  console.table(Object.fromEntries(groups.map(([row, group]) => [row, rowOf(group)])));
  process.exitCode = trials.some(({ verdict }) => verdict === 'false rejection') ? 1 : 0;
}

run();
