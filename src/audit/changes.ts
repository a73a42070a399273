import { type Deployable, fileOf, lineageOf, targetName } from '../gitops/deployable';
import { changeJob, editJobs, removalJobs } from './change-jobs';
import { ClusterManifests } from './cluster-manifests';
import { History, type Revisions } from './history';
import { inputsDiffer, onlyDeclares } from './inputs';
import { type AuditOptions, type Job, instantJob } from './job';
import { Moves } from './moves';
import { type Pair, pairDeployables } from './pairs';
import { withBuildsThatWorked } from './repairs';
import { gapsJob } from './targets';
import { isReachKnown, unappliedJob } from './unapplied';
import { clusterChangeJobs } from './whole-repo/jobs';

/** The jobs of `--base`: one for each deployable whose inputs differ between the revisions. */
export async function changeJobs(
  base: readonly Deployable[],
  after: readonly Deployable[],
  revisions: Revisions,
  options: AuditOptions,
): Promise<Job[]> {
  const history = new History(revisions, options);
  const { deployed: before, notes } = await withBuildsThatWorked(base, after, history);
  const context = {
    ...options,
    manifests: new ClusterManifests(after),
    manifestsAtBase: new ClusterManifests(before),
    moves: new Moves(before),
    history,
  };
  const filesOf = (deployable: Deployable): string[] => [fileOf(deployable), ...(deployable.content.files ?? [])];
  const wasApplied = new Set(before.filter(({ unreached }) => !unreached).flatMap(filesOf));
  const names = new Set(after.map(targetName));
  const identities = new Set(after.map(({ cluster, identity }) => `${cluster} ${identity}`));
  const broken = newlyUnreadable(before, after);

  const knowsReach = isReachKnown(after);
  const checkJob = (next: Deployable, pair: Pair): Job => {
    const job = changeJob(next, pair, context);
    return knowsReach && next.unreached && (pair.old ?? next).unreached ? unappliedJob(job) : job;
  };

  const jobsOf = async (pair: Pair): Promise<Job[]> => {
    const { old, new: next } = pair;
    if (!next) {
      // It was declared twice, and one declaration stays.
      if (!old || identities.has(`${old.cluster} ${old.identity}`)) return [];
      if (lineageOf(old).some((deployable) => broken.has(fileOf(deployable)))) return [];
      return removalJobs(old, pair, targetName(old) + (names.has(targetName(old)) ? '#removed' : ''), context);
    }
    if (next.content.unread) return !old || (await inputsDiffer(old, next)) ? [unreadJob(next)] : [];
    if (broken.has(fileOf(next))) return [changeJob(next, pair, context)];
    // A file that merely stops being applied is no new release.
    if (!old && next.unreached && filesOf(next).some((file) => wasApplied.has(file))) return [];
    const own = (await needsCheck(next, pair))
      ? [checkJob(next, pair)]
      : [...editJobs(next, old), gapsJob(next, { limit: 'unchanged' })];
    return [...own, ...branchJobs(next, old)];
  };
  const jobs = [...notes];
  const pairs = pairDeployables(before, after);
  for (const pair of pairs) jobs.push(...(await jobsOf(pair)));
  return [...jobs, ...clusterChangeJobs(before, after, pairs, context)];
}

/** The loose files whose YAML the change breaks. What they declared is not removed, but unknown. */
function newlyUnreadable(before: readonly Deployable[], after: readonly Deployable[]): Set<string> {
  const failed = after.filter(
    (deployable) => deployable.content.failure && !deployable.declaration && deployable.name === fileOf(deployable),
  );
  const heldObjects = (file: string): boolean =>
    before.some(({ content }) => content.objects?.some(({ origin }) => origin?.file === file));
  return new Set(failed.map(fileOf).filter(heldObjects));
}

async function needsCheck(next: Deployable, { old, deletes, leaves }: Pair): Promise<boolean> {
  // What nothing applies and has never been readable is most likely another tool's template.
  if (next.unreached && !next.declaration && next.content.failure && (!old || old.content.failure)) return false;
  return old ? deletes === true || leaves !== undefined || inputsDiffer(old, next) : !onlyDeclares(next);
}

function unreadJob({ cluster, content: { unread } }: Deployable): Job {
  return instantJob(cluster, () => ({ notChecked: unread && [unread] }));
}

/** The working tree stands for every branch, so it cannot show how two of them differ. */
function branchJobs(next: Deployable, old: Deployable | undefined): Job[] {
  const [from, to, target] = [old?.content.branch, next.content.branch, targetName(next)];
  if (!from || !to || from === to) return [];
  const gap = {
    what: `the move from ${from} to ${to}`,
    why: 'the working tree is taken for both',
    target,
    limit: 'not-given',
  } as const;
  return [instantJob(target, () => ({ notChecked: [gap] }))];
}
