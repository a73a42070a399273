// The work on one deployable that a change adds, alters or removes.
import { reinstallCauses } from '../declarations/flux/installation';
import { isGitOpsObject } from '../declarations/kinds';
import { type Deployable, targetName } from '../gitops/deployable';
import { type Results, type Target, joinResults } from '../model/report';
import type { Side } from '../model/request';
import { describeResource, keyOf } from '../model/resource';
import { describeEdits, editedFields, summarized } from './change-summary';
import { type Comparing, compare } from './compare';
import { checkDeletion, deployedSide, reportDeletion } from './deletion';
import type { History } from './history';
import { onlyDeclares } from './inputs';
import { type Job, instantJob } from './job';
import type { Moves } from './moves';
import type { Pair } from './pairs';
import { againstWhatWorked } from './repairs';
import { describeDeployable, floatingNote, withTarget } from './targets';

export interface Context extends Comparing {
  readonly moves: Moves;
  readonly history: History;
}

export function removalJobs(
  old: Deployable,
  { deletes = false, isHidden }: Pair,
  name: string,
  context: Context,
): Job[] {
  if (onlyDeclares(old) || isHidden || !(old.declaration ?? old.content.pins[0])) return [];
  if (old.unreached || !old.declaration) {
    const why = 'nothing in the repo applied it, so whether its objects are deleted is unknown';
    return [
      instantJob(name, () => ({
        notChecked: [{ what: `the removal of ${name}`, why, target: name, limit: 'not-given' }],
      })),
    ];
  }
  const target = (): Target => ({
    ...describeDeployable(old, name),
    from: old.content.pins[0]?.pin().version,
    action: 'removed',
  });
  const unknown = { what: `what goes with ${name}`, why: 'no version of it renders', target: name } as const;
  const check = async (deployed: Deployable | undefined): Promise<Results> =>
    deployed
      ? checkDeletion(deployed, { name, deletes }, context)
      : joinResults([reportDeletion(old, name, { deletes }), { notChecked: [{ ...unknown, limit: 'undecidable' }] }]);
  const run = async (): Promise<Results> =>
    withTarget(target(), await againstWhatWorked(old, name, context.history, check));
  return [{ name, target, run }];
}

/** A row for a deployable that renders as before, and whose declaration is edited all the same. */
export function editJobs(next: Deployable, old: Deployable | undefined): Job[] {
  const [summary] = old ? describeEdits(editedFields(old, next)) : [];
  if (!summary) return [];
  const target = (): Target => {
    const described = describeDeployable(next);
    return { ...described, to: described.pin?.version, action: 'changed', summary, assumed: undefined };
  };
  return [instantJob(targetName(next), () => ({ targets: [target()] }))];
}

export function changeJob(deployable: Deployable, pair: Pair, context: Context): Job {
  const name = targetName(deployable);
  const target = (old = pair.old): Target => {
    const versions = (each?: Deployable): (string | undefined)[] =>
      each?.content.pins.map(({ pin }) => pin().version) ?? [];
    const [from, to] = [versions(old), versions(deployable)];
    const moved = Math.max(
      to.findIndex((version, index) => version !== from[index]),
      0,
    );
    return {
      ...describeDeployable(deployable, name, deployable.content.pins[moved]),
      from: from[moved],
      to: to[moved],
      action: !old ? 'added' : causesOfReinstall(deployable, pair).length > 0 ? 'reinstalled' : 'changed',
    };
  };
  const check = async (old: Deployable | undefined): Promise<Results> => {
    // The summary is made from the objects' changes.
    const comparing = { ...context, showDiff: old !== undefined || context.showDiff };
    const results = withTarget(target(old), await checkChange(deployable, { ...pair, old }, comparing));
    return summarized(results, pair.old ? editedFields(pair.old, deployable) : [], context.showDiff);
  };
  const run = async (): Promise<Results> =>
    joinResults([await againstWhatWorked(pair.old, name, context.history, check), floatingNote(target())]);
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
