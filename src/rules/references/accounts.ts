import { dependantsOf, objectsBeforeAndAfter } from '../../analysis/objects';
import { successorOf } from '../../analysis/removals';
import { accountChangesOf, describeSubject } from '../../analysis/rights/accounts';
import { type Subject, isBinding, roleRefOf, subjectKey, subjectsOf } from '../../kubernetes/rbac/access';
import { type Resource, describeResource, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { listOf } from '../../model/words';
import { groupBy, uniqueBy } from '../../util/collections';
import { memoize } from '../../util/memoize';
import type { Rule } from '../rule';

const changesByOldAccount = memoize((upgrade: Upgrade) =>
  groupBy(accountChangesOf(upgrade), ({ old }) => subjectKey(old)),
);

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
        const missed = departure.successors.filter((heir) => !granted.has(subjectKey(heir)));
        if (departure.successors.length > 0 && missed.length === 0) continue;
        const successors = listOf(missed.map(describeSubject));
        const consequence = successors && ` The pods will run as ${successors}, without those rights.`;
        yield {
          resource: binding,
          path: ['subjects', index],
          // Any pod may run as `default`, so the binding may never have been meant for these.
          effect: subject.name === 'default' ? 'breaking' : undefined,
          message: `It grants ${describeResource(roleRefOf(binding))} to ${describeSubject(subject)}, ${departure.outcome}.${consequence}`,
          fix: successors
            ? `Add ${successors} to its subjects before you upgrade.`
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

function departureOf(upgrade: Upgrade, account: Subject): { outcome: string; successors: Subject[] } | undefined {
  const { before, after } = objectsBeforeAndAfter(upgrade);
  const moves = changesByOldAccount(upgrade).get(subjectKey(account)) ?? [];
  const successors = uniqueBy(
    moves.map((move) => move.new),
    subjectKey,
  );
  const deleted = account.kind === 'ServiceAccount' && !after.find(account) && before.find(account);
  if (deleted) {
    const successor = successorOf(upgrade, deleted);
    return {
      outcome: 'which the upgrade deletes',
      successors: successors.length === 0 && successor ? [successor] : successors,
    };
  }
  const workloads = listOf(moves.map(({ workload }) => describeResource(workload)));
  return moves.length > 0 ? { outcome: `which ${workloads} will no longer use`, successors } : undefined;
}
