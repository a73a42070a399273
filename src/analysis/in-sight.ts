import type { Upgrade } from '../model/upgrade';
import { memoize } from '../util/memoize';
import { type Objects, dependantsOf, objectsBeforeAndAfter, objectsOf } from './objects';
import { leftoverHooks } from './removals';

/** The release's objects with what its hooks left and with the user's, on each side of the upgrade. */
export const objectsInSight = memoize((upgrade: Upgrade): { before: Objects; after: Objects } => {
  const { before, after, users } = objectsBeforeAndAfter(upgrade);
  const completed = (release: Objects): Objects => {
    const hooks = objectsOf(leftoverHooks(upgrade).filter((hook) => hook.kind !== 'Job' && !release.find(hook)));
    return {
      all: [...release.all, ...hooks.all, ...dependantsOf(upgrade)],
      find: (name) => release.find(name) ?? hooks.find(name) ?? users.find(name),
    };
  };
  return { before: completed(before), after: completed(after) };
});
