import { cpSync, mkdirSync, mkdtempSync, rm, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { lazy } from '../util/memoize';
import { onFile } from './files';

/** One private folder for the whole process, removed however it exits. */
const root = lazy(() => {
  const folder = mkdtempSync(join(tmpdir(), 'hermes-check-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
});

let made = 0;

export function scratchFolder(): string {
  const folder = join(root(), String(made++));
  mkdirSync(folder);
  return folder;
}

export function scratchFile(name: string, content: string | Uint8Array): string {
  const file = join(root(), `${made++}-${name}`);
  writeFileSync(file, content);
  return file;
}

/** Removes a scratch folder in the background, so that a long run neither fills the disk nor is slow to exit. */
export function discard(folder: string): void {
  // What cannot be removed now goes with the rest.
  rm(folder, { recursive: true }, () => undefined);
}

/** Copies a file, or what a link leads to, and makes the folders on the way. */
export function copyFile(from: string, to: string): void {
  onFile(from, () => cpSync(from, to, { dereference: true }));
}
