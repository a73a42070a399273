import type { PodStart } from '../../../analysis/pods/starts';
import { paceOf } from '../../../analysis/sequence/rollouts';
import { repulsion, sharedPort } from '../../../kubernetes/pod/constraints';
import type { Pod } from '../../../kubernetes/pod/pod';
import type { FieldPath } from '../../../util/path';

export const STRATEGY_KEYS = ['updateStrategy', 'strategy', 'deploymentStrategy', 'strategyType'];

export function strategyOf({ maxSurge, maxUnavailable }: PodStart): string {
  return `maxSurge ${maxSurge} and maxUnavailable ${maxUnavailable}`;
}

export function strategyFix({ workload }: PodStart): string {
  const recreate = workload.kind === 'Deployment' ? ', or the Recreate strategy' : '';
  return `Let an old pod go first: set maxSurge: 0 and maxUnavailable: 1${recreate}.`;
}

/** Whether the old version's own rollouts kept every old pod until a new one was ready. */
export function keptOldPodsBefore({ old, oldReplicas }: PodStart): boolean {
  return old !== undefined && paceOf(old, oldReplicas).maxUnavailable === 0;
}

/** What keeps two pods off one node. */
export function conflictOf(pod: Pod, other: Pod): { path: FieldPath; says: string } | undefined {
  const port = sharedPort(pod, other);
  if (port) return { path: port.path, says: `host port ${port.port}` };
  const repels = repulsion(pod, other) ?? repulsion(other, pod);
  return repels && { path: ['spec', 'affinity', 'podAntiAffinity'], says: 'a required podAntiAffinity' };
}
