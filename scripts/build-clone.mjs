// Builds a clone that Helm or the GitHub Action has fetched, unless its bundle is newer than its sources.
// The packages go into a scratch copy, so a developer's node_modules stays as it is and a user is left with none.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './tools.mjs';

const INPUTS = ['package.json', 'package-lock.json', 'tsconfig.json', 'registry', 'schemas', 'scripts', 'src'];
const DIST = join(ROOT, 'dist');
const BUNDLE = join(DIST, 'hermes-check.js');

function lastChange(path) {
  const stats = statSync(path);
  const below = stats.isDirectory() ? readdirSync(path).map((name) => lastChange(join(path, name))) : [];
  return Math.max(stats.mtimeMs, ...below);
}

function npm(cwd, ...args) {
  const { status, error, stderr } = spawnSync('npm', args, { cwd, encoding: 'utf8' });
  if (error) throw new Error('npm is not on PATH; a release archive needs no build');
  if (status !== 0) throw new Error(`npm ${args.join(' ')} failed:\n${stderr.trim()}`);
}

function build() {
  console.error('Building hermes-check');
  // An update that fails must not leave the old program behind, passing for the new one.
  rmSync(BUNDLE, { force: true });
  mkdirSync(DIST, { recursive: true });
  const scratch = mkdtempSync(join(DIST, 'build-'));
  try {
    for (const input of INPUTS) cpSync(join(ROOT, input), join(scratch, input), { recursive: true });
    npm(scratch, 'ci', '--include=dev', '--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund');
    npm(scratch, 'run', 'build');
    cpSync(join(scratch, 'dist'), DIST, { recursive: true });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

try {
  if (!existsSync(BUNDLE) || INPUTS.some((input) => lastChange(join(ROOT, input)) > lastChange(BUNDLE))) build();
} catch (error) {
  console.error(`hermes-check: could not build: ${error.message}`);
  process.exitCode = 2;
}
