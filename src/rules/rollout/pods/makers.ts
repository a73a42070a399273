// What may create an object at run time, other than a hook.
import { type Name, objectsBeforeAndAfter } from '../../../analysis/objects';
import type { PodStart } from '../../../analysis/pods/starts';
import { referencesOf, secretMadeBy } from '../../../analysis/references';
import { mayAt } from '../../../analysis/rights';
import { rolloutsOf } from '../../../analysis/sequence/rollouts';
import { runsOnce } from '../../../analysis/sequence/stages';
import { claimTemplatesOf } from '../../../analysis/storage/claims';
import { isAddOn } from '../../../kubernetes/served-apis';
import { type Resource, describeResource, isCrd } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { scalarsOf } from '../../../util/path';

export interface Maker {
  readonly isCertain: boolean;
  /** Completes "unless". */
  readonly says?: string;
}

export function makerOf(upgrade: Upgrade, start: PodStart, target: Name): Maker | undefined {
  const { after, users } = objectsBeforeAndAfter(upgrade);
  const around = [...after.all, ...users.all].filter(
    ({ namespace }) => (namespace ?? target.namespace) === target.namespace,
  );
  if (around.some((object) => declares(object, target))) return { isCertain: true };
  // What has been there all along has had its chance.
  const isFresh = (object: Resource): boolean => !object.live;
  const custom = around.filter(isFresh).find((object) => isAddOn(object) && !isCrd(object) && hints(object, target));
  if (custom) return { isCertain: false, says: `the controller of ${describeResource(custom)} creates it` };
  const isUsersName = scalarsOf(upgrade.new.values.merged).some(([, value]) => value === target.name);
  const operator = isUsersName ? undefined : operatorFor(upgrade, start, target);
  return operator && { isCertain: false, says: `${describeResource(operator)}, which has the right to, creates it` };
}

/** An object whose whole purpose is to have this one made. */
function declares(object: Resource, { kind, name }: Name): boolean {
  if (kind === 'PersistentVolumeClaim')
    return claimTemplatesOf(object).some((template) => name.replace(/\d+$/, '') === `${template}-${object.name}-`);
  return kind === 'Secret' && secretMadeBy(object) === name;
}

/** Operators name what they make after their custom resource, or are told the name in it. */
function hints(object: Resource, { name }: Name): boolean {
  if (secretMadeBy(object) || /(?:Monitor|PrometheusRule|Route|Policy|Dashboard)$/.test(object.kind)) return false;
  return name.includes(object.name) || scalarsOf(object.body.spec).some(([, value]) => value === name);
}

/** A workload of the release that may create such objects, and can start without this one. */
function operatorFor(upgrade: Upgrade, start: PodStart, target: Name): Resource | undefined {
  const waits = (workload: Resource): boolean =>
    referencesOf(workload).some(
      (each) => !each.optional && each.target.kind === target.kind && each.target.name === target.name,
    );
  return rolloutsOf(upgrade)
    .map(({ workload }) => workload)
    .filter((workload) => !runsOnce(workload) && !waits(workload))
    .find((workload) => mayAt(upgrade, start.deadline, workload, ['create'], target));
}
