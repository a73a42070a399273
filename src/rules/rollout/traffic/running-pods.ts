import { servicePortsOf, podPortFor, workloadsBehind } from '../../../analysis/network/endpoints';
import { isService } from '../../../analysis/network/ports';
import { objectsBeforeAndAfter } from '../../../analysis/objects';
import { restsOnPlaceholder } from '../../../analysis/placeholders';
import { labelsOf } from '../../../analysis/selectors';
import { type Rollout, rolloutsOf } from '../../../analysis/sequence/rollouts';
import { describeRequirement, meets, requirementsOf } from '../../../kubernetes/label-selector';
import { changesOf } from '../../../model/changes';
import { type Resource, describeResource } from '../../../model/resource';
import { listOf } from '../../../model/words';
import { unique } from '../../../util/collections';
import { sameJson } from '../../../util/json';
import { valueAt } from '../../../util/path';
import type { Rule } from '../../rule';

type Running = Rollout & { readonly old: Resource };

export const serviceDropsRunningPods: Rule = {
  id: 'service-drops-running-pods',
  surface: 'manifest',
  effect: 'breaking',
  title: 'A Service drops the running pods before the new ones are ready',
  explanation:
    'A Service changes at once, and pods are replaced one by one. A selector that the running pods do not meet leaves ' +
    'it with no endpoints until the first new pod is ready, and for good if that fails. It is an error where the pods ' +
    'are not replaced, as under OnDelete, and a note where only a target port changes along with them.',
  example: 'The Service selects on app.kubernetes.io/version.',
  remedy: 'Give the pods the new labels in a release before this one, or upgrade when a short outage does no harm.',
  *check(upgrade) {
    const { before, after } = objectsBeforeAndAfter(upgrade);
    const rollouts = new Map(rolloutsOf(upgrade).map((rollout) => [rollout.workload, rollout]));
    for (const { old, new: service } of changesOf(upgrade).kept) {
      if (!isService(service) || sameJson(old.body.spec, service.body.spec)) continue;
      const served = workloadsBehind(old, before.all);
      const running = workloadsBehind(service, after.all)
        .flatMap((workload) => rollouts.get(workload) ?? [])
        .filter((rollout): rollout is Running => !!rollout.old && served.includes(rollout.old) && wouldStayUp(rollout));
      if (running.length === 0) continue;
      const names = listOf(running.map(({ workload }) => describeResource(workload)));
      const isForGood = running.every(({ pods }) => pods === 'deferred');
      const until = isForGood ? 'until you replace them by hand' : 'until the first new pod is ready';
      const path = ['spec', 'selector'];

      if (workloadsBehind(service, before.all).length === 0) {
        if (restsOnPlaceholder(upgrade, path, service, old)) continue;
        const unmet = requirementsOf(valueAt(service.body, path)).filter((one) =>
          running.some((rollout) => !meets(labelsOf(rollout.old), one)),
        );
        yield {
          resource: service,
          path,
          effect: isForGood ? 'regression' : undefined,
          message: `It selects ${listOf(unmet.map(describeRequirement))}, which the running pods of ${names} lack, so it has no endpoints ${until}.`,
          fix: `Upgrade when a short outage does no harm, or first give the running pods ${listOf(unmet.map(({ key }) => key))} with kubectl label.`,
        };
        continue;
      }
      const moved = unique(movedTargets(old, service, running));
      if (moved.length === 0) continue;
      yield {
        resource: service,
        path: ['spec', 'ports'],
        effect: isForGood ? 'regression' : 'note',
        message: `It leads to port ${listOf(moved)}, which only the new pods of ${names} have, so it does not answer there ${until}.`,
      };
    }
  },
};

/** A workload that goes down for its update anyway loses nothing, and one whose selector changes is refused. */
function wouldStayUp({ workload, old, pods, oldReplicas, replicas, maxUnavailable }: Rollout): boolean {
  if (oldReplicas === 0 || !sameJson(valueAt(old?.body, 'spec.selector'), valueAt(workload.body, 'spec.selector')))
    return false;
  return pods === 'deferred' || (pods === 'rolled' && (workload.kind === 'DaemonSet' || maxUnavailable < replicas));
}

/** The targets of lasting ports that mean something else to the old pods than before. */
function movedTargets(old: Resource, service: Resource, running: readonly Running[]): string[] {
  return servicePortsOf(service).flatMap((port) => {
    const earlier = servicePortsOf(old).find(
      ({ number, protocol }) => number === port.number && protocol === port.protocol,
    );
    const misses = ({ old: pods, workload }: Running): boolean =>
      !!earlier && !!podPortFor(workload, port) && podPortFor(pods, earlier)?.number !== podPortFor(pods, port)?.number;
    return running.every(misses) ? [String(port.target)] : [];
  });
}
