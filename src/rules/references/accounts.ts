import { dependantsOf, worldOf } from '../../analysis/objects';
import { successorOf, workloadPairs } from '../../analysis/removals';
import { accountOf } from '../../kubernetes/pods';
import { type Subject, isBinding, roleRefOf, subjectKey, subjectsOf } from '../../kubernetes/rbac/access';
import { type Resource, describeResource, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { listOf } from '../../model/words';
import { groupBy, uniqueBy } from '../../util/collections';
import { memoize } from '../../util/memoize';
import type { Rule } from '../rule';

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

const changesByOldAccount = memoize((upgrade: Upgrade) =>
  groupBy(accountChangesOf(upgrade), ({ old }) => subjectKey(old)),
);

function subjectOf(workload: Resource): Subject {
  return { kind: 'ServiceAccount', namespace: workload.namespace, name: accountOf(workload) };
}

export function describeSubject(subject: Subject): string {
  return describeResource({ apiVersion: '', ...subject });
}

export const bindingMissesAccount: Rule = {
  id: 'binding-misses-account',
  surface: 'manifest',
  effect: 'regression',
  title: 'Your binding names a service account that the release gives up',
  explanation:
    'A binding grants its role to an account by name. When the account is deleted or the pods move to another, they ' +
    'lose those rights, and nothing fails until they try to use them.',
  example: 'The account shop is renamed shop-server, and your RoleBinding still names shop.',
  remedy: "Add the new account to the binding's subjects before the upgrade, or keep the old name through your values.",
  *check(upgrade) {
    const bindings = dependantsOf(upgrade).filter(isBinding);
    const alike = groupBy([...bindings, ...upgrade.new.resources.filter(isBinding)], grantOf);
    for (const binding of bindings) {
      for (const [index, subject] of subjectsOf(binding).entries()) {
        const departure = departureOf(upgrade, subject);
        if (!departure) continue;
        const granted = new Set(alike.get(grantOf(binding))?.flatMap(subjectsOf).map(subjectKey));
        const missed = departure.heirs.filter((heir) => !granted.has(subjectKey(heir)));
        if (departure.heirs.length > 0 && missed.length === 0) continue;
        const heirs = listOf(missed.map(describeSubject));
        const consequence = heirs && ` The pods will run as ${heirs}, without those rights.`;
        yield {
          resource: binding,
          path: ['subjects', index],
          // Any pod may run as `default`, so the binding may never have been meant for these.
          effect: subject.name === 'default' ? 'breaking' : undefined,
          message: `It grants ${describeResource(roleRefOf(binding))} to ${describeSubject(subject)}, ${departure.fate}.${consequence}`,
          fix: heirs
            ? `Add ${heirs} to its subjects before you upgrade.`
            : 'Keep the account through your values, or remove the subject.',
        };
      }
    }
  },
};

/** Equal for bindings that give the same role in the same place. */
function grantOf(binding: Resource): string {
  return `${binding.namespace}/${keyOf(roleRefOf(binding))}`;
}

function departureOf(upgrade: Upgrade, account: Subject): { fate: string; heirs: Subject[] } | undefined {
  const { before, after } = worldOf(upgrade);
  const moves = changesByOldAccount(upgrade).get(subjectKey(account)) ?? [];
  const heirs = uniqueBy(
    moves.map((move) => move.new),
    subjectKey,
  );
  const deleted = account.kind === 'ServiceAccount' && !after.find(account) && before.find(account);
  if (deleted) {
    const successor = successorOf(upgrade, deleted);
    return { fate: 'which the upgrade deletes', heirs: heirs.length === 0 && successor ? [successor] : heirs };
  }
  const workloads = listOf(
    moves.map(({ workload }) => describeResource(workload)),
    3,
  );
  return moves.length > 0 ? { fate: `which ${workloads} will no longer use`, heirs } : undefined;
}
