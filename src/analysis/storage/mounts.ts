// Which storage a container has at which path.
import { posix } from 'node:path';
import { NODE_DIRECTORY } from '../../kubernetes/data-directories';
import { hooksThatRun } from '../../kubernetes/hooks';
import { type Part, containersOf, partsAt, podTemplateOf } from '../../kubernetes/pods';
import type { Resource } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { type JsonObject, asObject, asString } from '../../util/json';
import { memoize } from '../../util/memoize';
import { commandLineOf } from '../container-settings';
import { claimsOf } from './claims';

export interface Mount extends Part {
  readonly container: Part;
  readonly mountPath: string;
  /** The directory of the storage that shows at `mountPath`; `/` for all of it. */
  readonly directory: string;
  readonly readOnly: boolean;
  /** The pod's volume. Empty for one that a claim template gives. */
  readonly volume: JsonObject;
  readonly claim?: string;
  /** For people, and equal for the same data: `claim shop-data`, `hostPath /srv`. Absent where it ends with the pod. */
  readonly storage?: string;
}

/** The volume types that outlast a pod, with the fields that tell one from another. */
const LASTING_VOLUMES = {
  hostPath: ['path'],
  nfs: ['server', 'path'],
  iscsi: ['iqn'],
  rbd: ['image'],
  cephfs: ['path'],
  azureFile: ['shareName'],
  azureDisk: ['diskName'],
  awsElasticBlockStore: ['volumeID'],
  gcePersistentDisk: ['pdName'],
};

/** Those of every container, init containers included. */
export const mountsOf = memoize((workload: Resource): Mount[] => {
  const claims = claimsOf(workload);
  const volumes = partsAt(podTemplateOf(workload), ['spec', 'volumes']);
  return containersOf(workload).flatMap((container) =>
    partsAt(container, ['volumeMounts']).map((mount) => {
      const { name, mountPath, subPath, subPathExpr, readOnly } = mount.value;
      const claim = claims.get(asString(name) ?? '');
      const volume = volumes.find(({ value }) => value.name === name)?.value ?? {};
      return {
        ...mount,
        container,
        mountPath: absolute(asString(mountPath) ?? ''),
        directory: absolute(asString(subPath) || asString(subPathExpr) || ''),
        readOnly: readOnly === true || asObject(volume.persistentVolumeClaim).readOnly === true,
        volume,
        claim,
        storage: claim ? `claim ${claim}` : storageIn(volume),
      };
    }),
  );
});

export function mountsIn(workload: Resource, container: Part): Mount[] {
  return mountsOf(workload).filter((mount) => mount.container.value === container.value);
}

/** An init container ends before the app starts, unless it is a sidecar. */
export function runsWithApp({ path, value }: Part): boolean {
  return path.at(-2) === 'containers' || value.restartPolicy === 'Always';
}

/** The mount that a path falls in, and the directory of its storage that the path means. */
export function resolvePath(mounts: readonly Mount[], path: string): { mount: Mount; directory: string } | undefined {
  const [mount] = mounts
    .filter(({ mountPath }) => isWithin(absolute(path), mountPath))
    .sort((a, b) => b.mountPath.length - a.mountPath.length);
  return mount && { mount, directory: posix.resolve(mount.directory, posix.relative(mount.mountPath, absolute(path))) };
}

export function isWithin(path: string, directory: string): boolean {
  return directory === '/' || path === directory || path.startsWith(`${directory}/`);
}

/**
 * A container that has the storage before the app starts on it, and whose name, image or command matches `deed`: one of
 * the workload's init containers, or one in a hook. Said for people, as `init container fix-owner`.
 */
export function preparerOf(upgrade: Upgrade, workload: Resource, storage: string, deed: RegExp): string | undefined {
  const does = (container: Part): boolean =>
    deed.test([asString(container.value.name), asString(container.value.image), commandLineOf(container)].join(' '));
  const prepares = (mount: Mount): boolean => mount.storage === storage && does(mount.container);
  const init = mountsOf(workload).find((mount) => !runsWithApp(mount.container) && prepares(mount));
  if (init) return `init container ${asString(init.container.value.name)}`;
  const hook = hooksThatRun(upgrade).find((one) => mountsOf(one).some(prepares));
  return hook && `hook ${hook.name}`;
}

function absolute(path: string): string {
  return posix.resolve('/', path);
}

function storageIn(volume: JsonObject): string | undefined {
  const [type, fields] = Object.entries(LASTING_VOLUMES).find(([name]) => volume[name]) ?? [];
  if (!type || !fields) return undefined;
  const source = asObject(volume[type]);
  const address = fields.map((field) => asString(source[field])?.replace(/(?<=.)\/+$/, '')).join(':');
  const holdsData = !NODE_DIRECTORY.test(address) && !/Socket|Device/.test(asString(source.type) ?? '');
  return type !== 'hostPath' || holdsData ? `${type} ${address}` : undefined;
}
