// A change that mends or removes what the base had broken. That must be possible, so a broken base is a note.
import { type Deployable, lineageOf, targetName } from '../gitops/deployable';
import { ALL_RESOLVED } from '../gitops/unresolved-inputs';
import { type Results, joinResults } from '../model/report';
import { refOf } from '../model/resource';
import { baseBroken } from '../rules/gitops/broken-base';
import { runRules } from '../rules/run';
import { type CheckError, badInputOnly, isFaultOfInput, messageOf } from '../util/errors';
import type { Earlier, History } from './history';
import { type Job, instantJob } from './job';
import { pairDeployables } from './pairs';
import { explained } from './unresolved';

/** Checks against `old`. If that turns out to be broken, it checks against what worked before it, or against nothing. */
export async function againstWhatWorked(
  old: Deployable | undefined,
  target: string,
  history: History,
  check: (deployed: Deployable | undefined) => Promise<Results>,
): Promise<Results> {
  try {
    return await check(old);
  } catch (error) {
    badInputOnly(error);
    const fault = old && (await history.faultOf(old));
    if (!fault) throw error;
    const earlier = await history.lastWorking(old);
    return joinResults([await check(earlier?.deployable), noteOn(old, target, fault, earlier)]);
  }
}

/**
 * The base's deployables, with the last build that worked in place of each failed one that the change mends or removes.
 * A build that fails hides the releases that it declares, and they run all the same.
 */
export async function withBuildsThatWorked(
  before: readonly Deployable[],
  after: readonly Deployable[],
  history: History,
): Promise<{ deployed: readonly Deployable[]; notes: Job[] }> {
  const isBroken = ({ declaration, unreached, engine, content: { failure } }: Deployable): boolean =>
    Boolean(declaration && !unreached && !engine.helmRelease && failure && isFaultOfInput(failure));
  let deployed = before;
  const notes: Job[] = [];
  for (const { old, new: next } of before.some(isBroken) ? pairDeployables(before, after) : []) {
    const fault = old?.content.failure;
    const earlier = fault && isBroken(old) && !next?.content.failure && (await history.lastWorking(old));
    if (!earlier) continue;
    deployed = replaced(deployed, old, earlier);
    const target = targetName(next ?? old);
    notes.push(instantJob(target, () => noteOn(old, target, fault, earlier)));
  }
  return { deployed, notes };
}

function replaced(all: readonly Deployable[], broken: Deployable, { deployable, below }: Earlier): Deployable[] {
  const applied = new Set(all.filter(({ unreached }) => !unreached).map((each) => `${each.cluster} ${each.identity}`));
  const copies = new Map([[deployable, { ...deployable, parent: broken.parent }]]);
  for (const each of below.toSorted((a, b) => lineageOf(a).length - lineageOf(b).length)) {
    const parent = each.parent && copies.get(each.parent);
    if (parent && !applied.has(`${each.cluster} ${each.identity}`)) copies.set(each, { ...each, parent });
  }
  const restored = [...copies.values()];
  const known = new Set(restored.flatMap(({ identity, content }) => [identity, ...(content.files ?? [])]));
  const wasHidden = ({ unreached, identity, content: { files = [] } }: Deployable): boolean =>
    unreached === true && [identity, ...files].some((name) => known.has(name));
  return [...all.filter((each) => each !== broken && !wasHidden(each)), ...restored];
}

function noteOn(broken: Deployable, target: string, error: CheckError, earlier: Earlier | undefined): Partial<Results> {
  const declaration = broken.declaration && refOf(broken.declaration);
  const fault = messageOf(explained(error, broken.content.unresolved ?? ALL_RESOLVED));
  return runRules([baseBroken], { declaration, fault, workedIn: earlier?.commit }, target);
}
