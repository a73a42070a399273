import { hooksThatRun, outlivesItsRun } from '../kubernetes/hooks';
import { changesOf } from '../model/changes';
import { type Resource, type ResourceRef, keyOf } from '../model/resource';
import type { Upgrade } from '../model/upgrade';
import { uniqueBy } from '../util/collections';
import { objectsIn } from '../util/json';
import { memoize } from '../util/memoize';
import { valueAt } from '../util/path';
import { isInOtherSource, removalsOf } from './removals';

/** An object as others name it: with no API group, and with their own namespace even where its kind has none. */
export type Name = Omit<ResourceRef, 'apiVersion'>;

export interface Objects {
  readonly all: readonly Resource[];
  readonly find: (name: Name) => Resource | undefined;
}

/** The release's objects in the cluster on each side of the upgrade, and the user's around them. */
export interface ObjectsBeforeAndAfter {
  readonly before: Objects;
  readonly after: Objects;
  readonly users: Objects;
}

export const objectsBeforeAndAfter = memoize((upgrade: Upgrade): ObjectsBeforeAndAfter => {
  const removals = removalsOf(upgrade);
  const deleted = new Set(removals.filter(({ spared, recreated }) => !spared && !recreated).map(({ hook }) => hook));
  const hooks = hooksThatRun(upgrade).filter((hook) => outlivesItsRun(hook) && !deleted.has(hook));
  const spared = removals.filter(({ spared }) => spared).map(({ resource }) => resource);
  const { kept, removed } = changesOf(upgrade);
  const moved = removed.filter((resource) => isInOtherSource(upgrade, resource));
  return {
    before: objectsOf([...kept.map(({ old }) => old), ...moved, ...removals.map(({ resource }) => resource)]),
    after: objectsOf([...upgrade.new.resources, ...spared, ...moved, ...hooks]),
    users: objectsOf(usersObjects(upgrade)),
  };
});

export function objectsOf(all: readonly Resource[]): Objects {
  const nameKey = ({ kind, namespace = '', name }: Name): string => `${kind}/${namespace}/${name}`;
  const index = new Map(all.map((resource) => [nameKey(resource), resource]));
  return { all, find: (name) => index.get(nameKey(name)) ?? index.get(nameKey({ ...name, namespace: undefined })) };
}

/** Each once, as its file has it where there is one, and without what either release brings. */
function usersObjects({ objects, old, new: next }: Upgrade): Resource[] {
  const ofRelease = new Set([...old.hooks, ...next.hooks, ...next.resources].map(keyOf));
  const filesFirst = [...objects.filter(({ live }) => !live), ...objects.filter(({ live }) => live)];
  return uniqueBy(filesFirst, keyOf).filter((object) => !ofRelease.has(keyOf(object)));
}

/** The user's objects that could lean on the release. One that a controller made follows its owner, so it is not theirs to fix. */
export const dependantsOf = memoize((upgrade: Upgrade): Resource[] =>
  objectsBeforeAndAfter(upgrade).users.all.filter(
    ({ live, body }) =>
      !live || !objectsIn(valueAt(body, 'metadata.ownerReferences')).some(({ controller }) => controller),
  ),
);
