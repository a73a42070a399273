import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { ROOT, binFolder } from '../../scripts/tools.mjs';

export { ROOT };
export const HERMES_CHECK = join(ROOT, 'bin/hermes-check');
export const HELM = { helm3: join(binFolder('helm3'), 'helm'), helm4: join(binFolder('helm4'), 'helm') };

export async function execute(program, args, { input = '', env = {}, cwd = ROOT } = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env } });
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code, stdout, stderr };
}

/** The output of a program that has to succeed. */
export async function succeed(program, args, options) {
  const { code, stdout, stderr } = await execute(program, args, options);
  if (code !== 0) throw new Error(`${program} ${args.join(' ')} exited ${code}: ${stderr}`);
  return stdout;
}

export function hermesCheck(args, options) {
  return execute(HERMES_CHECK, args, options);
}

/** Runs the built program with `-o json`, and gives its report with the exit code as `code`. */
export async function reportOf(args, options) {
  const { code, stdout, stderr } = await hermesCheck([...args, '-o', 'json'], options);
  if (!stdout) throw new Error(`no report, exit ${code}: ${stderr}`);
  return { code, ...JSON.parse(stdout) };
}

/** For servers that bind later. They lie below the ports that the system hands out, so nothing takes one meanwhile. */
export async function freePorts(count) {
  const ports = new Set();
  while (ports.size < count) {
    const port = randomInt(10_000, 32_768);
    if (await isFree(port)) ports.add(port);
  }
  return [...ports];
}

function isFree(port) {
  return new Promise((resolve) => {
    const server = createServer().on('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}

/** Polls until `probe` gives something truthy, and returns that. */
export async function eventually(what, probe, seconds = 120) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const result = await probe();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`timed out waiting for ${what}`);
    await sleep(250);
  }
}

/** Starts a server that ends with `stop`, or with this process. */
export function startServer(program, args, options = {}) {
  const child = spawn(program, args, { stdio: ['ignore', 'ignore', 'pipe'], ...options });
  let log = '';
  child.stderr.on('data', (chunk) => (log = (log + chunk).slice(-4000)));
  const ended = once(child, 'close');
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  return {
    assertRunning() {
      if (child.exitCode !== null) throw new Error(`${program} exited ${child.exitCode}: ${log}`);
    },
    async stop() {
      process.off('exit', kill);
      kill();
      await ended;
    },
  };
}
