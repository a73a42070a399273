import { lastAppliedIn } from '../../kubernetes/last-applied';
import type { Resource } from '../../model/resource';
import { groupBy, uniqueBy } from '../../util/collections';
import { asObject, asString, objectsIn } from '../../util/json';
import { valueAt } from '../../util/path';
import type { Inventory } from '../inventory';
import { type Listed, type Use, useInResource } from './use';

/** Kubernetes' own writers change their API version along with the server. */
const CONTROL_PLANE =
  /^(?:kube-(?:apiserver|controller-manager|scheduler)|kubelet|kubelite|k3s|api-priority-and-fairness-)/;

interface Sighting {
  readonly apiVersion?: string;
  readonly seenIn?: string;
}

export function* apiUses(inventory: Inventory, listed: readonly Listed[]): Generator<Use> {
  const byApiVersion = groupBy(listed, ({ entry }) => entry.name);
  for (const resource of inventory.resources) {
    const sightings: Sighting[] = resource.live
      ? liveSightings(resource, inventory)
      : [{ apiVersion: resource.apiVersion }];
    for (const { apiVersion = '', seenIn } of sightings) {
      const match = byApiVersion.get(apiVersion)?.find(({ entry }) => entry.kinds?.includes(resource.kind) ?? true);
      if (match) yield { ...useInResource(match, resource, ['apiVersion'], 'value'), seenIn };
    }
  }
}

/** A server answers in whichever version it is asked for, so only the record of past writes tells. */
function liveSightings(resource: Resource, { servedApis }: Inventory): Sighting[] {
  const managers = objectsIn(valueAt(resource.body, 'metadata.managedFields'))
    .filter(({ subresource, manager }) => !subresource && !CONTROL_PLANE.test(asString(manager) ?? ''))
    // An operator that adds its finalizer did not write the object, and is upgraded along with its API.
    .filter(({ fieldsV1 }) => Object.keys(asObject(fieldsV1)).some((key) => key !== 'f:metadata' && key !== 'f:status'))
    // A write in a version that is gone already is history: that writer has moved on, or has stopped.
    .filter(
      ({ apiVersion }) =>
        servedApis?.some((api) => api.apiVersion === apiVersion && api.kind === resource.kind) ?? true,
    )
    .map(({ apiVersion, manager }) => ({
      apiVersion: asString(apiVersion),
      seenIn: `managedFields, written by ${asString(manager)}`,
    }));
  const applied = {
    apiVersion: asString(lastAppliedIn(resource.head ?? resource.body)?.apiVersion),
    seenIn: 'the last-applied annotation',
  };
  return uniqueBy([applied, ...managers], ({ apiVersion }) => apiVersion);
}
