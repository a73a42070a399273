import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  chownSync,
  linkSync,
  lstatSync,
  readFileSync,
  readdirSync,
  statSync,
  symlinkSync,
  watch,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { temporaryFolder, writeFiles } from '../support/files';
import { HERMES_CHECK, execute, hermesCheck } from '../support/programs';
import { HALOS_REPO, hermesEntries } from '../support/registry';

const OLD = HALOS_REPO['halos.yaml'];
const NEW = OLD.replace('v1alpha1', 'v1');

function contentsOf(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

test('migrates a Halos policy repo, keeps modes, and finds nothing the second time', async () => {
  const cwd = temporaryFolder(HALOS_REPO);
  chmodSync(join(cwd, 'halos.yaml'), 0o751);
  const { code, stdout } = await hermesCheck(['migrate'], { cwd });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/content digest[^]*Made 4 rewrites in 3 files\./)]);

  const migrated = (name, text) =>
    name.endsWith('.yaml') ? text.replace(/(apiVersion: .?halos.dev\/v1)alpha1/g, '$1') : text;
  expect(contentsOf(cwd)).toEqual(
    Object.fromEntries(Object.entries(HALOS_REPO).map(([name, text]) => [name, migrated(name, text)])),
  );
  expect(statSync(join(cwd, 'halos.yaml')).mode & 0o777).toBe(0o751);
  expect((await hermesCheck(['migrate'], { cwd })).stdout).toBe('Nothing was rewritten.\n');
});

test('keeps hard links, the owner and the group', async () => {
  const cwd = temporaryFolder({ 'a.yaml': OLD });
  const names = [join(cwd, 'a.yaml'), join(cwd, 'b.yaml'), join(temporaryFolder(), 'c.yaml')];
  for (const name of names.slice(1)) linkSync(names[0], name);
  if (process.getuid() === 0) chownSync(names[0], 1234, 5678);
  else chownSync(names[0], process.getuid(), process.getgroups().at(-1));
  const { ino, uid, gid, mode } = statSync(names[0]);
  expect((await hermesCheck(['migrate'], { cwd })).code).toBe(0);
  for (const name of names)
    expect([readFileSync(name, 'utf8'), statSync(name)]).toMatchObject([NEW, { ino, uid, gid, mode }]);
});

test('--dry-run shows a diff and writes nothing', async () => {
  const cwd = temporaryFolder(HALOS_REPO);
  const { stdout } = await hermesCheck(['migrate', '--dry-run'], { cwd });
  expect(stdout).toContain(
    '+++ halos.yaml\n@@ -2,1 +2,1 @@\n-apiVersion: halos.dev/v1alpha1\n+apiVersion: halos.dev/v1\n',
  );
  expect(contentsOf(cwd)).toEqual(HALOS_REPO);
});

test('the diff hides the secret beside a renamed key', async () => {
  const entry = { surface: 'values-key', name: 'dbPassword', replacement: 'password', rewrite: true };
  const cwd = temporaryFolder({ 'registry.json': hermesEntries(entry), 'prod/a.yaml': 'dbPassword: correct-horse\n' });
  const args = ['migrate', 'prod', '--dry-run', '--values-of', 'hermes-operator', '--registry', 'registry.json'];
  const { stdout } = await hermesCheck(args, { cwd });
  expect(stdout).toContain('+password: ');
  expect(stdout).not.toContain('correct-horse');
});

test('refuses while a reader is too old, and not for a component that reads no policy', async () => {
  const files = { 'a.yaml': OLD, 'compose.yaml': 'services:\n  a:\n    image: example/halo-server:0.0.9\n' };
  const cwd = temporaryFolder(files);
  const { code, stdout } = await hermesCheck(['migrate'], { cwd });
  expect([code, stdout, contentsOf(cwd)]).toEqual([
    1,
    expect.stringContaining('halo-server 0.0.9 (compose.yaml:3) cannot read'),
    files,
  ]);
  await hermesCheck(['migrate', '--target', 'halo-server=0.1.0', '--target', 'halo-proxy=0.0.1'], { cwd });
  expect(contentsOf(cwd)['a.yaml']).toBe(NEW);
});

test('follows a link only inside the folder', async () => {
  const outside = temporaryFolder({ 'a.yaml': OLD });
  const cwd = temporaryFolder({ 'real.yaml': OLD });
  symlinkSync('real.yaml', join(cwd, 'inner.yaml'));
  symlinkSync(join(outside, 'a.yaml'), join(cwd, 'outer.yaml'));
  symlinkSync(outside, join(cwd, 'folder'));
  expect((await hermesCheck(['migrate', 'outer.yaml'], { cwd })).code).toBe(2);
  expect((await hermesCheck(['migrate'], { cwd })).code).toBe(0);
  expect([readFileSync(join(cwd, 'real.yaml'), 'utf8'), lstatSync(join(cwd, 'inner.yaml')).isSymbolicLink()]).toEqual([
    NEW,
    true,
  ]);
  expect(contentsOf(outside)).toEqual({ 'a.yaml': OLD });
});

test('a write that fails part of the way changes no file', async () => {
  const files = { 'a.yaml': OLD, 'b.yaml': `${OLD}# ${'x'.repeat(100_000)}\n` };
  const cwd = temporaryFolder(files);
  // A limit on file size fails a write as a full disk does.
  const { code, stderr } = await execute('sh', ['-c', 'ulimit -f 16; exec "$0" migrate', HERMES_CHECK], { cwd });
  expect([code, stderr, contentsOf(cwd)]).toEqual([2, 'hermes-check: b.yaml: file too large\n', files]);
});

test('a file that cannot grow puts back those before it', async () => {
  const files = { 'a.yaml': 'a: 1\n', 'b.yaml': `a: 1\n#${'x'.repeat(16 * 512 - 8)}\n` };
  const entry = { surface: 'values-key', name: 'a', replacement: 'longer', rewrite: true };
  const registry = join(temporaryFolder({ 'registry.json': hermesEntries(entry) }), 'registry.json');
  const cwd = temporaryFolder(files);
  const script = 'ulimit -f 16; exec "$0" migrate --values-of hermes-operator --registry "$1"';
  const { code, stderr } = await execute('sh', ['-c', script, HERMES_CHECK, registry], { cwd });
  expect([code, stderr, contentsOf(cwd)]).toEqual([2, expect.stringContaining('b.yaml: file too large'), files]);
});

describe('after a kill', () => {
  const names = Array.from({ length: 100 }, (_, index) => `${index}.yaml`);
  async function killed() {
    const cwd = temporaryFolder(Object.fromEntries(names.map((name) => [name, OLD])));
    const child = spawn(HERMES_CHECK, ['migrate'], { cwd, stdio: 'ignore' });
    const watcher = watch(cwd, () => child.kill('SIGKILL'));
    await once(child, 'close');
    watcher.close();
    // On a busy machine the run may be over before the signal is sent.
    const backup = readdirSync(cwd).find((name) => !names.includes(name));
    return backup ? { cwd, backup } : killed();
  }

  test('the next run finishes the job and leaves no backup', async () => {
    const { cwd } = await killed();
    expect((await hermesCheck(['migrate'], { cwd })).code).toBe(0);
    expect(contentsOf(cwd)).toEqual(Object.fromEntries(names.map((name) => [name, NEW])));
  });

  test('a file that is not whole keeps its backup, and is named', async () => {
    const { cwd, backup } = await killed();
    writeFiles(cwd, { [/\d+\.yaml/.exec(backup)[0]]: NEW.slice(0, 40) });
    expect(await hermesCheck(['migrate'], { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining(backup) });
    expect(readdirSync(cwd)).toContain(backup);
  });
});

test.each(['SIGINT', 'SIGTERM'])('%s during the writes leaves whole files and no backups', async (signal) => {
  const names = Array.from({ length: 100 }, (_, index) => `${index}.yaml`);
  const cwd = temporaryFolder(Object.fromEntries(names.map((name) => [name, OLD])));
  const child = spawn(HERMES_CHECK, ['migrate'], { cwd, stdio: 'ignore' });
  const watcher = watch(cwd, () => child.kill(signal));
  await once(child, 'close');
  watcher.close();
  expect(contentsOf(cwd)).toEqual(Object.fromEntries(names.map((name) => [name, NEW])));
});

test('bytes that are no UTF-8 are never rewritten', async () => {
  const bytes = Buffer.from(`# café\n${OLD}`, 'latin1');
  const cwd = temporaryFolder({ 'a.yaml': bytes });
  const { code, stderr } = await hermesCheck(['migrate'], { cwd });
  expect([code, stderr, readFileSync(join(cwd, 'a.yaml'))]).toEqual([
    2,
    expect.stringContaining('not valid UTF-8'),
    bytes,
  ]);
});
