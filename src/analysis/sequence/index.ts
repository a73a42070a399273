// Which object exists, and in which version, at each moment of an install, upgrade, rollback or uninstall.
import { liveObject } from '../../model/changes';
import type { Resource } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { groupBy } from '../../util/collections';
import { memoize } from '../../util/memoize';
import type { Name } from '../objects';
import { isSeenLive, leftoverHooks } from '../removals';
import { type Stage, stagesOf } from './stages';

/** One object being applied or deleted. */
export interface Step {
  readonly action: 'apply' | 'delete';
  readonly object: Resource;
  readonly stage: Stage;
  /** Its place among all steps, from 0. */
  readonly moment: number;
  /** The moment at which its stage is over. */
  readonly stageEnd: number;
}

export const stepsOf = memoize((upgrade: Upgrade): Step[] => {
  let moment = 0;
  return stagesOf(upgrade).flatMap((stage) => {
    const stageEnd = moment + stage.applies.length + stage.deletes.length;
    const step = (action: Step['action'], object: Resource): Step => ({
      action,
      object,
      stage,
      stageEnd,
      moment: moment++,
    });
    return [
      ...stage.applies.map((object) => step('apply', object)),
      ...stage.deletes.map((object) => step('delete', object)),
    ];
  });
});

/** Finds by name as objects refer to one another: a namespace counts only for a kind that has one. */
function finderOf<Item>(items: readonly Item[], nameOf: (item: Item) => Name): (name: Name) => Item[] {
  const keyOf = ({ kind, namespace = '', name }: Name): string => `${kind}/${namespace}/${name}`;
  const index = groupBy(items, (item) => keyOf(nameOf(item)));
  return (name) => index.get(keyOf(name)) ?? index.get(keyOf({ ...name, namespace: undefined })) ?? [];
}

const findersOf = memoize((upgrade: Upgrade) => {
  const { old, new: next, objects, circumstances } = upgrade;
  const earlier = [...(circumstances.appliedFirst ?? []), ...old.resources, ...leftoverHooks(upgrade), ...old.crds];
  return {
    steps: finderOf(stepsOf(upgrade), ({ object }) => object),
    earlier: finderOf([...earlier, ...objects], (object) => object),
    shipped: finderOf([...next.resources, ...next.hooks], (object) => object),
    awaited: new Set(stagesOf(upgrade).flatMap(({ awaits }) => awaits)),
  };
});

/** What the operation does to an object, in order. */
export function stepsOn(upgrade: Upgrade, name: Name): Step[] {
  return findersOf(upgrade).steps(name);
}

/** The step that first applies an object of the new release. A hook that does not run has none. */
export function stepOf(upgrade: Upgrade, object: Resource): Step | undefined {
  return stepsOn(upgrade, object).find((step) => step.action === 'apply' && step.object === object);
}

/** Whether the engine waits for the object, so that the operation itself fails if its pods do not come up. */
export function isAwaited(upgrade: Upgrade, object: Resource): boolean {
  return findersOf(upgrade).awaited.has(object);
}

/** The moment by which a workload's pods must have what they need. One that nothing waits for can try for ever. */
export function deadlineOf(upgrade: Upgrade, workload: Resource): number {
  return (isAwaited(upgrade, workload) ? stepOf(upgrade, workload)?.stageEnd : undefined) ?? Infinity;
}

/**
 * The new release's object of that name, be it a hook that runs too late or not at all. Where a pod needs one of
 * these and does not find it, the order is at fault.
 */
export function shippedObject(upgrade: Upgrade, name: Name): Resource | undefined {
  return findersOf(upgrade).shipped(name)[0];
}

/** The object before anything is applied: as the cluster has it, or else as the old release or the user's files do. */
export function objectAtStart(upgrade: Upgrade, name: Name): Resource | undefined {
  const [earlier] = findersOf(upgrade).earlier(name);
  if (earlier && upgrade.circumstances.appliedFirst?.includes(earlier)) return earlier;
  const known = earlier ?? shippedObject(upgrade, name);
  return known && isSeenLive(upgrade, known) ? liveObject(upgrade, known) : earlier;
}

/** The object as it is when the steps before `moment` are done. Undefined also for one that is not in sight. */
export function objectAt(upgrade: Upgrade, moment: number, name: Name): Resource | undefined {
  const last = stepsOn(upgrade, name).findLast((step) => step.moment < moment);
  if (!last) return objectAtStart(upgrade, name);
  return last.action === 'apply' ? last.object : undefined;
}

/** The version of an object that a workload's new pods find: a pre-upgrade hook finds the old release's. */
export function objectFoundBy(upgrade: Upgrade, workload: Resource, name: Name): Resource | undefined {
  return objectAt(upgrade, deadlineOf(upgrade, workload), name);
}
