import type { Effect } from '../../model/finding';
import { sameJson } from '../../util/json';
import { formatPath, valueAt } from '../../util/path';
import type { Rule } from '../rule';
import { type Prediction, predictionsOf } from './predictions';

type Cost = readonly [Effect, string];

const PODS_STOP: Cost = ['breaking', 'All its pods stop at once.'];

/** By kind: what it costs to delete an object and create it again. Nothing, for a kind that is not here. */
const COSTS = new Map<string, Cost>([
  ['PersistentVolumeClaim', ['data-loss', 'Its volume is deleted or left behind, and the new claim starts empty.']],
  ['PersistentVolume', ['data-loss', 'Its claim loses the volume.']],
  ['CustomResourceDefinition', ['data-loss', 'Every object of its kind is deleted with it.']],
  ['Namespace', ['data-loss', 'Everything in it is deleted with it.']],
  ['StatefulSet', ['breaking', 'All its pods stop at once; its claims stay as they are.']],
  ['Deployment', PODS_STOP],
  ['DaemonSet', PODS_STOP],
  ['ReplicaSet', PODS_STOP],
  ['Service', ['breaking', 'It gets a new address.']],
]);

export const objectRecreated: Rule = {
  id: 'object-recreated',
  surface: 'manifest',
  effect: 'data-loss',
  title: 'A forced sync deletes an object and creates it again',
  explanation:
    "With Argo CD's Force=true or Flux's force, an object that cannot be updated is deleted instead of failing the sync. For a claim, a volume, a CRD, or a StatefulSet that owns its claims, stored data goes with it. Workloads and Services are a warning, and anything else a note.",
  example: "A claim's storage class changes in a Kustomization with force: true.",
  remedy: 'Keep the field as it is, or turn force off for this object and migrate it by hand.',
  *check(upgrade) {
    for (const prediction of predictionsOf(upgrade)) {
      const { resource, old, recreated } = prediction;
      if (!recreated || (!recreated.cause && sameJson(old?.body, resource.body))) continue;
      const { cause } = recreated;
      const reason = cause
        ? `${formatPath(cause.path)} cannot be updated in place`
        : 'It has Force=true and Replace=true';
      const [effect, cost] = costOf(prediction);
      yield {
        effect,
        resource,
        path: cause?.path,
        message: `${reason}, so the sync deletes the ${resource.kind} and creates it again. ${cost}`.trim(),
        fix:
          effect === 'note'
            ? undefined
            : 'Keep the field as it is, or turn force off for this object and migrate it by hand.',
      };
    }
  },
};

function costOf({ resource, before }: Prediction): Cost {
  const ownsClaims = valueAt(before, 'spec.persistentVolumeClaimRetentionPolicy.whenDeleted') === 'Delete';
  if (ownsClaims && valueAt(before, 'spec.volumeClaimTemplates')) {
    return ['data-loss', 'Its retention policy deletes its claims with it.'];
  }
  return COSTS.get(resource.kind) ?? ['note', ''];
}
