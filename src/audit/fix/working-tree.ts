// The working tree as it is, and as it would be with some files changed.
import type { ChangedFile } from '../../fix/changed-files';
import { type OpenFile, filesOfRepo } from '../../fix/user-files';
import type { Deployable } from '../../gitops/deployable';
import { discover } from '../../gitops/discover';
import { realPathOf } from '../../sources/files';
import { openRepo, orIgnored, withContents } from '../audit';
import type { AuditOptions } from '../job';

export interface WorkingTree {
  readonly open: OpenFile;
  /** Of the whole repo: what `--exclude` or the audited folder leaves out may share a file all the same. */
  deployablesWith(files: readonly ChangedFile[]): Promise<Deployable[]>;
}

export async function openWorkingTree(folder: string, options: AuditOptions): Promise<WorkingTree> {
  const audited = await openRepo(folder, options);
  const repo = { ...audited, scope: audited.checkout };
  const isIgnored = await orIgnored(repo, () => false);
  return {
    open: filesOfRepo(repo.checkout),
    deployablesWith: async (files) => discover(await withContents(repo, contentsOf(files)), isIgnored),
  };
}

export function contentsOf(files: readonly ChangedFile[]): Map<string, Buffer> {
  return new Map(files.map(({ file, text }) => [realPathOf(file.path), file.encode(text)]));
}
