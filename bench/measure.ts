import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '../test/support/files';
import { HERMES_CHECK, ROOT, execute } from '../test/support/programs';

/** The shell knows the CPU time of all that it started, Helm and git included. */
const WITH_TIMES = '"$@"; code=$?; times > "$0"; exit $code';

function cpuSecondsIn(times) {
  return [...times.matchAll(/(\d+)m([\d.]+)s/g)].reduce(
    (sum, [, minutes, seconds]) => sum + minutes * 60 + +seconds,
    0,
  );
}

/** One whole process with a cold cache. A run that could not check is no measurement. */
async function timed([program, ...args], { env = {}, cwd = ROOT, verify = undefined, countsCpu = false }) {
  const folder = temporaryFolder();
  const memoryFile = join(folder, 'peak');
  const cold = {
    XDG_CACHE_HOME: folder,
    KUBECACHEDIR: folder,
    PEAK_MEMORY_FILE: memoryFile,
    NODE_OPTIONS: `--require "${ROOT}/bench/peak-memory.cjs"`,
  };
  const started = performance.now();
  const cpuFile = join(folder, 'cpu');
  const [first, ...rest] = [...(countsCpu ? ['sh', '-c', WITH_TIMES, cpuFile] : []), program, ...args];
  const { code, stdout, stderr } = await execute(first, rest, { cwd, env: { ...env, ...cold } });
  const seconds = countsCpu ? cpuSecondsIn(readFileSync(cpuFile, 'utf8')) : (performance.now() - started) / 1000;
  if (code > (program === HERMES_CHECK ? 1 : 0))
    throw new Error(`${program} ${args.join(' ')} exited ${code}: ${stderr}${stdout.slice(-2000)}`);
  verify?.(JSON.parse(stdout));
  return { seconds, megabytes: existsSync(memoryFile) ? Number(readFileSync(memoryFile, 'utf8')) / 1024 : 0 };
}

/** A piece of work is some commands, run one after the other. */
async function once({ commands, ...options }) {
  const runs = [];
  for (const command of commands) runs.push(await timed(command, options));
  return {
    seconds: runs.reduce((sum, run) => sum + run.seconds, 0),
    megabytes: Math.max(...runs.map((run) => run.megabytes)),
  };
}

export function product(args, options = {}) {
  return { commands: [[HERMES_CHECK, ...args, '-o', 'json']], ...options };
}

/** Runs the two in turn, so that a change in the machine's load hits both, and gives each one's medians. */
export async function sideBySide(work, against, rounds) {
  const samples = [[], []];
  for (let round = 0; round < rounds; round++) {
    samples[0].push(await once(work));
    samples[1].push(await once(against));
  }
  const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
  return samples.map((runs) => ({
    seconds: median(runs.map((run) => run.seconds)),
    megabytes: median(runs.map((run) => run.megabytes)),
  }));
}
