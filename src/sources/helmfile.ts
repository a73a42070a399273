// The user's own helmfile. It runs whatever a repo's templates and hooks name, so it is only started on request.
import { basename, dirname } from 'node:path';
import { CheckError } from '../util/errors';
import { failureOf, run } from './process';

/** A helmfile, or a folder of them, in one environment. */
export interface HelmfileTarget {
  readonly path: string;
  readonly environment: string;
}

export interface HelmfileAnswer {
  readonly output: string;
  readonly failure?: CheckError;
}

/** It may print some states and then fail on another. A crash is thrown. */
export async function runHelmfile(
  { path, environment }: HelmfileTarget,
  args: readonly string[],
): Promise<HelmfileAnswer> {
  const { HELM_BIN } = process.env;
  const common = [`--file=${basename(path)}`, `--environment=${environment}`, '--allow-no-matching-release'];
  const helm = HELM_BIN ? [`--helm-binary=${HELM_BIN}`] : [];
  const finished = await run('helmfile', [...common, ...helm, '--no-color', ...args], {
    cwd: dirname(path),
    env: { HELMFILE_UPGRADE_NOTICE_DISABLED: 'true' },
  });
  const output = finished.stdout.toString();
  if (finished.code === 0) return { output };
  const failure = failureOf(finished, `helmfile stops: ${reasonIn(finished.stderr) ?? `exit code ${finished.code}`}`);
  if (failure.constructor !== CheckError) throw failure;
  return { output, failure };
}

/** The error alone. What surrounds it is a rendered file or a command's output, and may hold a secret. */
function reasonIn(stderr: string): string | undefined {
  const errors = stderr.match(/^(?:in \S+: |err: |Error: ).*(?:\n +line \d+: .*)*/gm);
  const error = errors?.find((each) => each.startsWith('in ')) ?? errors?.at(-1);
  return error?.replace(/`[^`]*`/g, 'a value').replace(/\s+/g, ' ');
}
