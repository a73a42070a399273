import { preparationOf, unlessPrepared } from '../../analysis/hooks/preparations';
import { lookUp } from '../../analysis/lookup';
import { type Name, objectsBeforeAndAfter } from '../../analysis/objects';
import { referencesOf } from '../../analysis/references';
import { mayAt } from '../../analysis/rights';
import { isAwaited } from '../../analysis/sequence';
import { runsOnce } from '../../analysis/sequence/stages';
import { hooksThatRun } from '../../kubernetes/hooks';
import { dataOf } from '../../kubernetes/keyed-data';
import { isInUnusedVolume } from '../../kubernetes/pod/prerequisites';
import { podTemplateOf } from '../../kubernetes/pods';
import { isAddOn } from '../../kubernetes/served-apis';
import { liveObject } from '../../model/changes';
import type { Effect } from '../../model/finding';
import { type Resource, describeResource, isCrd } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { listOf } from '../../model/words';
import { groupBy, unique } from '../../util/collections';
import { asObject } from '../../util/json';
import { scalarsOf, valueAt } from '../../util/path';
import type { Detection, Rule } from '../rule';

interface Reading {
  readonly reader: Resource;
  readonly target: Name;
  readonly key: string;
}

export const keyMissing: Rule = {
  id: 'key-missing',
  surface: 'manifest',
  effect: 'regression',
  title: 'A workload starts to read a key that a Secret or ConfigMap lacks',
  explanation:
    'A pod that needs a key which is not there never starts. The upgrade itself succeeds, unless the pod is a ' +
    "hook's. It is a warning when the object belongs to the release, and a program of the release may fill it later.",
  example: 'The chart now reads admin-password from your existingSecret, which has only password.',
  remedy: 'Add the key before the upgrade, or set the value that tells the chart which key to read.',
  *check(upgrade) {
    const earlier = groupBy(readingsOf([...upgrade.old.resources, ...upgrade.old.hooks]), targetOf);
    const readings = readingsOf([...upgrade.new.resources, ...hooksThatRun(upgrade)]).filter((reading) =>
      isOpen(upgrade, reading),
    );
    for (const [described, ofTarget] of groupBy(readings, targetOf)) {
      const readBefore = new Set(earlier.get(described)?.map(({ key }) => key));
      const fresh = ofTarget.filter(({ key }) => !readBefore.has(key));
      const holder = holderOf(upgrade, ofTarget[0].target);
      const missing = fresh.filter(({ key }) => !holder?.keys.includes(key));
      if (missing.length === 0) continue;
      const keys = listOf(unique(missing.map(({ key }) => key)));
      const readers = listOf(unique(missing.map(({ reader }) => describeResource(reader))));
      if (!holder) {
        // That the cluster lacks the whole object is another rule's finding.
        if (lookUp(upgrade, ofTarget[0].target).status === 'absent') continue;
        yield {
          what: `whether ${described} has ${keys}`,
          why: `${readers} will need it, and it was not seen`,
          limit: 'not-given',
        };
        continue;
      }
      const lack: Detection = {
        resource: holder.resource,
        path: holder.path,
        effect: effectOf(upgrade, holder.resource, missing),
        parts: missing.map(({ key }) => key),
        message: `It lacks ${keys}, which ${readers} will need to start. It has ${listOf(holder.keys) || 'no keys'}.`,
        fix: `Add ${keys} before you upgrade, or set the value that tells the chart which key to read.`,
      };
      yield unlessPrepared(lack, preparationOf(upgrade, 'update', ofTarget[0].target, Infinity));
    }
  },
};

function effectOf(upgrade: Upgrade, holder: Resource, missing: readonly Reading[]): Effect | undefined {
  if (upgrade.new.resources.includes(holder) && mayBeFilled(upgrade, holder)) return 'breaking';
  return missing.some(({ reader }) => runsOnce(reader) && isAwaited(upgrade, reader)) ? 'rejected' : undefined;
}

/** Whether a workload of the release has the right to write the object, or a custom resource names it to its operator. */
function mayBeFilled(upgrade: Upgrade, holder: Resource): boolean {
  const namesIt = ({ body }: Resource): boolean => scalarsOf(body).some(([, value]) => value === holder.name);
  return upgrade.new.resources.some((one) =>
    podTemplateOf(one)
      ? mayAt(upgrade, Infinity, one, ['patch', 'update'], holder)
      : isAddOn(one) && !isCrd(one) && namesIt(one),
  );
}

/** What the old release had and the new one drops is a broken reference, and an empty Secret is there to be filled. */
function isOpen(upgrade: Upgrade, { target, key }: Reading): boolean {
  const { before, after } = objectsBeforeAndAfter(upgrade);
  const [old, next] = [before.find(target), after.find(target)];
  if (!next) return !old;
  const hasKey = (holder: Resource | undefined): boolean => holder !== undefined && dataOf(holder).has(key);
  return (
    upgrade.new.resources.includes(next) && dataOf(next).size > 0 && ![old, liveObject(upgrade, next)].some(hasKey)
  );
}

function targetOf({ target }: Reading): string {
  return describeResource({ apiVersion: 'v1', ...target });
}

function readingsOf(resources: readonly Resource[]): Reading[] {
  return resources.filter(podTemplateOf).flatMap((reader) =>
    referencesOf(reader)
      .filter(({ optional, path }) => !optional && !isInUnusedVolume(reader, path))
      .flatMap(({ target, keys = [] }) => keys.map((key) => ({ reader, target, key }))),
  );
}

/** The object that decides which keys the target has. */
function holderOf(upgrade: Upgrade, target: Name): { resource: Resource; path: string[]; keys: string[] } | undefined {
  const { after, users } = objectsBeforeAndAfter(upgrade);
  // One that a controller keeps is not among the user's objects, but the cluster has it.
  const plain = after.find(target) ?? users.find(target) ?? liveObject(upgrade, { apiVersion: 'v1', ...target });
  if (plain)
    return { resource: plain, path: [plain.body.stringData ? 'stringData' : 'data'], keys: [...dataOf(plain).keys()] };
  const sealed = target.kind === 'Secret' && users.find({ ...target, kind: 'SealedSecret' });
  if (!sealed) return undefined;
  const keys = ['spec.encryptedData', 'spec.template.data'].flatMap((path) =>
    Object.keys(asObject(valueAt(sealed.body, path))),
  );
  return { resource: sealed, path: ['spec', 'encryptedData'], keys };
}
