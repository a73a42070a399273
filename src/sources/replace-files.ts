// Rewrites the user's files in place. A new file that is renamed over the old one would lose its hard links, its owner,
// its group and its ACL. A write in place can be cut short, so each file has a backup beside it until all are written.
import { createHash } from 'node:crypto';
import {
  closeSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  readFileSync,
  readdirSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { unique } from '../util/collections';
import { CheckError, messageOf } from '../util/errors';
import { exists, onFile } from './files';

export interface Replacement {
  readonly path: string;
  readonly before: Buffer;
  readonly after: Buffer;
}

/** `.NAME.hermes-check-BEFORE-AFTER`. By the two digests, a later run can tell whether the file is whole. */
const BACKUP = /^\.(.+)\.hermes-check-([\da-f]{8})-([\da-f]{8})$/;

/**
 * Writes all files or none. It is synchronous throughout: a signal's handler runs before it or after it, never in between.
 */
export function replaceFiles(replacements: readonly Replacement[]): void {
  clearBackups(replacements.map(({ path }) => path));
  const files = oncePerFile(replacements).map((file) => ({ ...file, backup: backupOf(file) }));
  const started: Replacement[] = [];
  const removeBackups = (): void => files.forEach(({ backup }) => rmSync(backup, { force: true }));
  try {
    for (const { path, backup, before } of files) {
      onFile(path, () => writeFileSync(backup, before, { flag: 'wx', mode: 0o600 }));
      onFile(path, () => flush(backup));
    }
    files.forEach(assertUnchanged);
    // Nothing slow stands between the writes, so that even a kill hardly ever falls between two.
    for (const file of files) {
      started.push(file);
      onFile(file.path, () => overwrite(file.path, file.after));
    }
    for (const { path } of files) onFile(path, () => flush(path));
  } catch (error) {
    started.forEach(restore);
    removeBackups();
    throw error;
  }
  removeBackups();
}

/** Removes the backups that a killed run left in these files' folders. It throws where a backup may still be needed. */
export function clearBackups(paths: readonly string[]): void {
  for (const folder of unique(paths.map((path) => dirname(onFile(path, () => realpathSync(path)))))) {
    for (const entry of onFile(folder, () => readdirSync(folder))) {
      const [, name, ...digests] = BACKUP.exec(entry) ?? [];
      if (name === undefined) continue;
      const file = join(folder, name);
      if (exists(file) && !digests.includes(digestOf(onFile(file, () => readFileSync(file))))) {
        const cause = 'a run was killed while it rewrote this file, which may be damaged';
        throw new CheckError(`${cause}; compare it with its backup ${entry}, then delete the backup`, { file });
      }
      onFile(file, () => rmSync(join(folder, entry)));
    }
  }
}

/** What all the names of a file, by symbolic or hard link, have in common. */
export function identityOf(path: string): string {
  const { dev, ino } = onFile(path, () => statSync(path, { bigint: true }));
  return `${dev}:${ino}`;
}

function oncePerFile(replacements: readonly Replacement[]): Replacement[] {
  const byIdentity = new Map<string, Replacement>();
  for (const replacement of replacements) {
    const { path, after } = replacement;
    const twin = byIdentity.get(identityOf(path)) ?? replacement;
    if (!twin.after.equals(after)) {
      throw new CheckError(`it is the same file as ${twin.path}, which needs another change; nothing was written`, {
        file: path,
      });
    }
    byIdentity.set(identityOf(path), twin);
  }
  return [...byIdentity.values()];
}

function backupOf({ path, before, after }: Replacement): string {
  const target = onFile(path, () => realpathSync(path));
  return join(dirname(target), `.${basename(target)}.hermes-check-${digestOf(before)}-${digestOf(after)}`);
}

/** Opening it for writing also turns down a read-only file before any other is touched. */
function assertUnchanged({ path, before }: Replacement): void {
  if (!onFile(path, () => readFileSync(path, { flag: 'r+' })).equals(before)) {
    throw new CheckError('it changed while it was being rewritten; nothing was written', { file: path });
  }
}

/** The old bytes need no more room than the file has. Should this fail too, the backups stay. */
function restore({ path, before }: Replacement): void {
  try {
    overwrite(path, before);
  } catch (error) {
    const cause = `a write failed, and so did putting this file back (${messageOf(error)})`;
    throw new CheckError(`${cause}; each file has a backup beside it, named .NAME.hermes-check-*`, { file: path });
  }
}

/** It cuts the file only afterwards, so that the file never gives up the room that it has. */
function overwrite(path: string, bytes: Buffer): void {
  withOpen(path, (descriptor) => {
    writeFileSync(descriptor, bytes);
    ftruncateSync(descriptor, bytes.length);
  });
}

function flush(path: string): void {
  withOpen(path, fsyncSync);
}

function withOpen(path: string, use: (descriptor: number) => void): void {
  const descriptor = openSync(path, 'r+');
  try {
    use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function digestOf(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('hex').slice(0, 8);
}
