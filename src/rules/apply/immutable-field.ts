import { preparationOf, unlessPrepared } from '../../analysis/hooks/preparations';
import { BOUND_VOLUME } from '../../kubernetes/engine/apply';
import type { Problem } from '../../kubernetes/problem';
import { ALLOCATED_ADDRESS, ALLOCATED_PORT } from '../../kubernetes/server/service';
import { changesOf } from '../../model/changes';
import type { NotChecked } from '../../model/finding';
import { describeResource } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { listOf } from '../../model/words';
import { type Json, sameJson } from '../../util/json';
import { type FieldPath, formatPath, valueAt } from '../../util/path';
import type { Detection, Rule } from '../rule';
import { type Prediction, isTakenAsGone, predictionsOf } from './predictions';
import { recreateAdvice } from './recreate-advice';
import { describeField, traced } from './wording';

/** Fields whose values are names, sizes and modes. Any other value could be a secret, and is not shown. */
const SHOWN =
  /^(?:type|value|handler|provisioner|reclaimPolicy|volumeBindingMode|preemptionPolicy|addressType|immutable)$|^(?:roleRef|spec)\.(?!template|containers|initContainers|volumes|csi|flexVolume|.*annotations)|\.(?:image|labels\b.*)$/;

const ALLOCATED_VALUES: readonly (Json | undefined)[] = [ALLOCATED_ADDRESS, ALLOCATED_PORT, BOUND_VOLUME];

export const immutableFieldChanged: Rule = {
  id: 'immutable-field-changed',
  surface: 'manifest',
  effect: 'rejected',
  title: 'An immutable field changes',
  explanation:
    "Some fields are fixed when an object is created. They are compared after the server's defaults, so spelling out a default is no change, and leaving out a value that is not the default is one.",
  example: "A Deployment's selector gains a label, or a StatefulSet's claim template carries the chart's version.",
  remedy:
    'Keep the old value, or delete the object before the upgrade. The finding has the commands that let a new workload adopt the running pods. Never delete a claim or a CRD for this without a backup.',
  *check(upgrade) {
    for (const prediction of predictionsOf(upgrade)) {
      for (const problem of prediction.refusals.filter(({ kind }) => kind === 'immutable')) {
        const result = judge(upgrade, prediction, problem);
        yield 'why' in result ? result : unlessPrepared(result, preparationOf(upgrade, 'delete', prediction.resource));
      }
      yield* unseenStorageClass(prediction);
    }
    yield* jobsTakenAsGone(upgrade);
  },
};

function judge(upgrade: Upgrade, prediction: Prediction, problem: Problem): Detection | NotChecked {
  const { resource, before, after } = prediction;
  const { path, related = [], says } = problem;
  if (valueAt(before, path) === BOUND_VOLUME && valueAt(after, path) !== undefined) {
    const why = 'it must name the volume that the claim is bound to, which only the cluster can tell';
    return { what: `spec.volumeName of ${describeResource(resource)}`, why, limit: 'no-cluster' };
  }
  const changes = related.map((changed) => describeChange(prediction, path, changed));
  const detection = traced(upgrade, {
    resource,
    path,
    related,
    message: `${formatPath(path)} ${says}, and ${listOf(changes)}.`,
    fix: (key) => recreateAdvice(upgrade, prediction, key),
  });
  const change = { before: valueAt(before, path), after: valueAt(after, path) };
  const isShown = SHOWN.test(formatPath(path)) && !ALLOCATED_VALUES.includes(change.before);
  const parts = (related.length > 0 ? related : [path]).map((changed) => changeId(prediction, changed));
  return { ...detection, change: isShown ? change : undefined, parts };
}

/** `spec.selector.matchLabels.tier: null -> "web"`. Baselines record these, so keep their form. */
function changeId({ before, after }: Prediction, path: FieldPath): string {
  const values = [before, after].map((side) => JSON.stringify(valueAt(side, path) ?? null));
  return SHOWN.test(formatPath(path)) ? `${formatPath(path)}: ${values.join(' -> ')}` : formatPath(path);
}

function describeChange({ before, after }: Prediction, field: FieldPath, path: FieldPath): string {
  const [old, next] = [valueAt(before, path), valueAt(after, path)];
  const below = path.slice(field.length);
  const name = below.length === 0 ? 'it' : describeField(valueAt(next === undefined ? before : after, field), below);
  const show = (value: Json | undefined): string | undefined => {
    if (ALLOCATED_VALUES.includes(value)) return 'what the server allocated';
    const text = JSON.stringify(value);
    const isFlat =
      typeof value !== 'object' || (Array.isArray(value) && value.every((item) => typeof item === 'string'));
    return SHOWN.test(formatPath(path)) && isFlat && text.length <= 80 ? text : undefined;
  };
  if (next === undefined) return `${name} is removed`;
  if (old === undefined) return show(next) ? `${name} is newly set to ${show(next)}` : `${name} is added`;
  return show(old) && show(next) ? `${name} goes from ${show(old)} to ${show(next)}` : `${name} changes`;
}

/** A claim that names no class gets the cluster's default, which is then as fixed as any other. */
function* unseenStorageClass({ resource, live, before, after }: Prediction): Generator<NotChecked> {
  if (resource.kind !== 'PersistentVolumeClaim' || live || !before) return;
  const [old, next] = [before, after].map((claim) => valueAt(claim, 'spec.storageClassName'));
  if (old !== undefined || next === undefined) return;
  const why = 'it is newly set, which is refused unless the claim already has that class or none';
  yield { what: `spec.storageClassName of ${describeResource(resource)}`, why, limit: 'no-cluster' };
}

function* jobsTakenAsGone(upgrade: Upgrade): Generator<NotChecked> {
  for (const { old, new: next } of changesOf(upgrade).kept) {
    if (!isTakenAsGone(upgrade, old) || sameJson(old.body.spec, next.body.spec)) continue;
    const why = 'it has ttlSecondsAfterFinished and is taken to be gone; while it exists, its template cannot change';
    yield { what: `whether ${describeResource(next)} still exists`, why, limit: 'no-cluster' };
  }
}
