import { lookUp } from '../../../analysis/lookup';
import { accountNameOf } from '../../../analysis/rights';
import { objectAt, stepOf } from '../../../analysis/sequence';
import { rolloutsOf } from '../../../analysis/sequence/rollouts';
import { helmEventsOf, outlivesItsRun } from '../../../kubernetes/hooks';
import { isBinding, roleRefOf, subjectKey, subjectsOf } from '../../../kubernetes/rbac/access';
import { type Resource, describeResource, keyOf } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import type { Detection } from '../../rule';
import { absenceOf } from './absence';

/** New bindings that a fresh install would give to the release's pods. Those start without them, so it is a warning. */
export function* bindingsOnlyOnInstall(upgrade: Upgrade): Generator<Detection> {
  const isInstallHook = (hook: Resource): boolean =>
    outlivesItsRun(hook) && !stepOf(upgrade, hook) && helmEventsOf(hook).some((event) => event.endsWith('-install'));
  const hadIt = (binding: Resource): boolean =>
    !!objectAt(upgrade, Infinity, binding) ||
    !!lookUp(upgrade, binding).object ||
    [...upgrade.old.resources, ...upgrade.old.hooks].some((old) => keyOf(old) === keyOf(binding));

  for (const binding of upgrade.new.hooks.filter((hook) => isBinding(hook) && isInstallHook(hook) && !hadIt(hook))) {
    const subjects = subjectsOf(binding).map(subjectKey);
    const user = rolloutsOf(upgrade).find(
      ({ workload, isHook }) => !isHook && subjects.includes(subjectKey(accountNameOf(workload))),
    )?.workload;
    const step = user && stepOf(upgrade, user);
    const absence = step && absenceOf(upgrade, binding, step, Infinity);
    if (!absence) continue;
    yield {
      resource: binding,
      effect: 'breaking',
      message: `It ${absence.why}, so the pods of ${describeResource(user)} lack the rights of ${describeResource(roleRefOf(binding))}.`,
      fix: absence.fix,
    };
  }
}
