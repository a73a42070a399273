import { dirname, relative, resolve, sep } from 'node:path';
import type { Command } from 'commander';
import { patchOf } from '../fix/patch';
import { replacementsFor } from '../fix/replacements';
import type { Fixed } from '../fix/upgrade';
import { filesOfRepo, namedFiles } from '../fix/user-files';
import type { Results } from '../model/report';
import type { FormatOptions } from '../report/options';
import { isInside, realPathOf, repositoryOf } from '../sources/files';
import { replaceFiles } from '../sources/replace-files';
import { CheckError } from '../util/errors';

export interface FixOptions {
  fix?: boolean;
  dryRun?: boolean;
}

export function withFixOptions(command: Command): Command {
  return command
    .optionsGroup('Fixing:')
    .option('--fix', 'rewrite your values for the new chart, then report on the result')
    .option('--dry-run', 'with --fix: print a patch, and write nothing; the report goes to stderr');
}

/** Whether stdout is kept for the patch. */
export function printsPatch({ fix, dryRun }: FixOptions): boolean {
  return fix === true && dryRun === true;
}

/** Only `upgrade` takes a bare `--dry-run`, since Helm does. */
export function assertFixOptions({ fix, dryRun }: FixOptions): void {
  if (dryRun && !fix) throw new CheckError('--dry-run goes with --fix; without that, nothing is written anyway');
}

/** Writes all the files or prints their patch. It comes after the check, so a run that fails has changed nothing. */
export function applyFix<Found extends Results>({ results, files }: Fixed<Found>, { dryRun }: FixOptions): Found {
  if (dryRun) process.stdout.write(patchOf(files, pathForGit));
  else replaceFiles(files.map(({ file, text }) => ({ path: file.path, before: file.bytes, after: file.encode(text) })));
  return {
    ...results,
    targets: results.targets.map(({ fix, ...target }) => ({ ...target, fix: fix && { dryRun, ...fix } })),
  };
}

/** A report's own copy of a finding is redacted, so the edits are taken from the results. */
export function replacementsIn({ findings, secrets }: Results, checkout?: string): FormatOptions['replacementsOf'] {
  const open = checkout === undefined ? namedFiles() : filesOfRepo(checkout);
  return ({ fingerprint }) => {
    const finding = findings.find((each) => each.fingerprint === fingerprint);
    return finding && replacementsFor(finding, open, secrets);
  };
}

/** `git apply` counts from the top of the checkout, or outside one from the current folder. It follows no link. */
function pathForGit(path: string): string {
  const real = realPathOf(resolve(path));
  return relative(
    repositoryOf(real) ?? (isInside('.', real) ? realPathOf(resolve('.')) : dirname(real)),
    real,
  ).replaceAll(sep, '/');
}
