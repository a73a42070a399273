import type { Upgrade } from '../model/upgrade';
import { memoize } from '../util/memoize';
import { type Objects, dependantsOf, objectsBeforeAndAfter } from './objects';

/** The release's objects together with the user's, on each side of the upgrade. */
export const objectsInSight = memoize((upgrade: Upgrade): { before: Objects; after: Objects } => {
  const { before, after, users } = objectsBeforeAndAfter(upgrade);
  const withUsers = (release: Objects): Objects => ({
    all: [...release.all, ...dependantsOf(upgrade)],
    find: (name) => release.find(name) ?? users.find(name),
  });
  return { before: withUsers(before), after: withUsers(after) };
});
