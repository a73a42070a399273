// A harmful change never passes, whichever call to Helm, git, the disk or the cluster fails.
// FAULTS=all fails every call in turn. FAULTS=N fails N of each kind for each change, chosen by FAULT_SEED.
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import pLimit from 'p-limit';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { groupBy } from '../../src/util/collections';
import { prepareForArgo } from '../support/argo';
import { startHelmRepository } from '../support/chart-servers';
import { startCluster } from '../support/cluster';
import { hermesCheck } from '../support/programs';
import { SCENARIOS, shopCharts } from './scenarios';

const PER_KIND = process.env.FAULTS === 'all' ? Infinity : Number(process.env.FAULTS ?? 1);
const SEED = Number(process.env.FAULT_SEED ?? 1);
const HOUR = 3_600_000;

const CRASHES = ['exit 137', 'kill -KILL $$'];
/** For a program a shell command that takes its place, for the disk an error code, and for the cluster an answer. */
const FAILURES = {
  helm: [
    ...CRASHES,
    'echo "fatal error: runtime: out of memory" >&2; exit 2',
    'echo "Error: input/output error" >&2; exit 1',
  ],
  git: [
    ...CRASHES,
    'echo "fatal: unable to read: Input/output error" >&2; exit 128',
    'echo "error: bad object" >&2; exit 1',
  ],
  disk: ['EIO', 'EACCES', 'EMFILE', 'ENOSPC'],
  cluster: ['429', '500', '503', 'reset'],
};

const files = new Map();
const server = createServer(({ url }, response) => {
  if (files.has(url)) response.end(files.get(url));
  else if (url === '/reset') response.destroy();
  else response.writeHead(Number(url.slice(1)), { 'retry-after': '0.01' }).end();
});
const addressOf = (name) => `http://127.0.0.1:${server.address().port}/${name}`;
const serve = (bytes) => (files.set('/artifact', bytes), addressOf('artifact'));

let cluster, charts;
beforeAll(async () => {
  [cluster, charts] = await Promise.all([
    startCluster(),
    startHelmRepository(shopCharts()),
    once(server.listen(0, '127.0.0.1'), 'listening'),
  ]);
  await prepareForArgo(cluster);
});
afterAll(async () => {
  server.close();
  charts?.stop();
  await cluster?.stop();
});

/** One run with an empty cache, and the calls that it made. */
async function run({ args, cwd, env }, fault = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'hc-fault-'));
  const injection = {
    NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, 'inject.cjs'))}`,
    FAULT: JSON.stringify(fault),
    FAULT_LOG: join(folder, 'calls'),
    HERMES_CHECK_CACHE: join(folder, 'cache'),
  };
  const { code, stdout, stderr } = await hermesCheck(args, { cwd, env: { ...env, ...injection } });
  const lines = readFileSync(injection.FAULT_LOG, 'utf8').trim().split('\n');
  rmSync(folder, { recursive: true });
  return { code, output: stdout + stderr, calls: lines.map((line) => JSON.parse(line)) };
}

function faultsAmong(calls, seed) {
  const draw = (arbitrary, offset = 0) => fc.sample(arbitrary, { seed: seed + offset, numRuns: 1, unbiased: true })[0];
  const inOrder = calls.toSorted((a, b) => `${a.call} ${a.nth}`.localeCompare(`${b.call} ${b.nth}`));
  return [...groupBy(inOrder, ({ kind }) => kind)].flatMap(([kind, ofKind]) => {
    const count = Math.min(PER_KIND, ofKind.length);
    return draw(fc.shuffledSubarray(ofKind, { minLength: count, maxLength: count })).map(({ call, nth }, index) => {
      const [how, lasts] = draw(fc.tuple(fc.constantFrom(...FAILURES[kind]), fc.boolean()), index);
      // A request that fails once is only sent again.
      return kind === 'cluster' ? { call, nth, how: addressOf(how), lasts: true } : { call, nth, how, lasts };
    });
  });
}

test.each(Object.keys(SCENARIOS).map((name, index) => [name, index]))(
  '%s',
  async (name, index) => {
    const scenario = await SCENARIOS[name]({ cluster, charts, serve });
    const sound = await run(scenario);
    expect(sound).toMatchObject({ code: 1, output: expect.stringContaining(scenario.rule) });

    const faults = faultsAmong(sound.calls, SEED * 1000 + index);
    const runs = await pLimit(2).map(faults, async (fault) => ({ fault, ...(await run(scenario, fault)) }));
    const wrong = runs.filter(({ code, output }) => ![1, 2].includes(code) || output.includes('internal error'));
    expect(wrong.map(({ fault, code, output }) => ({ fault, code, output }))).toEqual([]);
    const missed = runs.filter(({ calls }) => !calls.some(({ struck }) => struck));
    expect(missed.map(({ fault }) => fault)).toEqual([]);
    if (PER_KIND === Infinity) console.log(`${name}: ${runs.length} calls failed in turn`);
  },
  HOUR,
);
