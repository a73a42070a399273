import { structuredPatch } from 'diff';
import { CheckError } from '../util/errors';
import type { ChangedFile } from './changed-files';

/** A patch as `git diff` writes it. `nameOf` gives a file's path from where the patch is applied. */
export function patchOf(files: readonly ChangedFile[], nameOf: (path: string) => string): string {
  return files.map((changed) => filePatch(changed, nameOf(changed.file.path))).join('');
}

function filePatch({ file, text }: ChangedFile, name: string): string {
  if (file.bytes.includes(0))
    throw new CheckError('it is UTF-16, which a patch cannot hold; run --fix without --dry-run', { file: file.name });
  const [before, after] = [file.bytes.toString(), file.encode(text).toString()];
  const { hunks } = structuredPatch('', '', before, after, undefined, undefined, { context: 3 });
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  const [a, b] = [quoted(`a/${name}`), quoted(`b/${name}`)];
  const lines = [
    `diff --git ${a} ${b}`,
    `--- ${a}`,
    `+++ ${b}`,
    ...hunks.flatMap((hunk) => [
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
      ...hunk.lines,
    ]),
  ];
  return `${lines.join('\n')}\n`;
}

function quoted(name: string): string {
  return /[\s"\\]/.test(name) ? JSON.stringify(name) : name;
}
