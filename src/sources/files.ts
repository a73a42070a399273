import { type Stats, closeSync, openSync, readFileSync, readSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { compareText } from '../util/collections';
import { CheckError, SystemFailure, badInputOnly, messageOf } from '../util/errors';
import { LIMITS, formatMebibytes } from '../util/limits';
import { decodeText } from '../yaml/text';

export const STDIN = '-';
const HEAD_BYTES = 64 * 1024;
const WRONG_PATH = new Set(['ENOENT', 'ENOTDIR', 'EISDIR', 'ELOOP', 'ENAMETOOLONG']);
export const NEVER_ENTERED = new Set(['.git', 'node_modules']);

/** A pipe gives its content once, and values are read for both sides. */
const drained = new Map<string, Buffer>();

/** The name to show for a path. */
export function displayName(path: string): string {
  return path === STDIN ? '<stdin>' : path;
}

export function readBytes(path: string, stats = path === STDIN ? undefined : statOf(path)): Buffer {
  const bytes = stats?.isFile() ? undefined : drain(path);
  if ((bytes?.length ?? stats?.size ?? 0) <= LIMITS.fileBytes) return bytes ?? onFile(path, () => readFileSync(path));
  throw tooLarge(displayName(path));
}

export function tooLarge(file: string): CheckError {
  return new CheckError(`it is larger than the limit of ${formatMebibytes(LIMITS.fileBytes)}`, { file });
}

/** Reads what has no size to ask for, up to one byte past the limit. */
function drain(path: string): Buffer {
  const bytes =
    drained.get(path) ??
    onFile(displayName(path), () => {
      const descriptor = path === STDIN ? 0 : openSync(path, 'r');
      const buffer = Buffer.allocUnsafe(LIMITS.fileBytes + 1);
      let size = 0;
      for (let count; (count = readSync(descriptor, buffer, size, buffer.length - size, null)) > 0;) size += count;
      if (path !== STDIN) closeSync(descriptor);
      return buffer.subarray(0, size);
    });
  drained.set(path, bytes);
  return bytes;
}

export function readText(path: string): string {
  return decodeText(readBytes(path));
}

/** The start of a file, which tells what one that is too large to read holds. */
export function readHead(path: string): string {
  return onFile(path, () => {
    const [descriptor, buffer] = [openSync(path, 'r'), Buffer.alloc(HEAD_BYTES)];
    const size = readSync(descriptor, buffer);
    closeSync(descriptor);
    return buffer.toString('utf8', 0, size);
  });
}

export function statOf(path: string): Stats {
  return onFile(path, () => statSync(path));
}

/** It throws when the disk will not say. */
export function exists(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    badInputOnly(fileError(path, error));
    return false;
  }
}

export function isFolder(path: string): boolean {
  return exists(path) && statOf(path).isDirectory();
}

/** Runs a file operation, and words its failure as `path: no such file or directory`. */
export function onFile<Result>(path: string, operation: () => Result): Result {
  try {
    return operation();
  } catch (error) {
    throw fileError(path, error);
  }
}

function fileError(file: string, error: unknown): CheckError {
  const { errno, code = '' } = error as NodeJS.ErrnoException;
  const Failure = errno === undefined || WRONG_PATH.has(code) ? CheckError : SystemFailure;
  return new Failure(getSystemErrorMap().get(errno ?? 0)?.[1] ?? messageOf(error), { file });
}

/** Whether `path`, which need not exist, lies in `root` once links are followed. */
export function isInside(root: string, path: string): boolean {
  return (realPathOf(resolve(path)) + sep).startsWith(join(realPathOf(resolve(root)), sep));
}

/** An absolute path, which need not exist, with its links followed. */
export function realPathOf(path: string): string {
  return exists(path) ? onFile(path, () => realpathSync(path)) : join(realPathOf(dirname(path)), basename(path));
}

/** Every file below a folder, sorted. Links count only when they lead to a file inside `boundary`. */
export function listFiles(
  folder: string,
  enter: (folder: string) => boolean = () => true,
  boundary = folder,
  passedOver: ReadonlySet<string> = NEVER_ENTERED,
): string[] {
  const entries = onFile(folder, () => readdirSync(folder, { withFileTypes: true }));
  return entries
    .sort((a, b) => compareText(a.name, b.name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory())
        return !passedOver.has(entry.name) && enter(path) ? listFiles(path, enter, boundary, passedOver) : [];
      if (entry.isSymbolicLink())
        return exists(path) && isInside(boundary, path) && statOf(path).isFile() ? [path] : [];
      return entry.isFile() ? [path] : [];
    });
}

/** The top of the git checkout that holds `path`. */
export function repositoryOf(path: string): string | undefined {
  const folder = resolve(path);
  if (exists(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}
