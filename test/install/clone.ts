import { cpSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { temporaryFolder } from '../support/files';
import { ROOT, execute, succeed } from '../support/programs';

export const { version: VERSION } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

/** What was fetched for the checkout is enough, and the tests must not wait for a registry's advice. */
export const NPM_ENV = {
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
};

/** The project's files as a fresh clone has them, in a repository of their own. Installs never see the checkout. */
export async function freshClone(name = 'hermes-check') {
  const folder = join(temporaryFolder(), name);
  const files = await succeed('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of files.split('\0').filter((each) => each && existsSync(join(ROOT, each))))
    cpSync(join(ROOT, file), join(folder, file));
  await succeed('git', ['init', '--quiet', '--initial-branch=main'], { cwd: folder });
  await commitAll(folder);
  return folder;
}

/** A clone that reads the checkout's packages, without the cost of `npm ci`. A test that builds does so in one. */
export async function installedClone() {
  const cwd = await freshClone();
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  return cwd;
}

export async function commitAll(cwd) {
  await succeed('git', ['add', '--all'], { cwd });
  await succeed('git', ['commit', '--quiet', '--message=Change'], { cwd });
  return (await succeed('git', ['rev-parse', 'HEAD'], { cwd })).trim();
}

export function demoFolder() {
  const folder = temporaryFolder();
  cpSync(join(ROOT, 'fixtures/demo'), folder, { recursive: true });
  return folder;
}

/** The main job, from a folder of its own: real Helm renders two charts, and the upgrade fails. */
export async function expectToCheckUpgrade([program, ...prefix], env = {}) {
  const args = [...prefix, 'diff', 'shop-1.4.0', 'shop-2.0.0', '-f', 'values.yaml'];
  const { code, stdout, stderr } = await execute(program, args, { cwd: demoFolder(), env });
  expect(stdout, stderr).toContain('[immutable-field-changed]');
  expect(code).toBe(1);
}
