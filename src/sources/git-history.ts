// Where a change starts, and what came before that.
import { findCommit, git, query, resolveRef } from './git';

export interface MergeBase {
  readonly commit: string;
  /** Why the two have no known commit in common. `commit` is then the revision itself. */
  readonly unknown?: 'shallow' | 'unrelated';
}

/** The newest commit that the working tree shares with a revision. What that revision gained since is not the change's. */
export async function mergeBaseWith(repo: string, ref: string): Promise<MergeBase> {
  const [tip, head, merging] = await Promise.all([
    resolveRef(repo, ref),
    findCommit(repo, 'HEAD'),
    findCommit(repo, 'MERGE_HEAD'),
  ]);
  if (!head || head === tip) return { commit: tip };
  const args = ['merge-base', tip, head, ...(merging ? [merging] : [])];
  const shared = await query(`could not find the merge base with ${ref}`, repo, args);
  if (shared) return { commit: shared.toString().trim() };
  if ((await recordedParents(repo, head)).includes(tip)) return { commit: tip };
  const isShallow = await git('could not open the repository', repo, ['rev-parse', '--is-shallow-repository']);
  return { commit: tip, unknown: isShallow.toString().trim() === 'true' ? 'shallow' : 'unrelated' };
}

/** A shallow clone hides a commit's parents from every command, but its text still names them. */
async function recordedParents(repo: string, commit: string): Promise<string[]> {
  const [headers = ''] = (await git(`could not read ${commit}`, repo, ['cat-file', 'commit', commit]))
    .toString()
    .split('\n\n');
  return [...headers.matchAll(/^parent (\w+)$/gm)].map(([, parent = '']) => parent);
}

/** The commit before each of the last `count` that touched some paths, or any path, newest first along one branch. */
export async function commitsBeforeEdits(
  repo: string,
  from: string,
  paths: readonly string[],
  count: number,
): Promise<string[]> {
  const args = ['log', '--no-show-signature', '--first-parent', `--max-count=${count}`, '--format=%P', from, '--'];
  const listing = await git('could not list commits', repo, [...args, ...paths]);
  return listing.toString().match(/^\w+/gm) ?? [];
}
