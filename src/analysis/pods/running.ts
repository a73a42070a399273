// The pods that exist as the operation begins.
import { meetsAll, requirementsOf } from '../../kubernetes/label-selector';
import { liveObject } from '../../model/changes';
import type { Resource } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { asObject, asString, objectsIn } from '../../util/json';
import { valueAt } from '../../util/path';
import { listAll } from '../lookup';

/** Those in sight that hold their place on a node, in one namespace or in all. */
export function runningPods(upgrade: Upgrade, namespace?: string): Resource[] {
  return listAll(upgrade, { kind: 'Pod', namespace }).objects.filter(
    ({ body }) =>
      valueAt(body, 'spec.nodeName') &&
      !valueAt(body, 'metadata.deletionTimestamp') &&
      !['Succeeded', 'Failed'].includes(asString(valueAt(body, 'status.phase')) ?? ''),
  );
}

export function isPodOf(workload: Resource, pod: Resource): boolean {
  const selector = requirementsOf(valueAt(workload.body, 'spec.selector'));
  const owner = objectsIn(valueAt(pod.body, 'metadata.ownerReferences')).find(({ controller }) => controller);
  const ownerName = asString(owner?.name)?.replace(workload.kind === 'Deployment' ? /-[^-]+$/ : /$/, '');
  return (
    pod.namespace === workload.namespace &&
    (ownerName ?? workload.name) === workload.name &&
    selector.length > 0 &&
    meetsAll(asObject(valueAt(pod.body, 'metadata.labels')), selector)
  );
}

export function runningPodsOf(upgrade: Upgrade, workload: Resource): Resource[] {
  return runningPods(upgrade, workload.namespace).filter((pod) => isPodOf(workload, pod));
}

/** Whether the cluster reports a ready pod of the workload. */
export function isUp(upgrade: Upgrade, workload: Resource | undefined): boolean {
  const { readyReplicas, numberReady } = asObject(workload && liveObject(upgrade, workload)?.body.status);
  return Number(readyReplicas ?? numberReady ?? 0) > 0;
}
