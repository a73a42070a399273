import { randomBytes } from 'node:crypto';
import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fsyncSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { CheckError } from '../util/errors';
import { onFile } from './files';

export interface Replacement {
  readonly path: string;
  readonly before: Buffer;
  readonly after: Buffer;
}

/**
 * Writes every file's successor beside it, and only then renames them into place, so a full disk changes nothing.
 * It is synchronous throughout: a signal's handler runs before it or after it, never in between.
 */
export function replaceFiles(replacements: readonly Replacement[]): void {
  const staged = replacements.map((replacement) => {
    const target = onFile(replacement.path, () => realpathSync(replacement.path));
    return { ...replacement, target, draft: join(dirname(target), `.hermes-check-${randomBytes(6).toString('hex')}`) };
  });
  try {
    for (const { path, target, draft, after } of staged) onFile(path, () => writeDraft(draft, target, after));
    for (const { path, target, before } of staged) {
      if (!onFile(path, () => readFileSync(target)).equals(before)) {
        throw new CheckError('it changed while it was being migrated; nothing was written', { file: path });
      }
    }
    for (const { path, target, draft } of staged) onFile(path, () => renameSync(draft, target));
  } finally {
    for (const { draft } of staged) rmSync(draft, { force: true });
  }
}

function writeDraft(draft: string, target: string, bytes: Buffer): void {
  // A rename would replace a read-only file too.
  accessSync(target, constants.W_OK);
  const { mode, uid, gid } = statSync(target);
  const descriptor = openSync(draft, 'wx', 0o600);
  try {
    writeFileSync(descriptor, bytes);
    // Root, as in a CI container, would otherwise take the file over.
    if (process.getuid?.() === 0) fchownSync(descriptor, uid, gid);
    fchmodSync(descriptor, mode);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
