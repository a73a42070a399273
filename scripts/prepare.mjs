// What the demo and the tests do first in a fresh clone. It imports no package, since none may be installed yet.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './tools.mjs';

/** Runs a command in the project's root, and ends this process with its exit code if it fails. */
export function step(program, ...args) {
  const { status } = spawnSync(program, args, { cwd: ROOT, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

export function installAndBuild() {
  if (!existsSync(join(ROOT, 'node_modules/.package-lock.json')))
    step('npm', 'ci', '--include=dev', '--no-audit', '--no-fund');
  step(process.execPath, 'scripts/build.mjs');
}
