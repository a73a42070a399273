import { accountOf } from '../kubernetes/pods';
import { type Subject, subjectKey } from '../kubernetes/rbac/access';
import { type Resource, describeResource } from '../model/resource';
import type { Upgrade } from '../model/upgrade';
import { memoize } from '../util/memoize';
import { workloadPairs } from './removals';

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
