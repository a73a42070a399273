import { compareVersions } from '../../deprecations/versions';
import { isFolder, realPathOf } from '../../sources/files';
import {
  type Tag,
  checkoutRoot,
  commitSubjects,
  exportRevision,
  git,
  listTags,
  remoteUrls,
  resolveRef,
} from '../../sources/git';
import { CheckError } from '../../util/errors';
import { type Layout, type ProjectTree, neededPaths, treeAt } from './layout';

/** Gives a revision's files, as far as a project with this layout needs them. */
type Opener = (layout: Layout) => Promise<ProjectTree>;

export interface ReleaseTag extends Tag {
  readonly version: string;
  readonly open: Opener;
}

interface Revision {
  readonly open: Opener;
  readonly tag?: ReleaseTag;
  readonly assumed?: string;
}

/** The two operands of `policy`, and what git knows around them. */
interface Revisions {
  readonly old: Revision;
  readonly new: Revision;
  /** The tags of the same series, newest version first. */
  readonly tags: readonly ReleaseTag[];
  readonly remotes: readonly string[];
  readonly commits?: readonly string[];
}

/** `v1.2.3`, or `shop-1.2.3` in a repository that releases several things. */
const RELEASE_TAG = /^(.*?)v?(\d+\.\d+\.\d+(?:[-+].*)?)$/;

/** Two folders, or two revisions of the repository here. A revision may also be compared with a folder, such as `.`. */
export async function openRevisions(old: string, next: string): Promise<Revisions> {
  if (isFolder(old) && isFolder(next)) {
    return { old: folderAt(old), new: folderAt(next), tags: [], remotes: [] };
  }
  const repo = await checkoutRoot('.');
  if (!repo)
    throw new CheckError(
      `${isFolder(old) ? next : old} is no folder, and there is no git repository here to have it as a revision`,
    );
  const tags = (await listTags(repo)).flatMap((tag) => {
    const version = RELEASE_TAG.exec(tag.name)?.[2];
    return version ? [{ ...tag, version, open: openerOf(repo, tag.commit) }] : [];
  });
  const [before, after] = await Promise.all([revisionOf(repo, old, tags), revisionOf(repo, next, tags)]);
  const series = seriesOf(before.tag ?? after.tag);
  return {
    old: before,
    new: after,
    tags: tags
      .filter((tag) => seriesOf(tag) === series && !/[-+]/.test(tag.version))
      .sort((a, b) => compareVersions(b.version, a.version)),
    remotes: await remoteUrls(repo),
    commits: isFolder(old) ? undefined : await commitSubjects(repo, old, isFolder(next) ? 'HEAD' : next),
  };
}

function seriesOf(tag: Tag | undefined): string {
  return RELEASE_TAG.exec(tag?.name ?? '')?.[1] ?? '';
}

async function revisionOf(repo: string, operand: string, tags: readonly ReleaseTag[]): Promise<Revision> {
  if (isFolder(operand)) return workingTreeAt(repo, operand);
  const commit = await resolveRef(repo, operand);
  const tag = tags.find(({ name }) => name === operand) ?? tags.findLast((candidate) => candidate.commit === commit);
  return { open: openerOf(repo, commit), tag };
}

/** A revision is the whole repository, so a subfolder that is compared with one stands for the whole too. */
async function workingTreeAt(repo: string, folder: string): Promise<Revision> {
  const isSubfolder = realPathOf(folder) !== realPathOf(repo) && (await checkoutRoot(folder)) === repo;
  if (!isSubfolder || (await git(`could not list ${folder}`, folder, ['ls-files'])).length === 0)
    return folderAt(folder);
  return {
    ...folderAt(repo),
    assumed: `${folder} stands for the whole working tree, as the revision is the whole repository`,
  };
}

function folderAt(path: string): Revision {
  const tree = treeAt(path);
  return { open: () => Promise.resolve(tree) };
}

/** A second layout costs a second export only when it needs a file that the first did not. */
function openerOf(repo: string, commit: string): Opener {
  let all: readonly string[] = [];
  let tree: ProjectTree | undefined;
  return async (layout) => {
    const exported = new Set(tree?.paths);
    if (tree && neededPaths(all, layout).every((path) => exported.has(path))) return tree;
    const root = await exportRevision(repo, commit, (paths) => {
      all = paths;
      return neededPaths(paths, layout);
    });
    tree = treeAt(root);
    return tree;
  };
}
