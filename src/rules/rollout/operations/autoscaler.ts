import { objectsInSight } from '../../../analysis/in-sight';
import { listAll } from '../../../analysis/lookup';
import type { Objects } from '../../../analysis/objects';
import { valuesKeyFor } from '../../../analysis/values-keys';
import { resourcesRequestedBy } from '../../../kubernetes/pod/limit-range';
import { podTemplateOf } from '../../../kubernetes/pods';
import { minorOf } from '../../../kubernetes/version';
import { type Resource, describeResource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { listOf } from '../../../model/words';
import { groupBy, unique } from '../../../util/collections';
import type { Detection, Rule } from '../../rule';
import { obstaclesTo, targetOf } from './measures';

export const autoscalerStops: Rule = {
  id: 'autoscaler-stops',
  surface: 'manifest',
  effect: 'regression',
  title: 'An autoscaler can no longer scale its workload',
  explanation:
    'A utilization is a share of the requests, so an autoscaler stops when one container that it measures has none, or ' +
    'the container that it names is gone. Two autoscalers on one workload both stop. It is a warning for a new ' +
    'autoscaler that never worked.',
  example: 'A new sidecar has no CPU request, and your HorizontalPodAutoscaler follows CPU utilization.',
  remedy: 'Give each container a request, or let the autoscaler measure one container.',
  *check(upgrade) {
    const { before, after } = objectsInSight(upgrade);
    const had = autoscalersIn(before);
    for (const [workload, autoscalers] of autoscalersIn(after)) {
      if (!upgrade.new.resources.some((one) => one === workload || autoscalers.includes(one))) continue;
      const old = before.find(workload);
      const earlier = (old && had.get(old)) ?? [];
      const added = autoscalers.find((one) => !before.find(one));
      if (autoscalers.length > 1 && earlier.length < 2 && added) {
        const key = valuesKeyFor(upgrade, added, 'autoscaling.enabled', 'hpa.enabled');
        yield {
          resource: added,
          message: `${describeResource(workload)} is scaled by ${listOf(autoscalers.filter((one) => one !== added).map(describeResource))} too, and with two autoscalers neither works.`,
          fix: `${key ? `Set ${key} to false` : 'Turn one off through your values'}, or delete the other.`,
        };
        continue;
      }
      const filledIn = defaultRequestsIn(upgrade, workload.namespace);
      const worked = !!old && earlier.some((one) => obstaclesTo(one, old, filledIn).length === 0);
      if (earlier.length > 0 && !worked) continue;
      for (const autoscaler of autoscalers) yield* detect(upgrade, autoscaler, workload, filledIn, worked);
    }
  },
};

function autoscalersIn({ all, find }: Objects): Map<Resource, Resource[]> {
  const pairs = all.flatMap((autoscaler) => {
    const target = targetOf(autoscaler);
    const workload = target && find(target);
    return workload && podTemplateOf(workload) ? [{ workload, autoscaler }] : [];
  });
  const groups = [...groupBy(pairs, ({ workload }) => workload)];
  return new Map(groups.map(([workload, group]) => [workload, group.map(({ autoscaler }) => autoscaler)]));
}

function defaultRequestsIn(upgrade: Upgrade, namespace: string | undefined): string[] {
  const shipped = upgrade.new.resources.filter((one) => one.kind === 'LimitRange' && one.namespace === namespace);
  const ranges = [...listAll(upgrade, { kind: 'LimitRange', namespace }).objects, ...shipped];
  return ranges.flatMap((range) => resourcesRequestedBy(range, minorOf(upgrade.cluster.kubeVersion)));
}

function* detect(
  upgrade: Upgrade,
  autoscaler: Resource,
  workload: Resource,
  filledIn: string[],
  worked: boolean,
): Generator<Detection> {
  const obstacles = obstaclesTo(autoscaler, workload, filledIn);
  const [first] = obstacles;
  if (!first) return;
  const reasons = obstacles.map(({ container, request }) =>
    request ? `container ${container} has no ${request} request` : `there is no container ${container}`,
  );
  const key = valuesKeyFor(upgrade, workload, `${first.container}.resources`);
  yield {
    resource: autoscaler,
    path: ['spec', autoscaler.kind === 'ScaledObject' ? 'triggers' : 'metrics'],
    effect: worked ? undefined : 'breaking',
    message: `It cannot measure ${describeResource(workload)}, where ${listOf(unique(reasons))}, so it does not scale on that metric.`,
    fix: first.request
      ? `Set the request in ${key ?? 'your values'}, or measure one container with a ContainerResource metric.`
      : 'Name the container as the new version does.',
  };
}
