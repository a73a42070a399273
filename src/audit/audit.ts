import { tmpdir } from 'node:os';
import { join, normalize, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import type { Deployable } from '../gitops/deployable';
import { discover } from '../gitops/discover';
import type { Repo } from '../gitops/repo';
import type { NotChecked } from '../model/finding';
import { type Results, joinResults } from '../model/report';
import type { Waiver } from '../model/waiver';
import { listOf } from '../model/words';
import { Sources } from '../sources/cache';
import { copyWith } from '../sources/copy-tree';
import { exists, isFolder, realPathOf, repositoryOf, statOf } from '../sources/files';
import { exportRevision, ignoredPaths, listTags, remoteUrls } from '../sources/git';
import { mapParallel } from '../sources/parallel';
import { CheckError, messageOf } from '../util/errors';
import { once } from '../util/memoize';
import type { Outcome } from '../verdict/verdict';
import { changeJobs } from './changes';
import type { Revisions } from './history';
import type { AuditOptions, Job } from './job';
import { listJobs } from './list';
import { inReportOrder } from './merge';
import { planJobs } from './plan';
import { refusalJobs } from './refusals';
import { scanJobs } from './scan';
import { isInShard } from './shard';
import { identified } from './shard-identity';
import { subjectOf } from './subject';
import { clusterJobs } from './whole-repo/jobs';
import { sopsJob } from './whole-repo/sops';

/** Audits the GitOps repo at `folder`. A target that cannot be checked is reported as such, and hides no other. */
export async function audit(folder: string, options: AuditOptions): Promise<Outcome> {
  const repo = await withContents(await openRepo(folder, options), options.contents);
  const { subject, notChecked } = await subjectOf(repo.checkout, options);
  const isExcluded = excluding(options.exclude);
  const exported = new Map<string, Promise<string>>();
  const isLeftOut = await orIgnored(repo, isExcluded);
  const rootOf = (commit: string): Promise<string> =>
    once(exported, commit, () => exportRevision(repo.checkout, commit));
  const revisions = subject.base && {
    checkout: repo.checkout,
    base: subject.base.commit,
    deployablesAt: async (commit: string) => deployablesIn(await rootOf(commit), repo, isExcluded),
  };
  const [before, after] = await Promise.all([
    revisions?.deployablesAt(revisions.base) ?? [],
    discover(repo, isLeftOut),
  ]);
  if (before.length + after.length === 0)
    throw new CheckError('it pins no release and holds no manifests', { file: relative('', repo.scope) || '.' });
  const ofFiles =
    options.list || options.to ? [] : [sopsJob(repo, isLeftOut, revisions && (await rootOf(revisions.base)))];
  const jobs = narrowed([...(await jobsOf(before, after, revisions, options)), ...ofFiles], options.only).filter(
    ({ name }) => isInShard(name, options.shard),
  );

  const total = jobs.filter(({ isInstant }) => !isInstant).length;
  let done = 0;
  const results = await mapParallel(
    jobs,
    async (job) => {
      const found = await job.run().catch((error: unknown) => failureOf(job, error));
      if (!job.isInstant) options.onProgress?.(`[${++done}/${total}] ${job.name}`);
      return found;
    },
    options.jobs,
  );
  const joined = joinResults([{ notChecked }, ...results]);
  const waivers = joined.waivers?.map((waiver) => unlessForeign(waiver, repo));
  const ordered = inReportOrder({
    ...joined,
    waivers,
    notChecked: joined.notChecked.map((entry) => withoutLocalPaths(entry, repo)),
  });
  const shard = options.shard && (await identified(options.shard, [before, after], options));
  return { ...ordered, audit: subject, shard };
}

export async function openRepo(folder: string, options: AuditOptions): Promise<Repo> {
  const { offline, list, mirrors, knowledge, serverSide } = options;
  if (!statOf(folder).isDirectory()) throw new CheckError('audit takes a folder', { file: folder });
  const scope = realPathOf(resolve(folder));
  const checkout = repositoryOf(scope);
  const root = checkout ?? scope;
  const sources = new Sources({ offline: offline === true || list === true, mirrors });
  const [remotes, tags] = checkout ? await Promise.all([remoteUrls(checkout), listTags(checkout)]) : [[], []];
  return {
    tree: { root, label: '.' },
    scope,
    checkout: root,
    remotes,
    tags: new Set(tags.map(({ name }) => name)),
    sources,
    knowledge,
    serverSide,
    runsHelmfile: options.helmfile,
  };
}

/** The repo as a copy of its working tree, where some files are to have other content. */
export async function withContents(repo: Repo, contents: AuditOptions['contents']): Promise<Repo> {
  if (!contents?.size) return repo;
  const root = copyWith(repo.checkout, contents, await ignoredPaths(repo.checkout));
  return { ...repo, tree: { root, label: '.' }, scope: join(root, folderOf(repo)) };
}

/** The audited folder, from the top of the repo. */
function folderOf({ tree, scope }: Repo): string {
  return relative(tree.root, scope);
}

function excluding(paths: readonly string[] = []): (name: string) => boolean {
  const patterns = paths.map((pattern) => normalize(pattern).replace(/\/$/, ''));
  return picomatch(
    patterns.flatMap((pattern) => [pattern, `${pattern}/**`]),
    { dot: true },
  );
}

async function jobsOf(
  before: readonly Deployable[],
  after: readonly Deployable[],
  revisions: Revisions | undefined,
  options: AuditOptions,
): Promise<Job[]> {
  if (revisions) return [...(await changeJobs(before, after, revisions, options)), ...refusalJobs(after, before)];
  if (options.list) return listJobs(after);
  const own = options.to ? planJobs(after, options.to, options) : [...scanJobs(after, options), ...refusalJobs(after)];
  return [...own, ...clusterJobs(after, options)];
}

async function deployablesIn(root: string, repo: Repo, isExcluded: (name: string) => boolean): Promise<Deployable[]> {
  const scope = join(root, folderOf(repo));
  return isFolder(scope) ? discover({ ...repo, tree: { root, label: '.' }, scope }, isExcluded) : [];
}

/** What git ignores, such as rendered output, reaches no controller. */
export async function orIgnored(repo: Repo, isExcluded: (name: string) => boolean): Promise<(name: string) => boolean> {
  const audited = `${folderOf(repo)}/`;
  const ignored = (await ignoredPaths(repo.checkout)).filter((path) => !audited.startsWith(path));
  const isIgnored = (name: string): boolean =>
    ignored.some((path) => (path.endsWith('/') ? name.startsWith(path) : name === path));
  return (name) => isExcluded(name) || isIgnored(name);
}

/** A misspelt pattern would pass for a clean run, so it is refused. */
function narrowed(jobs: readonly Job[], only: readonly string[] = []): readonly Job[] {
  if (only.length === 0) return jobs;
  const isWanted = picomatch([...only], { bash: true, dot: true, contains: true });
  const wanted = jobs.flatMap((job) => {
    if (isWanted(job.name)) return job;
    const run = async (): Promise<Partial<Results>> => {
      const results = await job.run();
      return { ...results, findings: results.findings?.filter(({ target }) => isWanted(target)) };
    };
    return job.covers?.some((name) => isWanted(name)) ? { ...job, run } : [];
  });
  if (wanted.length === 0) throw new CheckError(`no target matches --only ${listOf(only)}; --list shows their names`);
  return wanted;
}

function failureOf({ name, target }: Job, error: unknown): Partial<Results> {
  return {
    targets: [target?.() ?? { name }],
    notChecked: [{ what: name, why: messageOf(error), target: name }],
  };
}

/** A manifest that is fetched from another repository is not the user's word. A file of the base may be gone by now. */
function unlessForeign(waiver: Waiver, { checkout }: Repo): Waiver {
  const { location, added, ignored } = waiver;
  const isOwn = !location?.line || added === false || exists(join(checkout, location.file)) || exists(location.file);
  return isOwn || ignored ? waiver : { ...waiver, ignored: 'it is written in another repository' };
}

/** Scratch folders differ from run to run, and mean nothing to the reader. */
function withoutLocalPaths(entry: NotChecked, { checkout }: Repo): NotChecked {
  const scratch = /hermes-check-\w+[/\\]\d+[-/\\]?/g;
  const why = entry.why.replaceAll(join(tmpdir(), 'hermes-check-'), 'hermes-check-').replace(scratch, './');
  return { ...entry, why: why.replaceAll(`${checkout}/`, '') };
}
