import { changesOf } from '../../model/changes';
import type { NotChecked } from '../../model/finding';
import { describeResource, indexByKey, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { kubectl } from '../../model/words';
import { asObject } from '../../util/json';
import { valueAt } from '../../util/path';
import type { Detection, Rule } from '../rule';
import { type Prediction, canSee, predictionsOf } from './predictions';

const REPLICAS = ['spec', 'replicas'];

export const replicasReset: Rule = {
  id: 'replicas-reset',
  surface: 'manifest',
  effect: 'regression',
  title: 'The upgrade resets the number of replicas',
  explanation:
    'A manifest that stops setting replicas does not leave the number alone: the field is removed, and defaults to 1. A manifest that sets it overwrites what an autoscaler or a person has chosen since, which is a warning.',
  example: 'The chart leaves replicas to a new autoscaler, and six pods become one until that reacts.',
  remedy: 'Upgrade at a quiet time and scale up at once, or set replicas to the live number.',
  *check(upgrade) {
    for (const prediction of predictionsOf(upgrade)) yield* resetOf(prediction);
    yield* unseenAutoscaling(upgrade);
  },
};

function* resetOf({ resource, old, live, before, after, refusals }: Prediction): Generator<Detection> {
  const [running, resulting] = [valueAt(before, REPLICAS), valueAt(after, REPLICAS)];
  if (typeof running !== 'number' || typeof resulting !== 'number' || running === resulting) return;
  if (!old || refusals.length > 0) return;
  const change = { before: running, after: resulting };
  const written = valueAt(resource.body, REPLICAS);
  if (typeof written !== 'number') {
    yield {
      effect: resulting < running ? 'regression' : 'breaking',
      resource,
      path: REPLICAS,
      change,
      message: `The manifest no longer sets replicas, so the upgrade takes it from ${running} to the default of ${resulting}.`,
      fix: `Upgrade at a quiet time, and scale back at once:\n${kubectl('scale', resource, `--replicas=${running}`)}`,
    };
  } else if (live && running !== valueAt(old.body, REPLICAS) && written === (valueAt(old.body, REPLICAS) ?? written)) {
    yield {
      effect: 'breaking',
      resource,
      path: REPLICAS,
      change,
      message: `It has been scaled to ${running} replicas, and the upgrade sets it back to ${resulting}.`,
      fix: `Set replicas to ${running} in your values, or leave the field out when an autoscaler manages it.`,
    };
  }
}

/** A manifest that pins what an autoscaler manages meets a number that only the cluster knows. */
function* unseenAutoscaling(upgrade: Upgrade): Generator<NotChecked> {
  const workloads = indexByKey(changesOf(upgrade).kept.map((pair) => pair.new));
  for (const autoscaler of [...upgrade.old.resources, ...upgrade.objects]) {
    if (autoscaler.kind !== 'HorizontalPodAutoscaler') continue;
    const { apiVersion, kind, name } = asObject(valueAt(autoscaler.body, 'spec.scaleTargetRef'));
    if (typeof apiVersion !== 'string' || typeof kind !== 'string' || typeof name !== 'string') continue;
    const workload = workloads.get(keyOf({ apiVersion, kind, name, namespace: autoscaler.namespace }));
    if (!workload || canSee(upgrade, workload) || typeof valueAt(workload.body, REPLICAS) !== 'number') continue;
    const why = 'its manifest sets replicas, which would overwrite or conflict with what the autoscaler has set';
    yield { what: `whether ${describeResource(workload)} has been autoscaled`, why, limit: 'no-cluster' };
  }
}
