import { textGivenTo } from '../../../analysis/container-settings';
import { objectsInSight } from '../../../analysis/in-sight';
import { isService } from '../../../analysis/network/ports';
import { dependantsOf } from '../../../analysis/objects';
import { predecessorOf, workloadPairs } from '../../../analysis/removals';
import { containersOf } from '../../../kubernetes/pods';
import { type ResourcePair, changesOf } from '../../../model/changes';
import type { Resource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { memoize } from '../../../util/memoize';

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
