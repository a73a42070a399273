import { objectsInSight } from '../../../analysis/in-sight';
import { dependantsOf } from '../../../analysis/objects';
import { isService } from '../../../analysis/ports';
import { predecessorOf, workloadPairs } from '../../../analysis/removals';
import { textGivenTo } from '../../../analysis/container-settings';
import { containersOf } from '../../../kubernetes/pods';
import { type ResourcePair, changesOf } from '../../../model/changes';
import type { Resource } from '../../../model/resource';
import type { Release, Upgrade } from '../../../model/upgrade';
import type { Json } from '../../../util/json';
import { memoize } from '../../../util/memoize';
import { scalarsOf } from '../../../util/path';

/** The release's objects on both sides, be it under a new name. */
export const continuedPairs = memoize((upgrade: Upgrade): ResourcePair[] => {
  const { kept, added } = changesOf(upgrade);
  const renamed = added.flatMap((next) => {
    const old = predecessorOf(upgrade, next);
    return old ? [{ old, new: next }] : [];
  });
  return [...kept, ...renamed];
});

/** The Services that keep their name: the release's, and the user's, which are the same on both sides. */
export const lastingServices = memoize((upgrade: Upgrade): ResourcePair[] => [
  ...changesOf(upgrade).kept.filter((pair) => isService(pair.new)),
  ...dependantsOf(upgrade)
    .filter(isService)
    .map((service) => ({ old: service, new: service })),
]);

const earlierWorkloads = memoize(
  (upgrade: Upgrade) => new Map(workloadPairs(upgrade).map((pair) => [pair.new, pair.old])),
);

/** What an object was before the upgrade. The user's own stay what they are. */
export function earlierFormOf(upgrade: Upgrade, object: Resource): Resource | undefined {
  return (
    earlierWorkloads(upgrade).get(object) ??
    objectsInSight(upgrade).before.find(object) ??
    predecessorOf(upgrade, object)
  );
}

/** A container may listen on a port that it does not declare. Its settings then tend to have the number. */
export function isToldPort(upgrade: Upgrade, workload: Resource, port: number): boolean {
  const { after } = objectsInSight(upgrade);
  const number = new RegExp(`(?<![\\w.])${port}(?![\\w.])`);
  return containersOf(workload).some((container) => number.test(textGivenTo(after, workload, container)));
}

/** Whether the user's values come to hold this value with the upgrade, so that the change is what they ask for. */
export function isUsersChoice({ old, new: next }: Upgrade, value: Json | undefined): boolean {
  const timesIn = ({ values }: Release): number =>
    [...scalarsOf(values.merged)].filter(([, one]) => one === value).length;
  return value !== undefined && timesIn(next) > timesIn(old);
}
