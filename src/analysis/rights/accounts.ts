import { accountOf } from '../../kubernetes/pods';
import { type Subject, isBinding, subjectKey, subjectsOf } from '../../kubernetes/rbac/access';
import { type Resource, describeResource } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { groupBy } from '../../util/collections';
import { memoize } from '../../util/memoize';
import { objectsInSight } from '../in-sight';
import { workloadPairs } from '../removals';

/** A workload that comes to run as another service account. */
export interface AccountChange {
  readonly workload: Resource;
  readonly old: Subject;
  readonly new: Subject;
}

export const accountChangesOf = memoize((upgrade: Upgrade): AccountChange[] =>
  workloadPairs(upgrade)
    .map((pair) => ({ workload: pair.new, old: subjectOf(pair.old), new: subjectOf(pair.new) }))
    .filter((change) => subjectKey(change.old) !== subjectKey(change.new)),
);

function subjectOf(workload: Resource): Subject {
  return { kind: 'ServiceAccount', namespace: workload.namespace, name: accountOf(workload) };
}

export function describeSubject(subject: Subject): string {
  return describeResource({ apiVersion: '', ...subject });
}

const bindingsBySubject = memoize((upgrade: Upgrade) => {
  const bindings = objectsInSight(upgrade).after.all.filter(isBinding);
  const members = bindings.flatMap((binding) => subjectsOf(binding).map((subject) => ({ binding, subject })));
  return groupBy(members, ({ subject }) => subjectKey(subject));
});

/** The bindings that name a workload's account after the upgrade, as opposed to a group that it is in. */
export function ownBindingsOf(upgrade: Upgrade, workload: Resource): Resource[] {
  return (bindingsBySubject(upgrade).get(subjectKey(subjectOf(workload))) ?? []).map(({ binding }) => binding);
}
