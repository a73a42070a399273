// Each workload's next pod, as admission leaves it, beside the pod that it follows.
import { type Admission, type Policies, admit } from '../../kubernetes/pod/admission';
import { podOf } from '../../kubernetes/pod/pod';
import { podTemplateOf } from '../../kubernetes/pods';
import { minorOf } from '../../kubernetes/version';
import type { Query } from '../../model/cluster';
import { type Resource, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { groupBy, uniqueBy } from '../../util/collections';
import { type JsonObject, asObject, asString } from '../../util/json';
import { lazy, memoize } from '../../util/memoize';
import { valueAt } from '../../util/path';
import { listAll } from '../lookup';
import { deadlineOf, stepsOf, stepsOn } from '../sequence';
import { type Rollout, rolloutsOf, startsPods } from '../sequence/rollouts';
import { runsOnce } from '../sequence/stages';

export interface PodStart extends Rollout {
  /** The moment by which its pods must have what they need. */
  readonly deadline: number;
  /** The operation itself starts a pod. Otherwise that happens at the next restart, or the next run. */
  readonly startsNow: boolean;
  /** Its next pod, under the policies of that moment. */
  readonly next: () => Admission;
  /** The old release's pod, under the policies that hold before the operation. */
  readonly previous: () => Admission | undefined;
}

/** The workloads that will start a pod, sooner or later. */
export const podStartsOf = memoize((upgrade: Upgrade): PodStart[] =>
  rolloutsOf(upgrade)
    .filter(({ workload, replicas, pods }) => replicas > 0 && !(runsOnce(workload) && pods !== 'created'))
    .filter(({ workload }) => valueAt(workload.body, 'spec.suspend') !== true)
    .map((rollout) => {
      const { workload, old } = rollout;
      const deadline = deadlineOf(upgrade, workload);
      return {
        ...rollout,
        deadline,
        startsNow: startsPods(rollout),
        next: lazy(() => admissionAt(upgrade, deadline, workload, rollout.pods === 'kept' ? 'old' : 'new')),
        previous: lazy(() => old && admissionAt(upgrade, 0, old, 'old')),
      };
    }),
);

/** Those whose pods the operation changes or starts. */
export function changedStartsOf(upgrade: Upgrade): PodStart[] {
  return podStartsOf(upgrade).filter(({ pods, startsNow }) => startsNow || pods !== 'kept');
}

export function podSpecOf(workload: Resource | undefined): JsonObject {
  return asObject(workload && podTemplateOf(workload)?.value.spec);
}

export function admissionAt(upgrade: Upgrade, moment: number, workload: Resource, revision: string): Admission {
  const minor = minorOf(upgrade.cluster.kubeVersion);
  return admit(podOf(workload, minor, revision), policiesAt(upgrade, moment, workload), minor);
}

export function policiesAt(upgrade: Upgrade, moment: number, workload: Resource): Policies {
  const { namespace } = workload;
  const { priorityClassName, runtimeClassName } = podSpecOf(workload);
  const named = (kind: string, name: string | undefined): Resource | undefined =>
    name ? objectsAt(upgrade, moment, { kind, name })[0] : undefined;
  return {
    namespace: named('Namespace', namespace),
    limitRanges: objectsAt(upgrade, moment, { kind: 'LimitRange', namespace }),
    quotas: objectsAt(upgrade, moment, { kind: 'ResourceQuota', namespace }),
    priorityClass: priorityClassName
      ? named('PriorityClass', asString(priorityClassName))
      : objectsAt(upgrade, moment, { kind: 'PriorityClass' }).find(({ body }) => body.globalDefault === true),
    runtimeClass: named('RuntimeClass', asString(runtimeClassName)),
  };
}

/** What `policiesAt` looks for. The default priority class matters only to a quota on classes. */
export function* policiesNeeded(upgrade: Upgrade, { workload }: PodStart): Generator<Query> {
  const { namespace } = workload;
  const { priorityClassName, runtimeClassName } = podSpecOf(workload);
  yield* [
    { kind: 'Namespace', name: namespace },
    { kind: 'LimitRange', namespace },
    { kind: 'ResourceQuota', namespace },
  ];
  if (priorityClassName) yield { kind: 'PriorityClass', name: asString(priorityClassName) };
  if (runtimeClassName) yield { kind: 'RuntimeClass', name: asString(runtimeClassName) };
  const quotas = listAll(upgrade, { kind: 'ResourceQuota', namespace }).objects;
  if (quotas.some(({ body }) => valueAt(body, 'spec.scopeSelector'))) yield { kind: 'PriorityClass' };
}

const stepsByKind = memoize((upgrade: Upgrade) => groupBy(stepsOf(upgrade), ({ object }) => object.kind));

/** What a query finds when the steps before `moment` are done. */
export function objectsAt(upgrade: Upgrade, moment: number, query: Query): Resource[] {
  const touched = (stepsByKind(upgrade).get(query.kind) ?? [])
    .filter((step) => step.moment < moment)
    .map(({ object }) => object)
    .filter(
      ({ name, namespace }) =>
        (query.name ?? name) === name && (!namespace || (query.namespace ?? namespace) === namespace),
    );
  return uniqueBy([...listAll(upgrade, query).objects, ...touched], keyOf).flatMap((object) => {
    const last = stepsOn(upgrade, object).findLast((step) => step.moment < moment);
    if (!last) return [object];
    return last.action === 'apply' ? [last.object] : [];
  });
}
