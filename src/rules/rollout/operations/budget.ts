import { objectsInSight } from '../../../analysis/in-sight';
import type { Objects } from '../../../analysis/objects';
import { predecessorOf } from '../../../analysis/removals';
import { matchesIn, selectionsOf } from '../../../analysis/selectors';
import { rolloutsOf, shareOf } from '../../../analysis/sequence/rollouts';
import { valuesKeyBehind, valuesKeyFor } from '../../../analysis/values-keys';
import { type Resource, describeResource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { counted, listOf } from '../../../model/words';
import { asObject } from '../../../util/json';
import { valueAt } from '../../../util/path';
import type { Rule } from '../../rule';
import { targetOf } from './measures';

/** A drain passes over the pods of a DaemonSet, and a Job's end by themselves. */
const DRAINED_KINDS = ['Deployment', 'StatefulSet', 'ReplicaSet', 'ReplicationController'];

export const evictionBlocked: Rule = {
  id: 'eviction-blocked',
  surface: 'manifest',
  effect: 'regression',
  title: 'Nodes can no longer be drained',
  explanation:
    'The server refuses to evict a pod that two PodDisruptionBudgets cover, so node upgrades and scale-downs hang on ' +
    'it. They also do under a budget that leaves no room even when all pods are healthy, which is a warning, as some ' +
    'mean it.',
  example: 'A new budget with minAvailable: 1 covers a single pod.',
  remedy: 'Keep one budget for each pod, and run more pods than it asks for.',
  *check(upgrade) {
    const { before, after } = objectsInSight(upgrade);
    const [had, has] = [budgetsIn(before), budgetsIn(after)];
    const rollouts = new Map(rolloutsOf(upgrade).map((rollout) => [rollout.workload, rollout]));
    const formerly = (object: Resource): Resource | undefined => before.find(object) ?? predecessorOf(upgrade, object);
    const coverOf = (budgets: typeof has, workload?: Resource): Resource[] =>
      [...budgets].filter(([, covered]) => covered.some((one) => one === workload)).map(([budget]) => budget);

    for (const [budget, covered] of has) {
      const joined = covered.find(
        (one) =>
          !coverOf(had, formerly(one)).some((earlier) => earlier === formerly(budget)) && coverOf(has, one).length > 1,
      );
      if (joined) {
        const others = coverOf(has, joined).filter((one) => one !== budget);
        yield {
          resource: budget,
          path: ['spec', 'selector'],
          message: `It covers the pods of ${describeResource(joined)} along with ${listOf(others.map(describeResource))}, and a pod with two budgets cannot be evicted, so draining its node hangs.`,
          fix: `${turnOff(upgrade, budget)}, or delete the other.`,
        };
        continue;
      }
      const old = formerly(budget);
      const pods = podsOf(covered, after, (one) => rollouts.get(one)?.replicas);
      const oldPods = podsOf(
        (old && had.get(old)) ?? [],
        before,
        (one) => rolloutsOf(upgrade).find((rollout) => rollout.old === one)?.oldReplicas || undefined,
      );
      const field = fieldThatBlocks(budget, pods);
      if (!field || (old && fieldThatBlocks(old, oldPods))) continue;
      const key = valuesKeyBehind(upgrade, budget, ['spec', field]);
      yield {
        resource: budget,
        path: ['spec', field],
        effect: 'breaking',
        message: `With ${field}: ${JSON.stringify(valueAt(budget.body, ['spec', field]))} over ${counted(pods, 'pod')} of ${listOf(covered.map(describeResource))} it allows no eviction, so draining a node hangs.`,
        fix: `${turnOff(upgrade, budget)}, ${field === 'minAvailable' ? 'run more pods, or lower' : 'or raise'} ${key ?? field}.`,
      };
    }
  },
};

/** Each budget with the workloads that it covers. */
function budgetsIn({ all }: Objects): Map<Resource, Resource[]> {
  const coveredBy = (budget: Resource): Resource[] =>
    selectionsOf(budget)
      // An empty selector means all pods only since policy/v1.
      .filter(({ requirements }) => requirements.length > 0 || budget.apiVersion === 'policy/v1')
      .flatMap((selection) => matchesIn(all, selection))
      .filter(({ kind }) => DRAINED_KINDS.includes(kind));
  return new Map(all.filter(({ kind }) => kind === 'PodDisruptionBudget').map((budget) => [budget, coveredBy(budget)]));
}

/** The disruption controller rounds both percentages up. */
function fieldThatBlocks({ body }: Resource, pods: number): string | undefined {
  const { minAvailable = null, maxUnavailable = null } = asObject(body.spec);
  if (pods === 0) return undefined;
  if (maxUnavailable !== null) return shareOf(maxUnavailable, pods, Math.ceil) === 0 ? 'maxUnavailable' : undefined;
  return minAvailable !== null && shareOf(minAvailable, pods, Math.ceil) >= pods ? 'minAvailable' : undefined;
}

/** The fewest pods that the workloads run together. An autoscaler raises a count that is below its minimum. */
function podsOf(
  workloads: readonly Resource[],
  { all, find }: Objects,
  countOf: (workload: Resource) => number | undefined,
): number {
  const counts = workloads.map((workload) => {
    const autoscaler = all.find((one) => {
      const target = targetOf(one);
      return target && find(target) === workload;
    });
    const { minReplicas, minReplicaCount } = asObject(autoscaler?.body.spec);
    const written = countOf(workload) ?? Number(valueAt(workload.body, 'spec.replicas') ?? 1);
    return Math.max(written, Number(minReplicas ?? minReplicaCount ?? 0));
  });
  return counts.reduce((total, count) => total + count, 0);
}

function turnOff(upgrade: Upgrade, budget: Resource): string {
  const key =
    upgrade.new.resources.includes(budget) &&
    valuesKeyFor(upgrade, budget, 'pdb.create', 'pdb.enabled', 'podDisruptionBudget.enabled');
  return key ? `Set ${key} to false` : 'Do without this budget';
}
