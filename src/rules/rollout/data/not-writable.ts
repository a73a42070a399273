import { objectsInSight } from '../../../analysis/in-sight';
import { type Mount, mountsIn, mountsOf, preparerOf, runsWithApp } from '../../../analysis/storage/mounts';
import { valuesKeyBehind, valuesKeyFor } from '../../../analysis/values-keys';
import { databaseIn } from '../../../kubernetes/databases';
import { type Part, containerPairs, podTemplateOf } from '../../../kubernetes/pods';
import type { ResourcePair } from '../../../model/changes';
import type { Resource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { uniqueBy } from '../../../util/collections';
import { type JsonObject, asObject, asString, stringsIn } from '../../../util/json';
import { type FieldPath, valueAt } from '../../../util/path';
import type { Detection, Rule } from '../../rule';
import { statefulPairs } from './stateful';

const CHANGES_OWNER = /chown|permission/i;

export const dataNotWritable: Rule = {
  id: 'data-not-writable',
  surface: 'manifest',
  effect: 'breaking',
  title: 'The app may no longer write its files',
  explanation:
    'The files on a volume belong to the user who wrote them. Another user may not open them, unless a container ' +
    'changes their owner or the kubelet hands them to an fsGroup, which it does not do on shared or host storage. ' +
    'Where an fsGroup should do, it is a note. A volume that turns read-only is reported too.',
  example: 'runAsUser goes from 100 to 101 on an existing claim, and the app stops with "permission denied".',
  remedy: "Keep the old user in your values, or change the files' owner before the app starts.",
  *check(upgrade) {
    for (const pair of statefulPairs(upgrade)) {
      const found = containerPairs(pair.old, pair.new)
        .filter((container) => runsWithApp(container.new))
        .flatMap((container) => {
          const written = mountsIn(pair.old, container.old).filter(({ storage, readOnly }) => storage && !readOnly);
          return mountsIn(pair.new, container.new)
            .filter(({ storage }) => written.some((mount) => mount.storage === storage))
            .flatMap(
              (mount) => turnsReadOnly(pair.new, mount) ?? changesUser(upgrade, pair, container.old, mount) ?? [],
            );
        });
      yield* uniqueBy(found, ({ path }) => String(path));
    }
  },
};

function turnsReadOnly(workload: Resource, { storage, path, mountPath }: Mount): Detection | undefined {
  const isWriter = (mount: Mount): boolean =>
    mount.storage === storage && !mount.readOnly && runsWithApp(mount.container);
  if (mountsOf(workload).some(isWriter)) return undefined;
  return {
    resource: workload,
    path,
    message: `It mounts ${storage} read-only from now on, so nothing can be written at ${mountPath}.`,
    fix: 'If the app writes there, mount it writable through your values.',
  };
}

function changesUser(upgrade: Upgrade, pair: ResourcePair, earlier: Part, mount: Mount): Detection | undefined {
  const [before, after] = [userOf(pair.old, earlier), userOf(pair.new, mount.container)];
  if (mount.readOnly || before.id === after.id || after.id === 0) return undefined;
  if (preparerOf(upgrade, pair.new, mount.storage ?? '', CHANGES_OWNER)) return undefined;
  const obstacle = whyGroupFails(upgrade, pair, mount);
  // The image's own user may well be the one that is now spelt out.
  const isUnknown = before.id === undefined || after.id === undefined;
  const isLikelyFine = !obstacle || (isUnknown && podContextOf(pair.new).fsGroup !== undefined);
  const key = valuesKeyBehind(upgrade, pair.new, after.path);
  const helper = valuesKeyFor(upgrade, pair.new, 'volumePermissions.enabled', 'initChownData.enabled');
  const keep = before.id === undefined ? `Keep the image's user` : `Set ${key ?? 'runAsUser'} to ${before.id}`;
  return {
    resource: pair.new,
    path: after.path,
    effect: isLikelyFine ? 'note' : undefined,
    message: `runAsUser goes from ${before.id ?? "the image's user"} to ${after.id ?? "the image's user"}, and the files on ${mount.storage} keep their owner. ${obstacle ?? 'It relies on fsGroup to reach them.'}`,
    fix: `${keep}, or ${helper ? `set ${helper} to true` : "change the files' owner before the app starts"}.`,
  };
}

function podContextOf(workload: Resource): JsonObject {
  return asObject(valueAt(podTemplateOf(workload)?.value, 'spec.securityContext'));
}

function userOf(workload: Resource, container: Part): { id?: number; path: FieldPath } {
  const ofPod = [...(podTemplateOf(workload)?.path ?? []), 'spec', 'securityContext', 'runAsUser'];
  const paths = [[...container.path, 'securityContext', 'runAsUser'], ofPod];
  const path = paths.find((one) => typeof valueAt(workload.body, one) === 'number');
  return path ? { id: Number(valueAt(workload.body, path)), path } : { path: ofPod };
}

/** Why the kubelet's fsGroup does not open the files to the new user, as a sentence. */
function whyGroupFails(upgrade: Upgrade, { old, new: next }: ResourcePair, mount: Mount): string | undefined {
  const { fsGroup, fsGroupChangePolicy } = podContextOf(next);
  if (fsGroup === undefined) return 'With no fsGroup, the new user may be denied access.';
  const name = mount.claim ?? '';
  const claim = objectsInSight(upgrade).after.find({ kind: 'PersistentVolumeClaim', namespace: next.namespace, name });
  const isShared = stringsIn(valueAt(claim?.body, 'spec.accessModes')).includes('ReadWriteMany');
  if (isShared || mount.volume.hostPath || mount.volume.nfs) return 'fsGroup is not applied to such storage.';
  if (fsGroupChangePolicy === 'OnRootMismatch' && fsGroup === podContextOf(old).fsGroup) {
    return 'With OnRootMismatch and the same fsGroup, the kubelet leaves them as they are.';
  }
  const database = databaseIn(asString(mount.container.value.image) ?? '');
  return database?.mustOwnFiles ? `${database.name} starts only as the owner of its files.` : undefined;
}
