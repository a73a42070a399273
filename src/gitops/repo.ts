// The audited repo, and whether a git source is that repo or has to be fetched.
import { basename, dirname, join, resolve } from 'node:path';
import type { DeprecationCatalog } from '../model/catalog';
import { type GitSource, versionsAmong } from '../model/git-source';
import type { Sources } from '../sources/cache';
import { exists, isInside } from '../sources/files';
import { exportRevision, findCommit } from '../sources/git';
import type { Place, Tree } from '../sources/tree';
import { isOnThisMachine, repositoryId } from '../util/address';
import { once } from '../util/memoize';
import { isExactVersion, isRange, newestIn } from '../util/version-range';

/** One revision of the audited repo. */
export interface Repo {
  readonly tree: Tree;
  /** The folder that was asked about: the top of `tree`, or one below it. */
  readonly scope: string;
  /** The top of the working tree, whichever revision `tree` holds. */
  readonly checkout: string;
  /** The addresses of its git remotes. */
  readonly remotes: readonly string[];
  /** The names of its git tags. */
  readonly tags: ReadonlySet<string>;
  readonly sources: Sources;
  /** Tells the controllers' versions. */
  readonly knowledge?: DeprecationCatalog;
  /** Whether the HelmReleases that do not say so themselves were last applied server-side. */
  readonly serverSide?: boolean;
  /** The user's helmfile may evaluate it, and so run its commands. */
  readonly runsHelmfile?: boolean;
}

/** Whether a source names a tag or a commit. A tag without a digit, such as `stable`, is one that moves like a branch. */
export function isFixed(repo: Repo, { url, revision, isTag }: GitSource): boolean {
  if (repo.tags.has(revision) && /\d/.test(revision) && isThisRepo(repo, url)) return true;
  return isTag === true || isExactVersion(revision) || /^[\da-f]{7,}$|^refs\/tags\/|\D-v?\d+\.\d+\.\d+$/.test(revision);
}

function isThisRepo({ remotes, checkout, sources }: Repo, url: string): boolean {
  const local = sources.mirrorOf(url) ?? url;
  if (isOnThisMachine(local) && resolve(local.replace(/^file:\/\/|\/\.git$/g, '')) === checkout) return true;
  return remotes.some((remote) => repositoryId(remote) === repositoryId(url));
}

/** The folder, from the audited one up, from which `path` leads somewhere. */
export function rootHolding({ tree, scope }: Repo, path: string): Place | undefined {
  for (let root = scope; ; root = dirname(root)) {
    if (exists(join(root, path)) && isInside(tree.root, join(root, path))) return { tree, path: root };
    if (root === tree.root) return undefined;
  }
}

export function isTopPath(path: string): boolean {
  return /^[./]*$/.test(path);
}

/**
 * The source's top folder, when the source is this revision of this repo: it follows a branch, and its address is a
 * remote's. A fork or a copy has other remotes, so it also counts when `path` is here.
 */
export function localRoot(repo: Repo, source: GitSource, path: string): Place | undefined {
  if (isFixed(repo, source) || isRange(source.revision)) return undefined;
  if (isThisRepo(repo, source.url)) return rootHolding(repo, path) ?? { tree: repo.tree, path: repo.tree.root };
  if (repo.sources.mirrorOf(source.url)) return undefined;
  const names = [...repo.remotes, repo.checkout].map((address) => basename(repositoryId(address)));
  return !isTopPath(path) || names.includes(basename(repositoryId(source.url))) ? rootHolding(repo, path) : undefined;
}

const exported = new Map<string, Promise<string>>();

/** The top folder of a source that is not this revision of this repo. */
export async function fetchRoot(repo: Repo, source: GitSource): Promise<Place> {
  const { url } = source;
  const { sources, checkout } = repo;
  const ref = await resolveRevision(sources, source);
  const commit = isThisRepo(repo, url) ? await findCommit(checkout, ref) : undefined;
  const root = commit && (await once(exported, commit, () => exportRevision(checkout, commit)));
  const tree = root ? { root, label: `@${ref}` } : await sources.revision(url, ref);
  return { tree, path: tree.root };
}

/** The branch, tag or commit that a source names. A range gives the newest tag in it. */
export async function resolveRevision(sources: Sources, source: GitSource): Promise<string> {
  const { url, revision, tagPrefix = '' } = source;
  return (
    tagPrefix + (isRange(revision) ? newestIn(versionsAmong(await sources.tags(url), source), revision) : revision)
  );
}
