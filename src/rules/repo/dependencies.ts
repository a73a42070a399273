import { type Absence, absenceOf } from '../../analysis/repo/absence';
import { type ClusterChange, type Owner, describeName, describeOwner } from '../../analysis/repo/cluster-index';
import { isUnknown } from '../../analysis/repo/needs';
import { type Wait, chainOf, endless, waitsIn } from '../../analysis/repo/waits';
import type { Dependency } from '../../model/dependency';
import { listOf } from '../../model/words';
import { unique, uniqueBy } from '../../util/collections';
import type { Detection, Rule } from '../rule';
import { explainAbsence } from './absence-wording';

export const dependencyMissing: Rule<ClusterChange> = {
  id: 'dependency-missing',
  surface: 'manifest',
  effect: 'rejected',
  title: 'A release depends on one that is not there',
  explanation:
    'A release waits without end for a dependency that does not exist, and none of its changes is applied. Without a namespace, `dependsOn` means its own. It is a warning where another repo may define the dependency, or where it is removed and not pruned.',
  example: 'A Kustomization is renamed, and another still has the old name in `dependsOn`.',
  remedy: 'Correct the name and the namespace, or take the entry out.',
  *check(change) {
    const { now, before } = change;
    const present = new Set(now.declared.map(({ identity }) => identity));
    const had = new Set(before?.declared.map(({ identity }) => identity));
    const standing = new Set(
      before?.declared.flatMap(({ dependencies }) => dependencies.map(({ identity }) => identity)),
    );
    for (const owner of uniqueBy(now.declared, ({ identity }) => identity)) {
      for (const dependency of uniqueBy(owner.dependencies, ({ identity }) => identity)) {
        const { identity, target, isLocal } = dependency;
        if (present.has(identity) || (standing.has(identity) && !had.has(identity))) continue;
        if ([target.name, target.namespace].some(isUnknown)) continue;
        const absence = isLocal ? ({ cause: 'unknown' } as const) : absenceOf(change, target);
        if (absence) yield missing(change, owner, dependency, absence);
      }
    }
  },
};

function missing({ now, before }: ClusterChange, owner: Owner, dependency: Dependency, absence: Absence): Detection {
  const { target, field, location, isLocal } = dependency;
  const known = now.declared
    .filter(({ declaration }) => (declaration?.kind ?? target.kind) === target.kind)
    .map(({ declaration, target: name }) => declaration ?? { ...target, name: name.replace(/.*\//, '') });
  const { cause, fix } = explainAbsence(absence, target, known);
  const isShown = absence.cause !== 'unknown' && before !== undefined;
  const isSure = absence.cause === 'removed' ? !absence.stays : isShown || isLocal || now.isWhole;
  return {
    target: owner.target,
    resource: owner.declaration,
    path: `${field}[${target.namespace ?? ''}/${target.name}]`,
    location: location(),
    effect: isSure ? undefined : 'breaking',
    message: `It depends on ${describeName(target)}, ${cause}.`,
    fix,
  };
}

export const dependencyCycle: Rule<ClusterChange> = {
  id: 'dependency-cycle',
  surface: 'manifest',
  effect: 'rejected',
  title: 'Releases wait for one another',
  explanation:
    'Each release of the cycle waits until the next is ready, so none is applied again. A Kustomization with `wait` or `healthChecks` waits for what it applies, which therefore cannot depend on it. A parent that depends on a child which exists already is a warning: only a new cluster gets stuck.',
  example: '`apps` has `wait: true` and applies the Kustomization `shop`, which has `dependsOn: [{ name: apps }]`.',
  remedy: 'Take one dependency of the cycle out, or turn `wait` off in the parent.',
  *check({ now, before }) {
    const stuck = endless(waitsIn(now));
    if (stuck.length === 0) return;
    const keyOf = ({ from, to }: Wait): string => `${from} ${to}`;
    const standing = new Set((before ? waitsIn(before) : []).map(keyOf));
    const existing = new Set((before ?? now).declared.map(({ identity }) => identity));
    const pressing = endless(stuck.filter(({ cause, waiter }) => cause !== 'parent' || !existing.has(waiter.identity)));
    const cycles = [pressing, stuck].flatMap((waits) =>
      waits
        .filter((wait) => wait.cause !== 'itself' && !standing.has(keyOf(wait)))
        .sort((a, b) => Number(!a.dependency) - Number(!b.dependency))
        .flatMap((first) => {
          const rest = chainOf(waits, first.to, first.from);
          return rest ? { first, cycle: [first, ...rest], isPressing: waits === pressing } : [];
        }),
    );
    const membersOf = (cycle: Wait[]): string =>
      unique(cycle.map(({ waiter }) => waiter.identity))
        .sort()
        .join();
    const distinct = uniqueBy(cycles, ({ cycle }) => membersOf(cycle));
    for (const { first, cycle, isPressing } of uniqueBy(distinct, (each) => keyOf(each.first))) {
      const { waiter, awaited, dependency } = first;
      const steps = cycle.filter(({ cause }) => cause !== 'itself').map(describeWait);
      yield {
        target: waiter.target,
        resource: waiter.declaration,
        path: `${dependency?.field ?? 'spec'}[${awaited.declaration?.name ?? awaited.target}]`,
        location: dependency?.location() ?? waiter.location(),
        effect: isPressing ? undefined : 'breaking',
        message: `${listOf(steps)}, so ${isPressing ? '' : 'in a new cluster '}none of them gets ready.`,
      };
    }
  },
};

function describeWait({ waiter, awaited, cause }: Wait): string {
  const verb = cause === 'dependency' ? 'depends on' : cause === 'health' ? 'waits for the health of' : 'is applied by';
  return `${describeOwner(waiter)} ${verb} ${describeOwner(awaited)}`;
}
