// Generated passwords go into each place that takes one, meet each failure, and must show in no format, log or cache.
// By default each place meets one failure. PASSWORD_ROUNDS=10 pairs it with them all, and PASSWORD_SEED draws anew.
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { FORMATS } from '../../../src/report';
import { randomOf } from '../../kubernetes/differential/random';
import { prepareForArgo } from '../../support/argo';
import { startCluster } from '../../support/cluster';
import { temporaryFolder } from '../../support/files';
import { hermesCheck } from '../../support/programs';
import { FAILURES, workingChart } from './failures';
import { SHAPES, passwordOf } from './generate';
import { PLACES } from './places';

/** The flags that make a report say more. */
const REVEALING_FLAGS = ['--verbose', '--show-diff'];

const SEED = Number(process.env.PASSWORD_SEED ?? 1);
const ROUNDS = Number(process.env.PASSWORD_ROUNDS ?? 1);

const random = randomOf(SEED);
const failures = Object.keys(FAILURES);
const cases = Array.from({ length: ROUNDS }).flatMap((_, round) =>
  Object.keys(PLACES).map((place, index) => ({
    place,
    failure: failures[(SEED + round + index) % failures.length],
    asksForPatch: (SEED + round + index) % 4 === 0,
    // Nothing but its way into a Secret gives away a value under the second key.
    key: random.pick(['password', 'seed']),
    password: passwordOf(random, random.pick(SHAPES)),
  })),
);

let cluster;
beforeAll(async () => {
  cluster = await startCluster();
  await prepareForArgo(cluster);
});
afterAll(() => cluster?.stop());

test.each(cases)('in $place, when $failure', async ({ place, failure, key, password, asksForPatch }) => {
  const out = temporaryFolder();
  const scene = { key, password, old: workingChart(key), next: FAILURES[failure](key), cluster, out };
  const { args, cwd, env, printsManifests, mayPass } = await PLACES[place](scene);
  const formats = Object.keys(FORMATS).map((format) => `--output=${format}=${out}/report.${format}`);
  // A patch has to show the user's own lines. It may do so on stdout, where they asked for it, and nowhere else.
  const patching = asksForPatch && (args[0] === 'diff' || args.includes('--base')) ? ['--fix', '--dry-run'] : [];
  const { code, stdout, stderr } = await hermesCheck(
    [...args, ...patching, '--debug', ...(printsManifests ? [] : [...formats, ...REVEALING_FLAGS])],
    { cwd, env: { ...env, XDG_CACHE_HOME: out, TMPDIR: out, GITHUB_STEP_SUMMARY: `${out}/summary.md` } },
  );
  const written = readdirSync(out, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));
  const isAskedFor = patching.length > 0 ? stdout.startsWith('diff --git ') : printsManifests && code === 0;
  const lines = [isAskedFor ? '' : stdout, stderr, ...written].flatMap((text) => text.split('\n'));

  const leaks = lines.filter((line) =>
    password.pieces.some((piece) => line.toLowerCase().includes(piece.toLowerCase())),
  );
  expect(leaks, `with ${key}: ${JSON.stringify(password.text)}`).toEqual([]);
  expect(lines.filter((line) => /Fix.*\[redacted\]|internal error|see --help/.test(line))).toEqual([]);
  // Unquoted text may be read as a comment or as sound YAML, and then nothing fails.
  if (!mayPass && patching.length === 0 && !`${place} ${failure}`.includes('unquoted')) expect(code).not.toBe(0);
});
