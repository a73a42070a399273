import { isSeenLive, leftoverHooks } from '../../analysis/removals';
import { SYSTEM_NAMESPACES } from '../../kubernetes/assumed-cluster';
import { defaultObjects } from '../../kubernetes/rbac/access';
import { liveObject } from '../../model/changes';
import { type Resource, groupKindOf, isCrd, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { memoize } from '../../util/memoize';
import { defines } from './definitions';

/** An object that is already there when the release comes to create it. */
export interface ExistingObject {
  /** Absent when it is only known to exist. */
  readonly object?: Resource;
  /** Completes "It already exists". */
  readonly provenance: string;
}

const knownObjects = memoize((upgrade: Upgrade) => {
  const from = (objects: readonly Resource[], provenance: string): [string, ExistingObject][] =>
    objects.map((object) => [keyOf(object), { object, provenance }]);
  return new Map([
    ...from(upgrade.old.crds, ', installed from crds/,'),
    ...from(leftoverHooks(upgrade), ', left by a hook of the old version,'),
    ...from(
      upgrade.objects.filter((object) => !object.live),
      ' among your own objects',
    ),
  ]);
});

export function existingObjectFor(upgrade: Upgrade, resource: Resource): ExistingObject | undefined {
  const known = knownObjects(upgrade).get(keyOf(resource));
  if (!isSeenLive(upgrade, resource)) return known ?? inferredObject(upgrade, resource);
  const object = liveObject(upgrade, resource);
  return object && { object, provenance: known?.provenance ?? '' };
}

/** What has to be in the cluster, given that the old release is. */
function inferredObject(upgrade: Upgrade, resource: Resource): ExistingObject | undefined {
  if (isMadeByKubernetes(resource)) return { provenance: ', made by Kubernetes itself,' };
  if (upgrade.operation === 'install') return undefined;
  if (groupKindOf(resource) === 'Namespace' && resource.name === upgrade.namespace) {
    return { provenance: ', as the release lives in it,' };
  }
  if (!isCrd(resource)) return undefined;
  const isUsed = upgrade.old.resources.some((object) => defines(resource, object));
  return isUsed ? { provenance: ', as the old version has objects of its kind,' } : undefined;
}

function isMadeByKubernetes(resource: Resource): boolean {
  const kind = groupKindOf(resource);
  if (kind === 'Namespace') return SYSTEM_NAMESPACES.some(({ name }) => name === resource.name);
  if (kind === 'ServiceAccount') return resource.name === 'default';
  return kind.endsWith('.rbac.authorization.k8s.io') && defaultObjects().has(keyOf(resource));
}
