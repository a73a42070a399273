import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { runRules } from '../../src/rules/run';
import { buildReport } from '../../src/verdict/verdict';
import { temporaryChart, temporaryFolder } from '../support/files';
import { deployment } from '../support/objects';
import { HELM, HERMES_CHECK, eventually, execute, hermesCheck } from '../support/programs';

const chart = () => temporaryChart({ 'templates/main.yaml': deployment() });

/** Real Helm, but for `helm template`, which runs the given shell code with the real command as "$@". */
function faultyHelm(code) {
  const folder = temporaryFolder({
    helm: `#!/bin/sh\nset -- '${HELM.helm4}' "$@"\n[ "$2" = template ] || exec "$@"\n${code}\n`,
  });
  chmodSync(`${folder}/helm`, 0o755);
  return `${folder}/helm`;
}

const oneLine = (cause) => ({
  code: 2,
  stdout: '',
  stderr: expect.stringMatching(new RegExp(`^hermes-check: .*${cause}.*\n$`)),
});

describe('a Helm that', () => {
  test.each([
    ['fails', 'echo "Error: out of memory" >&2; exit 1', 'out of memory'],
    ['fails in silence', 'exit 3', 'exit code 3'],
    ['is killed', 'kill -KILL $$', 'was ended by SIGKILL'],
    ['hangs', 'sleep 600', 'within 5 s'],
    ['prints half its output', '"$@" | head -c 150', 'only part of its output'],
    ['prints half its output and fails', '"$@" | head -n 9; exit 1', 'exit code 1'],
    ['prints nothing', 'true', 'only part of its output'],
  ])('%s', async (_, code, cause) => {
    const env = { HELM_BIN: faultyHelm(code), ...(code.includes('sleep') && { HERMES_CHECK_TIMEOUT: '5' }) };
    expect(await hermesCheck(['diff', chart(), chart(), '--engine', 'helm4'], { env })).toEqual(oneLine(cause));
  });
});

test('a time limit that is no number of seconds is refused', async () => {
  const env = { HERMES_CHECK_TIMEOUT: '5m' };
  expect(await hermesCheck(['diff', chart(), chart()], { env })).toEqual(oneLine('HERMES_CHECK_TIMEOUT.*"5m"'));
});

describe('output that cannot be written', () => {
  const inShell = (line) =>
    execute('bash', ['-c', line, HERMES_CHECK], { cwd: temporaryFolder({ 'a.json': deployment() }) });

  test('a full disk', async () => {
    expect(await inShell('"$0" diff a.json a.json >/dev/full')).toEqual(oneLine('no space left'));
    expect(await inShell('"$0" diff a.json a.json -o json=/dev/full')).toEqual(oneLine('/dev/full: no space left'));
  });

  test('no room for temporary files', async () => {
    const result = await hermesCheck(['diff', chart(), chart(), '-f', '-'], {
      input: 'a: 1',
      env: { TMPDIR: '/dev/full' },
    });
    expect(result).toEqual(oneLine('/dev/full'));
  });

  test('a closed pipe', async () => {
    expect(await inShell('exec 3> >(exit); wait $!; "$0" diff a.json a.json >&3')).toEqual(oneLine('EPIPE'));
  });
});

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
])('%s leaves no child process and no temporary file', async (signal, expected) => {
  const [scratch, notes] = [temporaryFolder(), temporaryFolder({ 'values.yaml': 'a: 1' })];
  const env = { ...process.env, TMPDIR: scratch, HELM_BIN: faultyHelm(`sleep 600 & echo $! >>'${notes}/pids'; wait`) };
  const child = spawn(HERMES_CHECK, ['diff', chart(), chart(), '-f', `${notes}/values.yaml`], { env });
  const pids = () => (existsSync(`${notes}/pids`) ? readFileSync(`${notes}/pids`, 'utf8').trim().split('\n') : []);
  await eventually('both renders', () => pids().length === 2);
  expect(readdirSync(scratch)).toHaveLength(1);

  child.kill(signal);
  expect(await once(child, 'exit')).toEqual([expected, null]);
  expect(readdirSync(scratch)).toEqual([]);
  const isRunning = async (pid) => /^[^Z]/.test((await execute('ps', ['-o', 'stat=', '-p', pid])).stdout.trim());
  await eventually('the children to end', async () => !(await Promise.all(pids().map(isRunning))).includes(true), 20);
});

test('a rule that throws costs that rule, and the run cannot pass', () => {
  const rule = (id, check) => ({ id, surface: 'manifest', effect: 'note', check });
  const rules = [rule('broken', () => undefined.length), rule('sound', () => [{ message: 'seen' }])];
  const report = buildReport(
    'diff',
    { targets: [], ...runRules(rules, {}, 'shop') },
    { today: '2026-08-01', failOn: 'never' },
  );
  expect(report).toMatchObject({
    verdict: 'incomplete',
    findings: [{ rule: 'sound' }],
    notChecked: [{ what: 'rule broken', blocking: true }],
  });
});
