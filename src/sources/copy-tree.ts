import { cpSync, lstatSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { NEVER_ENTERED, onFile } from './files';
import { scratchFolder } from './scratch';

/**
 * A scratch copy of a folder, in which some files have other content. `contents` are by real path. `skipped` are
 * folders that are left out, named as git names them.
 */
export function copyWith(root: string, contents: ReadonlyMap<string, Buffer>, skipped: readonly string[]): string {
  const copy = scratchFolder();
  const isCopied = (path: string): boolean => {
    const stats = lstatSync(path);
    if (!stats.isDirectory()) return stats.isFile() || stats.isSymbolicLink();
    return path === root || !(NEVER_ENTERED.has(basename(path)) || skipped.includes(`${relative(root, path)}/`));
  };
  onFile(root, () => cpSync(root, copy, { recursive: true, verbatimSymlinks: true, filter: isCopied }));
  for (const [path, content] of contents) {
    const file = join(copy, relative(root, path));
    onFile(path, () => {
      rmSync(file, { force: true });
      writeFileSync(file, content);
    });
  }
  return copy;
}
