import { type ChildProcess, spawn } from 'node:child_process';
import { basename } from 'node:path';
import { CheckError, SystemFailure } from '../util/errors';
import { LIMITS, formatMebibytes } from '../util/limits';
import type { Location } from '../util/location';
import { debug } from './debug';

export interface RunOptions {
  input?: string | Uint8Array;
  cwd?: string;
  /** Added to this process's environment; an undefined value removes a variable. */
  env?: NodeJS.ProcessEnv;
  /** It signs the user in: its stderr is shown, its arguments stay out of the log, and it may have the terminal. */
  signsIn?: { interactive: boolean };
}

export interface Finished {
  code: number;
  stdout: Buffer;
  stderr: string;
}

const running = new Set<ChildProcess>();

// Each child leads a process group, so that what it started in turn ends with it.
process.on('exit', () => running.forEach(kill));

function kill(child: ChildProcess): void {
  try {
    if (child.pid !== undefined) process.kill(-child.pid, 'SIGKILL');
  } catch {
    // It has ended already, or it shares the terminal and leads no group.
    child.kill('SIGKILL');
  }
}

/** How long a program or a cluster may take to answer. */
export function timeoutSeconds(): number {
  const given = process.env.HERMES_CHECK_TIMEOUT || '120';
  if (!(Number(given) > 0)) throw new CheckError(`HERMES_CHECK_TIMEOUT must be a number of seconds, not "${given}"`);
  return Number(given);
}

/** Runs a program, never through a shell. It throws when the program is missing, hangs or is killed. */
export function run(program: string, args: readonly string[], options: RunOptions = {}): Promise<Finished> {
  const name = basename(program);
  const { cwd, env, signsIn } = options;
  const seconds = timeoutSeconds();
  debug(signsIn ? [name] : [name, ...args]);
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      cwd,
      env: { ...process.env, ...env },
      detached: !signsIn?.interactive,
      stdio: [signsIn?.interactive ? 'inherit' : 'pipe', 'pipe', signsIn ? 'inherit' : 'pipe'],
    });
    running.add(child);
    const fail = (why: string): void => {
      kill(child);
      reject(new SystemFailure(`${name} ${why}`));
    };
    const timer = setTimeout(
      () => fail(`did not finish within ${seconds} s; HERMES_CHECK_TIMEOUT allows more`),
      seconds * 1000,
    );

    const output = { stdout: [] as Buffer[], stderr: [] as Buffer[], bytes: 0 };
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream]?.on('data', (chunk: Buffer) => {
        output.bytes += chunk.length;
        if (output.bytes <= LIMITS.programOutputBytes) output[stream].push(chunk);
        else fail(`printed more than the limit of ${formatMebibytes(LIMITS.programOutputBytes)}`);
      });
    }
    // A program may exit without reading its input; its exit code tells the rest.
    child.stdin?.on('error', () => undefined).end(options.input);

    child.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code === 'ENOENT')
        reject(new MissingProgram(`${program} was not found; install it and put it on PATH`));
      else fail(`could not be started: ${error.message}`);
    });
    child.on('close', (code, signal) => {
      clearTimeout(timer);
      running.delete(child);
      if (code === null) reject(new SystemFailure(`${name} was ended by ${signal}`));
      else resolve({ code, stdout: Buffer.concat(output.stdout), stderr: Buffer.concat(output.stderr).toString() });
    });
  });
}

export class MissingProgram extends SystemFailure {}

/** The output of a program that has to succeed. `doing` starts the error message: "could not pull shop". */
export async function outputOf(
  doing: string,
  program: string,
  args: readonly string[],
  options?: RunOptions,
): Promise<string> {
  const finished = await run(program, args, options);
  if (finished.code !== 0) throw failureOf(finished, `${doing}: ${complaintOf(finished)}`);
  return finished.stdout.toString();
}

/** Helm and Kustomize exit with 1 when they refuse their input, and otherwise only when they crash or are killed. */
export function failureOf({ code }: Finished, message: string, location?: Location): CheckError {
  return new (code === 1 ? CheckError : SystemFailure)(message, location);
}

/** A failed program's stderr on one line, without the warnings before the error. */
export function complaintOf({ code, stderr }: Finished): string {
  const start = stderr.search(/^(?:Error|error|fatal):/m);
  const complaint = stderr.slice(Math.max(start, 0)).replace(/^(?:Error|error|fatal):/, '');
  return complaint.replace(/\s+/g, ' ').trim() || `exit code ${code}`;
}
