import { realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import picomatch from 'picomatch';
import { discover } from '../gitops/discover';
import type { Repo } from '../gitops/repo';
import { CheckError, messageOf } from '../model/errors';
import type { NotChecked } from '../model/finding';
import { type Results, joinResults } from '../model/report';
import { Sources } from '../sources/cache';
import { isFolder, onFile, repositoryOf } from '../sources/files';
import { exportRevision, remoteUrls } from '../sources/git';
import { mapParallel } from '../sources/parallel';
import { changeJobs } from './changes';
import type { AuditOptions, Job } from './job';
import { listJobs } from './list';
import { inReportOrder } from './merge';
import { planJobs } from './plan';
import { scanJobs } from './scan';
import { isInShard } from './shard';

/** Audits the GitOps repo at `folder`. A target that cannot be checked is reported as such, and hides no other. */
export async function audit(folder: string, options: AuditOptions): Promise<Results> {
  const repo = await openRepo(folder, options);
  const isWanted = options.only
    ? picomatch([...options.only], { bash: true, dot: true, contains: true })
    : (): boolean => true;
  const jobs = (await jobsOf(repo, options)).filter(({ name }) => isWanted(name) && isInShard(name, options.shard));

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
  const joined = joinResults(results);
  return inReportOrder({ ...joined, notChecked: joined.notChecked.map((entry) => withoutLocalPaths(entry, repo)) });
}

async function openRepo(folder: string, { offline, list, mirrors }: AuditOptions): Promise<Repo> {
  const scope = onFile(folder, () => realpathSync(folder));
  if (!isFolder(scope)) throw new CheckError('audit takes a folder', { file: folder });
  const checkout = repositoryOf(scope);
  const root = checkout ?? scope;
  const sources = new Sources({ offline: offline === true || list === true, mirrors });
  return {
    tree: { root, label: '.' },
    scope,
    checkout: root,
    remotes: checkout ? await remoteUrls(checkout) : [],
    sources,
  };
}

async function jobsOf(repo: Repo, options: AuditOptions): Promise<Job[]> {
  const isExcluded = picomatch(
    (options.exclude ?? []).flatMap((pattern) => [pattern, `${pattern.replace(/\/$/, '')}/**`]),
    { dot: true },
  );
  if (options.base !== undefined) {
    const root = await exportRevision(repo.checkout, options.base);
    const base = { ...repo, tree: { root, label: '.' }, scope: join(root, relative(repo.checkout, repo.scope)) };
    const [before, after] = await Promise.all([
      isFolder(base.scope) ? discover(base, isExcluded) : [],
      discover(repo, isExcluded),
    ]);
    return changeJobs(before, after, options);
  }
  const units = await discover(repo, isExcluded);
  if (units.length === 0)
    throw new CheckError('it holds no manifests or charts', { file: relative('', repo.scope) || '.' });
  if (options.list) return listJobs(units);
  return options.to ? planJobs(units, options.to, options) : scanJobs(units, options);
}

function failureOf({ name, target }: Job, error: unknown): Partial<Results> {
  return {
    targets: [target?.() ?? { name }],
    notChecked: [{ what: name, why: messageOf(error), target: name, blocking: true }],
  };
}

/** Scratch folders differ from run to run, and mean nothing to the reader. */
function withoutLocalPaths(entry: NotChecked, { checkout }: Repo): NotChecked {
  const scratch = /hermes-check-\w+[/\\]\d+[-/\\]?/g;
  const why = entry.why.replaceAll(join(tmpdir(), 'hermes-check-'), 'hermes-check-').replace(scratch, './');
  return { ...entry, why: why.replaceAll(`${checkout}/`, '') };
}
