import { isInstruction } from '../gitops/kinds';
import { type Unit, fileOf, targetName } from '../gitops/unit';
import { CheckError, expectedOnly } from '../model/errors';
import { type Json, sameJson } from '../model/json';
import { type Results, type Target, joinResults } from '../model/report';
import type { Side } from '../model/request';
import { type Resource, indexByKey, keyOf } from '../model/resource';
import { type Comparing, compare } from './compare';
import { checkEnding, deployedSide } from './ending';
import { type AuditOptions, type Job, instantJob } from './job';
import { describeUnit, floatingNote, gapsJob, withTarget } from './list';
import { type Pair, pairUnits } from './pairs';
import { Surroundings } from './surroundings';

/** The jobs of `--base`: one for each unit whose inputs differ between the revisions. */
export async function changeJobs(
  before: readonly Unit[],
  after: readonly Unit[],
  options: AuditOptions,
): Promise<Job[]> {
  const comparing = { ...options, surroundings: new Surroundings(after) };
  const wasApplied = new Set(
    before.flatMap((unit) => (unit.unreached ? [] : [...(unit.payload.files ?? []), fileOf(unit)])),
  );
  const names = new Set(after.map(targetName));
  const jobs: Job[] = [];
  for (const pair of pairUnits(before, after)) {
    const { old, new: next } = pair;
    // A file that merely stops being applied is no new release.
    if (
      next &&
      !old &&
      next.unreached &&
      [fileOf(next), ...(next.payload.files ?? [])].some((file) => wasApplied.has(file))
    )
      continue;
    if (old && !next)
      jobs.push(...removalJobs(old, pair, targetName(old) + (names.has(targetName(old)) ? '#removed' : ''), comparing));
    else if (next && (await hasChanged(pair))) jobs.push(changeJob(next, pair, comparing));
    else if (next) jobs.push(gapsJob(next));
  }
  return jobs;
}

/** It applies nothing but objects that declare other units. */
function onlyDeclares({ payload: { objects, missing = [], pins } }: Unit): boolean {
  return objects !== undefined && pins.length === 0 && missing.length === 0 && objects.every(isInstruction);
}

async function hasChanged({ old, new: next, deletes }: Pair): Promise<boolean> {
  if (!old || !next) return next !== undefined && !onlyDeclares(next);
  return deletes === true || movesInstruction(old, next) || !sameJson(await inputsOf(old), await inputsOf(next));
}

/** Whether the cluster serves an instruction's new API version concerns the unit that applies it. */
function movesInstruction(old: Unit, next: Unit): boolean {
  const before = indexByKey(old.payload.objects?.filter(isInstruction) ?? []);
  const moves = (object: Resource): boolean => (before.get(keyOf(object)) ?? object).apiVersion !== object.apiVersion;
  return next.payload.objects?.some(moves) ?? false;
}

async function inputsOf(unit: Unit): Promise<Json> {
  const { payload, engine, releaseName, namespace, installation = {}, declaration } = unit;
  const inputs = await Promise.resolve().then(payload.inputs).catch(expectedOnly);
  const known =
    inputs instanceof CheckError ? ['unreadable', declaration?.body ?? null, payload.folderDigest?.() ?? null] : inputs;
  const applying = onlyDeclares(unit) ? null : [{ ...engine }, releaseName, namespace, { ...installation }];
  return [known, applying, payload.doubts?.unknown.map(({ what }) => what) ?? []];
}

function removalJobs(old: Unit, { deletes = false, isHidden }: Pair, name: string, comparing: Comparing): Job[] {
  if (onlyDeclares(old) || isHidden || !(old.declaration ?? old.payload.pins[0])) return [];
  if (old.unreached || !old.declaration) {
    const why = 'nothing in the repo applied it, so whether its objects are deleted is unknown';
    return [instantJob(name, () => ({ notChecked: [{ what: `the removal of ${name}`, why, target: name }] }))];
  }
  const target = (): Target => ({ ...describeUnit(old, name), from: old.payload.pins[0]?.pin().version });
  return [
    { name, target, run: async () => withTarget(target(), await checkEnding(old, { name, deletes }, comparing)) },
  ];
}

function changeJob(unit: Unit, { old, deletes }: Pair, comparing: Comparing): Job {
  const name = targetName(unit);
  const target = (): Target => {
    const versions = (each?: Unit): (string | undefined)[] => each?.payload.pins.map(({ pin }) => pin().version) ?? [];
    const [from, to] = [versions(old), versions(unit)];
    const moved = Math.max(
      to.findIndex((version, index) => version !== from[index]),
      0,
    );
    return { ...describeUnit(unit, name, unit.payload.pins[moved]), from: from[moved], to: to[moved] };
  };
  const run = async (): Promise<Results> => {
    const next = await unit.payload.side();
    const changed =
      old && (deletes ? [`${old.declaration?.kind}'s name or namespace`] : installationChanges(old, unit));
    if (old && changed?.length) {
      const ending = await checkEnding(old, { name, deletes: true, changed, successor: unit }, comparing);
      return joinResults([await compare({ target: name, unit, new: next }, comparing), ending]);
    }
    const deployed = old && withoutEndedInstructions(await deployedSide(old, unit), next);
    return compare({ target: name, unit, deployed: old, old: deployed, new: next }, comparing);
  };
  return { name, target, run: async () => joinResults([withTarget(target(), await run()), floatingNote(target())]) };
}

function installationChanges({ installation: before = {} }: Unit, { installation: after = {} }: Unit): string[] {
  return Object.keys(after).filter(
    (key) => before[key] !== undefined && after[key] !== undefined && before[key] !== after[key],
  );
}

/** Each of those is a target of its own. */
function withoutEndedInstructions(old: Side, next: Side): Side {
  if (old.kind !== 'manifests' || next.kind !== 'manifests') return old;
  const kept = new Set(next.resources.map(keyOf));
  return { ...old, resources: old.resources.filter((object) => !isInstruction(object) || kept.has(keyOf(object))) };
}
