import { type Unit, fileOf, lineageOf, targetName } from '../gitops/deployable';
import { isInstruction } from '../gitops/kinds';
import { type Results, type Target, joinResults } from '../model/report';
import type { Side } from '../model/request';
import { describeResource, keyOf } from '../model/resource';
import { Surroundings } from './cluster-manifests';
import { type Comparing, compare } from './compare';
import { checkEnding, deployedSide, sayEnding } from './deletion';
import { inputsDiffer, onlyDeclares } from './inputs';
import { type AuditOptions, type Job, instantJob } from './job';
import { Moves } from './moves';
import { type Pair, pairUnits } from './pairs';
import { describeUnit, floatingNote, gapsJob, withTarget } from './targets';

interface Context extends Comparing {
  readonly moves: Moves;
}

/** The jobs of `--base`: one for each unit whose inputs differ between the revisions. */
export async function changeJobs(
  before: readonly Unit[],
  after: readonly Unit[],
  options: AuditOptions,
): Promise<Job[]> {
  const context = { ...options, surroundings: new Surroundings(after), moves: new Moves(before, after) };
  const filesOf = (unit: Unit): string[] => [fileOf(unit), ...(unit.payload.files ?? [])];
  const wasApplied = new Set(before.filter(({ unreached }) => !unreached).flatMap(filesOf));
  const names = new Set(after.map(targetName));
  const identities = new Set(after.map(({ cluster, identity }) => `${cluster} ${identity}`));
  const broken = newlyUnreadable(before, after);

  const jobsOf = async (pair: Pair): Promise<Job[]> => {
    const { old, new: next } = pair;
    if (!next) {
      // It was declared twice, and one declaration stays.
      if (!old || identities.has(`${old.cluster} ${old.identity}`)) return [];
      if (lineageOf(old).some((unit) => broken.has(fileOf(unit)))) return [];
      return removalJobs(old, pair, targetName(old) + (names.has(targetName(old)) ? '#removed' : ''), context);
    }
    if (broken.has(fileOf(next))) return [changeJob(next, pair, context)];
    // A file that merely stops being applied is no new release.
    if (!old && next.unreached && filesOf(next).some((file) => wasApplied.has(file))) return [];
    return [(await needsCheck(next, pair)) ? changeJob(next, pair, context) : gapsJob(next), ...branchJobs(next, old)];
  };
  const jobs: Job[] = [];
  for (const pair of pairUnits(before, after)) jobs.push(...(await jobsOf(pair)));
  return jobs;
}

/** The loose files whose YAML the change breaks. What they declared is not removed, but unknown. */
function newlyUnreadable(before: readonly Unit[], after: readonly Unit[]): Set<string> {
  const failed = after.filter((unit) => unit.payload.failure && !unit.declaration && unit.name === fileOf(unit));
  const heldObjects = (file: string): boolean =>
    before.some(({ payload }) => payload.objects?.some(({ origin }) => origin?.file === file));
  return new Set(failed.map(fileOf).filter(heldObjects));
}

async function needsCheck(next: Unit, { old, deletes, leaves }: Pair): Promise<boolean> {
  // What nothing applies and has never been readable is most likely another tool's template.
  if (next.unreached && !next.declaration && next.payload.failure && (!old || old.payload.failure)) return false;
  return old ? deletes === true || leaves !== undefined || inputsDiffer(old, next) : !onlyDeclares(next);
}

/** The working tree stands for every branch, so it cannot show how two of them differ. */
function branchJobs(next: Unit, old: Unit | undefined): Job[] {
  const [from, to, target] = [old?.payload.branch, next.payload.branch, targetName(next)];
  if (!from || !to || from === to) return [];
  const gap = { what: `the move from ${from} to ${to}`, why: 'the working tree is taken for both', target };
  return [instantJob(target, () => ({ notChecked: [gap] }))];
}

function removalJobs(old: Unit, { deletes = false, isHidden }: Pair, name: string, context: Context): Job[] {
  if (onlyDeclares(old) || isHidden || !(old.declaration ?? old.payload.pins[0])) return [];
  if (old.unreached || !old.declaration) {
    const why = 'nothing in the repo applied it, so whether its objects are deleted is unknown';
    return [instantJob(name, () => ({ notChecked: [{ what: `the removal of ${name}`, why, target: name }] }))];
  }
  const target = (): Target => ({ ...describeUnit(old, name), from: old.payload.pins[0]?.pin().version });
  const run = async (): Promise<Results> => {
    const results = await checkEnding(old, { name, deletes }, context);
    return withTarget(target(), await context.moves.withoutDepartures(results, old));
  };
  return [{ name, target, run }];
}

function changeJob(unit: Unit, pair: Pair, context: Context): Job {
  const name = targetName(unit);
  const target = (): Target => {
    const versions = (each?: Unit): (string | undefined)[] => each?.payload.pins.map(({ pin }) => pin().version) ?? [];
    const [from, to] = [versions(pair.old), versions(unit)];
    const moved = Math.max(
      to.findIndex((version, index) => version !== from[index]),
      0,
    );
    return { ...describeUnit(unit, name, unit.payload.pins[moved]), from: from[moved], to: to[moved] };
  };
  const run = async (): Promise<Results> =>
    joinResults([withTarget(target(), await checkChange(unit, pair, context)), floatingNote(target())]);
  return { name, target, run };
}

async function checkChange(unit: Unit, pair: Pair, context: Context): Promise<Results> {
  const { old: deployed, leaves } = pair;
  const target = targetName(unit);
  const next = await unit.payload.side();
  const changed = causesOfReinstall(unit, pair);
  if (deployed && changed.length > 0) {
    const ending = await checkEnding(deployed, { name: target, deletes: true, changed, successor: unit }, context);
    return joinResults([await compare({ target, unit, new: next }, context), ending]);
  }
  const own = deployed && withoutEndedInstructions(await deployedSide(deployed, unit), next);
  const old = context.moves.withArrivals(own, next, unit);
  const results = await compare({ target, unit, deployed, old, new: next }, context);
  const race = leaves?.declaration && sayEnding(unit, target, { deletes: true, leaves: leaves.declaration });
  return joinResults([await context.moves.withoutDepartures(results, unit), race ?? {}]);
}

/** What changes, if the controller deletes the old unit before it installs the new one. */
function causesOfReinstall({ installation: after = {} }: Unit, { old, deletes, endsWith }: Pair): string[] {
  if (endsWith?.declaration) return [`owner, ${describeResource(endsWith.declaration)},`];
  if (deletes) return [`${old?.declaration?.kind}'s name or namespace`];
  const before = old?.installation ?? {};
  return Object.keys(after).filter((key) => before[key] && after[key] && before[key] !== after[key]);
}

/** Each of those is a target of its own. */
function withoutEndedInstructions(old: Side, next: Side): Side {
  if (old.kind !== 'manifests' || next.kind !== 'manifests') return old;
  const kept = new Set(next.resources.map(keyOf));
  return { ...old, resources: old.resources.filter((object) => !isInstruction(object) || kept.has(keyOf(object))) };
}
