import { writeSync } from 'node:fs';
import { constants } from 'node:os';
import { CommanderError } from 'commander';
import { hideUrlCredentials } from '../model/secrets';
import { printable } from '../report/paint';
import { timeoutSeconds } from '../sources/process';
import { CheckError, messageOf } from '../util/errors';
import { EXIT_CODES } from '../verdict/verdict';
import { mistypedCommand, normalizeArguments } from './arguments';
import { logCalls } from './debug';
import { createProgram } from './program';
import { showProgress } from './progress';

/** Runs the command line and sets the process's exit code. */
export async function main(args: readonly string[]): Promise<void> {
  // Exiting is what removes child processes and temporary files, so every way out goes through it.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  process.on('uncaughtException', (error) => giveUp(error));
  process.stdout.on('error', (error) => giveUp(new CheckError(`could not write the output: ${messageOf(error)}`)));
  // Libraries' deprecation notices are not for the user, whose stderr may end up in Argo CD's UI.
  process.removeAllListeners('warning');

  const program = createProgram();
  try {
    // A bad setting is named now, and not as the failure of each call.
    timeoutSeconds();
    const normalized = normalizeArguments(args, program);
    if (normalized.includes('--debug') || process.env.HELM_DEBUG === 'true') logCalls();
    await program.parseAsync(normalized, { from: 'user' });
  } catch (error) {
    const meant = mistypedCommand(args, program);
    const lead = meant && `"${args[0]}" is no command; did you mean "${meant}"? Taken as a release's name: `;
    if (!(error instanceof CommanderError)) giveUp(error, lead);
    else if (error.code === 'commander.help' && error.exitCode !== 0) process.exitCode = EXIT_CODES.incomplete;
    else if (error.exitCode !== 0) giveUp(new CheckError(usageProblem(error)), lead);
  }
}

function usageProblem({ message }: CommanderError): string {
  // An unknown flag is quoted whole, and its value may be a secret.
  const problem = message.replace(/^error: /, '').replace(/(unknown option '[^=']*)=.*'/, "$1'");
  return problem.includes('Did you mean') ? problem : `${problem.replace(/\.$/, '')}; see --help`;
}

/** One line, exit code 2, and no stack trace. */
function giveUp(error: unknown, lead = ''): never {
  const isExpected = error instanceof CheckError || (error instanceof Error && 'syscall' in error);
  const line = `${lead}${isExpected ? '' : 'internal error: '}${messageOf(error)}`.replace(/\s*\n\s*/g, ' ');
  try {
    showProgress();
    writeSync(process.stderr.fd, `hermes-check: ${printable(hideUrlCredentials(line))}\n`);
  } finally {
    process.exit(EXIT_CODES.incomplete);
  }
}
