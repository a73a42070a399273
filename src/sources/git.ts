import { mkdirSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { groupBy } from '../util/collections';
import { CheckError, SystemFailure } from '../util/errors';
import { LIMITS } from '../util/limits';
import { exists, isInside, onFile, repositoryOf } from './files';
import { type Finished, type RunOptions, complaintOf, run } from './process';
import { scratchFolder } from './scratch';

export interface Tag {
  readonly name: string;
  readonly commit: string;
  /** `2026-07-28`: when an annotated tag was made, else when its commit was. */
  readonly date: string;
}

interface TreeEntry {
  /** The repository or submodule that stores it. */
  readonly repo: string;
  readonly path: string;
  readonly id: string;
  readonly size: number;
  readonly link: boolean;
}

const SAFE_SETTINGS = ['--literal-pathspecs', '-c', 'core.fsmonitor=false', '-c', 'core.hooksPath=/dev/null'];

// Transports such as `ext::` run a program that the address names.
const SAFE_ENVIRONMENT = { GIT_TERMINAL_PROMPT: '0', GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file' };

function runGit(repo: string, args: readonly string[], options: RunOptions = {}): Promise<Finished> {
  return run('git', ['-C', repo, ...SAFE_SETTINGS, ...args], {
    ...options,
    env: { ...SAFE_ENVIRONMENT, ...options.env },
  });
}

/** The output of a git command that has to succeed. `doing` starts the error message. */
export async function git(doing: string, repo: string, args: readonly string[], options?: RunOptions): Promise<Buffer> {
  const finished = await runGit(repo, args, options);
  if (finished.code === 0) return finished.stdout;
  // A server may turn git away, which is an answer. Every other command works on this machine alone.
  const isTurnedAway = finished.code <= 128 && (args[0] === 'fetch' || args[0] === 'ls-remote');
  throw new (isTurnedAway ? CheckError : SystemFailure)(`${doing}: ${complaintOf(finished)}`);
}

/** The output of a query, or undefined when git finds nothing, which it tells by a silent exit code 1. */
export async function query(doing: string, repo: string, args: readonly string[]): Promise<Buffer | undefined> {
  const finished = await runGit(repo, args);
  if (finished.code === 0) return finished.stdout;
  if (finished.code === 1 && !/^(?:error|fatal):/m.test(finished.stderr)) return undefined;
  throw new SystemFailure(`${doing}: ${complaintOf(finished)}`);
}

/** The top of the checkout that holds `folder`, if one does. */
export async function checkoutRoot(folder: string): Promise<string | undefined> {
  if (repositoryOf(folder) === undefined) return undefined;
  return (await git('could not open the repository', folder, ['rev-parse', '--show-toplevel']))
    .toString()
    .replace(/\n$/, '');
}

/** The addresses of a checkout's remotes. */
export async function remoteUrls(repo: string): Promise<string[]> {
  const listing = await query('could not list remotes', repo, [
    'config',
    '--get-regexp',
    String.raw`^remote\..*\.url$`,
  ]);
  return listing ? linesOf(listing).map((line) => line.slice(line.indexOf(' ') + 1)) : [];
}

/** The untracked files that git ignores, and with a closing slash the folders. Outside a checkout there are none. */
export async function ignoredPaths(repo: string): Promise<string[]> {
  if (repositoryOf(repo) === undefined) return [];
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  return (await git('could not list ignored files', repo, args)).toString().split('\0').filter(Boolean);
}

/** The commit that a branch, tag or other revision names, or undefined when the repository has none such. */
export async function findCommit(repo: string, ref: string): Promise<string | undefined> {
  if (ref.startsWith('-')) throw new CheckError(`${ref} is no git revision: it starts with "-"`);
  const commit = await query(`could not resolve ${ref}`, repo, ['rev-parse', '--verify', '--quiet', `${ref}^{commit}`]);
  return commit?.toString().trim();
}

export async function resolveRef(repo: string, ref: string): Promise<string> {
  const commit = await findCommit(repo, ref);
  if (!commit) throw new CheckError(`git has no revision ${ref} here; a shallow clone may need to fetch it first`);
  return commit;
}

/** The tags that name a commit, oldest first. */
export async function listTags(repo: string): Promise<Tag[]> {
  const format = '%(refname:strip=2) %(creatordate:short) %(objectname) %(*objectname)';
  const args = ['for-each-ref', '--sort=creatordate', `--format=${format}`, 'refs/tags'];
  return linesOf(await git('could not list tags', repo, args)).flatMap((line) => {
    const [name, date, object, tagged] = line.split(' ');
    return name && date && object ? [{ name, date, commit: tagged || object }] : [];
  });
}

/** The subjects of the commits that `to` has and `from` lacks, newest first. */
export async function commitSubjects(repo: string, from: string, to: string): Promise<string[]> {
  const range = `${await resolveRef(repo, from)}..${await resolveRef(repo, to)}`;
  return linesOf(await git('could not list commits', repo, ['log', '--no-show-signature', '--format=%s', range, '--']));
}

/** Chooses among the paths of a revision's files. */
export type Selection = (paths: readonly string[]) => readonly string[];

/**
 * Writes a revision's files, or a selection of them, to a scratch folder that stands for the top of the repository.
 * They are read as stored: a checkout or `git archive` would run filters and obey the revision's own attributes.
 */
export async function exportRevision(repo: string, ref: string, select: Selection = (paths) => paths): Promise<string> {
  const all = await listTree(repo, await resolveRef(repo, ref));
  const selected = new Set(select(all.map(({ path }) => path)));
  const wanted = all.filter(({ path }) => selected.has(path));
  // A link may lead to any other file.
  const entries = wanted.some(({ link }) => link) ? all : wanted;
  const folder = scratchFolder();
  // Every folder and file exists before the first link does, so nothing is written through one.
  for (const parent of new Set(entries.map(({ path }) => dirname(join(folder, path))))) {
    onFile(parent, () => mkdirSync(parent, { recursive: true }));
  }
  const links = new Map<string, Buffer>();
  const isTooLarge = ({ size }: TreeEntry): boolean => size > LIMITS.fileBytes;
  for (const { path, size } of entries.filter(isTooLarge)) writeHollow(join(folder, path), size);
  for (const [store, stored] of groupBy(
    entries.filter((entry) => !isTooLarge(entry)),
    (entry) => entry.repo,
  )) {
    for (const batch of inBatches(stored)) {
      for (const [entry, content] of await readBlobs(store, batch)) {
        const file = join(folder, entry.path);
        if (entry.link) links.set(file, content);
        else onFile(file, () => writeFileSync(file, content));
      }
    }
  }
  for (const [file, target] of links) onFile(file, () => symlinkSync(target, file));
  for (const file of links.keys()) if (!exists(file) || !isInside(folder, file)) rmSync(file);
  return folder;
}

/** A file over the limit keeps its size and no content. It takes no room, and whatever needs it is told its name. */
function writeHollow(file: string, size: number): void {
  onFile(file, () => {
    writeFileSync(file, '');
    truncateSync(file, size);
  });
}

async function listTree(repo: string, commit: string): Promise<TreeEntry[]> {
  const args = ['ls-tree', '-r', '-l', '-z', '--full-tree', commit];
  const listing = (await git(`could not read revision ${commit}`, repo, args)).toString();
  if (listing && !listing.endsWith('\0')) throw new SystemFailure(`git listed only part of revision ${commit}`);
  const entries: TreeEntry[] = [];
  for (const line of listing.split('\0')) {
    const [, mode, type, id, size, path] = /^(\d+) (\w+) (\w+) +(\S+)\t(.*)$/s.exec(line) ?? [];
    if (!id || !path) continue;
    if (path.split(/[/\\]/).some((step) => /^(?:\.\.|\.git)$/i.test(step))) {
      throw new CheckError(`revision ${commit} holds the forbidden path ${path}`);
    }
    if (type === 'blob') entries.push({ repo, path, id, size: Number(size), link: mode === '120000' });
    else for (const entry of await listSubmodule(repo, path, id)) entries.push(entry);
  }
  return entries;
}

/** A submodule's files, if it is checked out and has that commit. */
async function listSubmodule(repo: string, path: string, commit: string): Promise<TreeEntry[]> {
  const folder = join(repo, path);
  if (!exists(join(folder, '.git')) || !isInside(repo, folder) || !(await findCommit(folder, commit))) return [];
  return (await listTree(folder, commit)).map((entry) => ({ ...entry, path: `${path}/${entry.path}` }));
}

/** Keeps each answer of git's well below the limit on a program's output. */
function* inBatches(entries: readonly TreeEntry[]): Generator<TreeEntry[]> {
  let batch: TreeEntry[] = [];
  let bytes = 0;
  for (const entry of entries) {
    batch.push(entry);
    bytes += entry.size;
    if (bytes < LIMITS.fileBytes) continue;
    yield batch;
    batch = [];
    bytes = 0;
  }
  if (batch.length > 0) yield batch;
}

async function readBlobs(repo: string, entries: readonly TreeEntry[]): Promise<[TreeEntry, Buffer][]> {
  const input = entries.map(({ id }) => `${id}\n`).join('');
  const output = await git('could not read the revision', repo, ['cat-file', '--batch'], { input });
  let offset = 0;
  return entries.map((entry) => {
    const header = `${entry.id} blob ${entry.size}\n`;
    const start = offset + header.length;
    const end = start + entry.size;
    if (output.toString('latin1', offset, start) !== header || end > output.length) {
      throw new SystemFailure(`git did not give the content of ${entry.path}`);
    }
    offset = end + 1;
    return [entry, output.subarray(start, end)];
  });
}

function linesOf(output: Buffer): string[] {
  return output.toString().split('\n').filter(Boolean);
}
