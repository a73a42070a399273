import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { CheckError } from '../../util/errors';
import { complaintOf, failureOf, run } from '../process';
import { scratchFolder } from '../scratch';
import { helmProgram } from './program';

/** The repository answered, and has no such chart or version. */
export class ChartNotFound extends CheckError {}

export interface PullOptions {
  readonly version?: string;
  readonly flags?: readonly string[];
  readonly env?: Record<string, string | undefined>;
}

const NOT_FOUND = /(?<!credential )not found|no chart (?:name|version) found|could not locate a version/i;

/** Runs `helm pull`, and gives the path of the archive. `wording` turns Helm's complaint into the error message. */
export async function helmPull(
  chart: string,
  { version, flags = [], env }: PullOptions,
  wording: (complaint: string) => string,
): Promise<string> {
  const destination = scratchFolder();
  const args = [
    'pull',
    `--destination=${destination}`,
    ...(version ? [`--version=${version}`] : []),
    ...flags,
    '--',
    chart,
  ];
  const finished = await run(helmProgram(), args, { env });
  if (finished.code !== 0) {
    const complaint = complaintOf(finished);
    throw NOT_FOUND.test(complaint) ? new ChartNotFound(wording(complaint)) : failureOf(finished, wording(complaint));
  }
  const archive = readdirSync(destination).find((file) => !file.endsWith('.prov'));
  if (!archive) throw new CheckError(wording('Helm saved no archive'));
  return join(destination, archive);
}
