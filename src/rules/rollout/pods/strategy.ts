import { nodesOf } from '../../../analysis/pods/nodes';
import { stallsOf } from '../../../analysis/pods/placement';
import { type PodStart, changedStartsOf } from '../../../analysis/pods/starts';
import { paceOf } from '../../../analysis/sequence/rollouts';
import { repulsion, sharedPort } from '../../../kubernetes/pod/constraints';
import type { Pod } from '../../../kubernetes/pod/pod';
import type { Upgrade } from '../../../model/upgrade';
import type { FieldPath } from '../../../util/path';
import type { Detection } from '../../rule';
import { podFinding } from './findings';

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

/** With no node in sight: the rollouts that need a spare node for the first time. */
export function spareNodeWarnings(upgrade: Upgrade): Detection[] {
  if (nodesOf(upgrade).length > 0) return [];
  return changedStartsOf(upgrade).flatMap((start) => {
    if (!start.oldPodsStay || stallsOf(upgrade).some((stall) => stall.start === start)) return [];
    const before = start.previous()?.pod;
    const conflict = before && conflictOf(start.next().pod, before);
    if (!conflict || (conflictOf(before, before) && keptOldPodsBefore(start))) return [];
    return podFinding(upgrade, start, {
      path: conflict.path,
      cause: `Because of ${conflict.says}, a new pod cannot join an old one, and with ${strategyOf(start)} no old pod goes first. It stays Pending unless there is a spare node.`,
      fix: strategyFix(start),
      keys: STRATEGY_KEYS,
      isDoubtful: true,
      isElsewhere: true,
    });
  });
}
