// `audit --to --fix`: each pin goes to its highest version that passes once the values are fixed.
import type { ChangedFile } from '../../fix/changed-files';
import { withPinAt } from '../../fix/pins';
import type { Fixed } from '../../fix/upgrade';
import { type Deployable, targetName } from '../../gitops/deployable';
import type { FixSummary } from '../../model/fix-summary';
import { type Pin, type Results, type Target, joinResults } from '../../model/report';
import { mapParallel } from '../../sources/parallel';
import { groupBy } from '../../util/collections';
import { formatLocation } from '../../util/location';
import { CheckError, expectedOnly } from '../../util/errors';
import { type Outcome, buildReport } from '../../verdict/verdict';
import { ClusterManifests } from '../cluster-manifests';
import { compare } from '../compare';
import type { AuditOptions, Revise } from '../job';
import { inReportOrder } from '../merge';
import { pairDeployables } from '../pairs';
import { pinsOf } from '../targets';
import { splitVersion } from '../versions';
import { clusterJobs } from '../whole-repo/jobs';
import { type Fixes, searching, summariesOf, toldOf } from './search';
import { settle } from './settle';
import type { WorkingTree } from './working-tree';

/** One written pin. Several releases may go by it. */
interface Move {
  readonly pin: Pin;
  readonly version: string;
  /** Why it is not made. */
  why?: string;
}

/** The check of one release whose pin moves. */
interface Checked {
  readonly name: string;
  readonly places: readonly string[];
  readonly results: Results;
}

/** `planned` is the audit that found how far each pin can go. */
export async function movePins(tree: WorkingTree, planned: Outcome, options: AuditOptions): Promise<Fixed<Outcome>> {
  const moves = movesIn(planned.targets);
  const deployed = await tree.deployablesWith([]);
  for (;;) {
    const pins = writtenPins(moves, tree);
    const fixes: Fixes = new Map();
    const check = async (files: readonly ChangedFile[], revise: Revise): Promise<Checked[]> =>
      pins.length === 0 ? [] : checkMoved(deployed, await tree.deployablesWith(files), { ...options, revise });
    const trial = await check(pins, searching(tree.open, fixes));
    const isTrial = [...fixes.values()].some((fix) => 'plan' in fix && fix.plan.accepted.length > 0);
    const files = await settle(tree, fixes, options, pins);
    const checked = isTrial ? await check(files, toldOf(fixes)) : trial;

    const failed = checked.filter(
      ({ results }) => buildReport('audit', { ...results, partial: true }, options.judgement).verdict !== 'pass',
    );
    const made = [...moves].filter(([, { why }]) => !why);
    for (const [place, move] of made) {
      const failure = failed.find(({ places }) => places.includes(place));
      if (failure) move.why = `${failure.name} would not pass with ${move.version} and the other changes in place`;
      else if (!checked.some(({ places }) => places.includes(place))) move.why = 'something else overrides the pin';
    }
    if (made.some(([, { why }]) => why)) continue;
    const whole = await wholeRepoOf(await tree.deployablesWith(files), planned, options);
    const result = joinResults([...checked.map(({ results }) => results), whole]);
    return { results: outcomeOf(planned, moves, result, summariesOf(fixes)), files };
  }
}

function placeOf({ location, chart }: Pin): string {
  return `${formatLocation(location)} ${chart}`;
}

/** A pin that releases share goes no further than all of them can. */
function movesIn(targets: readonly Target[]): Map<string, Move> {
  const pinned = targets.flatMap(({ pin, plan, from }) =>
    pin && plan ? { pin, from, to: plan.highestPassing ?? from } : [],
  );
  const moves = [...groupBy(pinned, ({ pin }) => placeOf(pin))].flatMap(([place, sharers]) => {
    const order = (a = '', b = ''): number => splitVersion(a)?.version.compare(splitVersion(b)?.version ?? b) ?? 0;
    const [{ pin, from }] = sharers;
    const [version] = sharers.map(({ to }) => to).toSorted(order);
    return version === undefined || version === from ? [] : [[place, { pin, version }] as const];
  });
  return new Map(moves);
}

function writtenPins(moves: ReadonlyMap<string, Move>, { open }: WorkingTree): ChangedFile[] {
  let files: ChangedFile[] = [];
  for (const move of [...moves.values()].filter(({ why }) => !why)) {
    const written = withPinAt(files, move.pin, move.version, open);
    if ('why' in written)
      move.why = `${written.why}. Move the pin to ${move.version} yourself, then run --base HEAD --fix`;
    else files = written;
  }
  return files;
}

async function checkMoved(
  before: readonly Deployable[],
  after: readonly Deployable[],
  options: AuditOptions,
): Promise<Checked[]> {
  const comparing = { ...options, manifests: new ClusterManifests(after) };
  const moved = pairDeployables(before, after).flatMap(({ old, new: next }) => {
    const versions = next ? pinsOf(next).map(({ pin }) => pin.pin().version) : [];
    const pins = old ? pinsOf(old).filter(({ pin }, index) => pin.pin().version !== versions[index]) : [];
    return old && next && pins.length > 0 ? { old, next, pins } : [];
  });
  const checkOne = async ({ old, next, pins }: (typeof moved)[number]): Promise<Checked> => {
    const name = pins[0]?.name ?? targetName(next);
    const found = await Promise.all([old.content.side(), next.content.side('upgrade')])
      .then(([from, to]) => compare({ target: name, deployable: next, deployed: old, old: from, new: to }, comparing))
      .catch(expectedOnly);
    const results =
      found instanceof CheckError
        ? joinResults([{ notChecked: [{ what: name, why: found.message, target: name }] }])
        : found;
    return { name, places: pins.map(({ pin }) => placeOf(pin.pin())), results };
  };
  return mapParallel(moved, checkOne, options.jobs);
}

/** What the rules on a whole cluster say of the targets that were audited. */
async function wholeRepoOf(
  deployables: readonly Deployable[],
  planned: Outcome,
  options: AuditOptions,
): Promise<Partial<Results>> {
  const audited = new Set([
    ...planned.targets.map(({ name }) => name),
    ...planned.findings.map(({ target }) => target),
  ]);
  const { findings, waivers, secrets } = joinResults(
    await mapParallel(clusterJobs(deployables, options), (job) => job.run(), options.jobs),
  );
  return { findings: findings.filter(({ target }) => audited.has(target)), waivers, secrets };
}

/** The findings are those of the repo as it will be. Each target's plan still says what keeps it from going further. */
function outcomeOf(
  planned: Outcome,
  moves: ReadonlyMap<string, Move>,
  result: Results,
  summaries: ReadonlyMap<string, FixSummary>,
): Outcome {
  const targets = planned.targets.map((target): Target => {
    const { pin, version, why } = (target.pin && moves.get(placeOf(target.pin))) ?? {};
    const standing = { ...target, objects: undefined, changes: undefined, notes: undefined };
    if (!pin || !version) return { ...standing, to: target.from, fix: target.plan && { changed: [], left: [] } };
    if (why) return { ...standing, to: target.from, fix: { changed: [], left: [{ why, location: pin.location }] } };
    const { objects, changes, notes } = result.targets.find(({ name }) => name === target.name) ?? {};
    const fix = { changed: [], left: [], ...summaries.get(target.name), pin: { version, location: pin.location } };
    return { ...standing, to: version, objects, changes, notes, fix };
  });
  const others = result.targets.filter(({ name }) => !targets.some((target) => target.name === name));
  // A version that could not be checked may have been the one to move to.
  const open = planned.notChecked.filter(
    ({ target, limit }) => !limit || !planned.targets.find(({ name }) => name === target)?.plan,
  );
  const ordered = inReportOrder({
    ...result,
    targets: [...targets, ...others.map((target) => ({ ...target, fix: summaries.get(target.name) }))],
    notChecked: [...open, ...result.notChecked],
    secrets: [...planned.secrets, ...result.secrets],
  });
  return { ...planned, ...ordered };
}
