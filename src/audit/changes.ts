import { reinstallCauses } from '../declarations/flux/installation';
import { isGitOpsObject } from '../declarations/kinds';
import { type Deployable, fileOf, lineageOf, targetName } from '../gitops/deployable';
import { type Results, type Target, joinResults } from '../model/report';
import type { Side } from '../model/request';
import { describeResource, keyOf } from '../model/resource';
import { ClusterManifests } from './cluster-manifests';
import { type Comparing, compare } from './compare';
import { checkDeletion, deployedSide, reportDeletion } from './deletion';
import { inputsDiffer, onlyDeclares } from './inputs';
import { type AuditOptions, type Job, instantJob } from './job';
import { Moves } from './moves';
import { type Pair, pairDeployables } from './pairs';
import { describeDeployable, floatingNote, gapsJob, withTarget } from './targets';

interface Context extends Comparing {
  readonly moves: Moves;
}

/** The jobs of `--base`: one for each deployable whose inputs differ between the revisions. */
export async function changeJobs(
  before: readonly Deployable[],
  after: readonly Deployable[],
  options: AuditOptions,
): Promise<Job[]> {
  const context = {
    ...options,
    manifests: new ClusterManifests(after),
    manifestsAtBase: new ClusterManifests(before),
    moves: new Moves(before),
  };
  const filesOf = (deployable: Deployable): string[] => [fileOf(deployable), ...(deployable.content.files ?? [])];
  const wasApplied = new Set(before.filter(({ unreached }) => !unreached).flatMap(filesOf));
  const names = new Set(after.map(targetName));
  const identities = new Set(after.map(({ cluster, identity }) => `${cluster} ${identity}`));
  const broken = newlyUnreadable(before, after);

  const jobsOf = async (pair: Pair): Promise<Job[]> => {
    const { old, new: next } = pair;
    if (!next) {
      // It was declared twice, and one declaration stays.
      if (!old || identities.has(`${old.cluster} ${old.identity}`)) return [];
      if (lineageOf(old).some((deployable) => broken.has(fileOf(deployable)))) return [];
      return removalJobs(old, pair, targetName(old) + (names.has(targetName(old)) ? '#removed' : ''), context);
    }
    if (broken.has(fileOf(next))) return [changeJob(next, pair, context)];
    // A file that merely stops being applied is no new release.
    if (!old && next.unreached && filesOf(next).some((file) => wasApplied.has(file))) return [];
    return [
      (await needsCheck(next, pair)) ? changeJob(next, pair, context) : gapsJob(next, { limit: 'unchanged' }),
      ...branchJobs(next, old),
    ];
  };
  const jobs: Job[] = [];
  for (const pair of pairDeployables(before, after)) jobs.push(...(await jobsOf(pair)));
  return jobs;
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

function removalJobs(old: Deployable, { deletes = false, isHidden }: Pair, name: string, context: Context): Job[] {
  if (onlyDeclares(old) || isHidden || !(old.declaration ?? old.content.pins[0])) return [];
  if (old.unreached || !old.declaration) {
    const why = 'nothing in the repo applied it, so whether its objects are deleted is unknown';
    return [
      instantJob(name, () => ({
        notChecked: [{ what: `the removal of ${name}`, why, target: name, limit: 'not-given' }],
      })),
    ];
  }
  const target = (): Target => ({ ...describeDeployable(old, name), from: old.content.pins[0]?.pin().version });
  const run = async (): Promise<Results> => withTarget(target(), await checkDeletion(old, { name, deletes }, context));
  return [{ name, target, run }];
}

function changeJob(deployable: Deployable, pair: Pair, context: Context): Job {
  const name = targetName(deployable);
  const target = (): Target => {
    const versions = (each?: Deployable): (string | undefined)[] =>
      each?.content.pins.map(({ pin }) => pin().version) ?? [];
    const [from, to] = [versions(pair.old), versions(deployable)];
    const moved = Math.max(
      to.findIndex((version, index) => version !== from[index]),
      0,
    );
    return {
      ...describeDeployable(deployable, name, deployable.content.pins[moved]),
      from: from[moved],
      to: to[moved],
    };
  };
  const run = async (): Promise<Results> =>
    joinResults([withTarget(target(), await checkChange(deployable, pair, context)), floatingNote(target())]);
  return { name, target, run };
}

async function checkChange(deployable: Deployable, pair: Pair, context: Context): Promise<Results> {
  const { old: deployed, leaves } = pair;
  const target = targetName(deployable);
  const changed = causesOfReinstall(deployable, pair);
  const next = await deployable.content.side(deployed && changed.length === 0 ? 'upgrade' : 'install');
  if (deployed && changed.length > 0) {
    const deletion = await checkDeletion(
      deployed,
      { name: target, deletes: true, changed, successor: deployable },
      context,
    );
    return joinResults([await compare({ target, deployable, replaces: deployed, new: next }, context), deletion]);
  }
  const own = deployed && withoutRemovedDeclarations(await deployedSide(deployed, deployable), next);
  const old = context.moves.withArrivals(own, next, deployable);
  const results = await compare({ target, deployable, deployed, old, new: next }, context);
  const race = leaves?.declaration && reportDeletion(deployable, target, { deletes: true, leaves: leaves.declaration });
  return joinResults([results, race ?? {}]);
}

/** What changes, if the controller deletes the old deployable before it installs the new one. */
function causesOfReinstall({ installation }: Deployable, { old, deletes, endsWith }: Pair): string[] {
  if (endsWith?.declaration) return [`owner, ${describeResource(endsWith.declaration)},`];
  if (deletes) return [`${old?.declaration?.kind}'s name or namespace`];
  return reinstallCauses(old?.installation, installation);
}

/** A HelmRelease, Kustomization or Application that goes is a target of its own. */
function withoutRemovedDeclarations(old: Side, next: Side): Side {
  if (old.kind !== 'manifests' || next.kind !== 'manifests') return old;
  const kept = new Set(next.resources.map(keyOf));
  return { ...old, resources: old.resources.filter((object) => !isGitOpsObject(object) || kept.has(keyOf(object))) };
}
