import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { NotChecked } from '../../model/finding';
import { listOf } from '../../model/words';
import { exists, isFolder, listFiles, readBytes } from '../../sources/files';
import { unique } from '../../util/collections';

/**
 * Flux runs a Job again only when its template changes, and the stamp is what changes it: a generated ConfigMap of the
 * app's files. A file that the stamp lacks could change unchecked. `files` count from `root`.
 */
export function gapsInStamp(stamp: string, root: string, files: readonly string[]): NotChecked[] {
  const stamped = new Set(listFiles(stamp).map(digestOf));
  const missing = unique(files).flatMap((file) => {
    const path = join(root, file);
    // A remote resource is no file here, and a folder stands for a kustomization that Flux generates.
    if (!exists(path)) return [];
    if (isFolder(path)) return [join(file, 'kustomization.yaml')];
    return stamped.has(digestOf(path)) ? [] : [file];
  });
  if (missing.length === 0) return [];
  const why = "the gate's configMapGenerator does not hold it, so a change there would not run the gate again";
  return [{ what: `later changes to ${listOf(missing, 10)}`, why }];
}

function digestOf(file: string): string {
  return createHash('sha256').update(readBytes(file)).digest('hex');
}
