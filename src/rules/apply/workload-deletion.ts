// How to delete a workload so that the one that the upgrade creates ends up in charge of all its pods.
// Pods that are orphaned and never adopted run on for good, and those of a StatefulSet keep the names that it needs.
import { isService } from '../../analysis/network/ports';
import { describeRequirement, meetsAll, requirementsOf } from '../../kubernetes/label-selector';
import { podTemplateOf } from '../../kubernetes/pods';
import { type Resource, groupKindOf, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { kubectl, shellCommand } from '../../model/words';
import { type JsonObject, asObject, asString, objectsIn } from '../../util/json';
import { valueAt } from '../../util/path';
import type { Prediction } from './predictions';

export interface Deletion {
  /** What deleting the object costs. */
  readonly caveat: string;
  readonly commands: readonly string[];
}

/** By kind: a label that its controller gives to all that it creates. It tells them from a Job's pods with like labels. */
const CONTROLLER_LABELS = new Map([
  ['Deployment.apps', 'pod-template-hash'],
  ['StatefulSet.apps', 'statefulset.kubernetes.io/pod-name'],
  ['DaemonSet.apps', 'pod-template-generation'],
  ['ReplicaSet.apps', undefined],
]);

const SELECTOR = 'spec.selector';
const POD_LABELS = 'spec.template.metadata.labels';
const CLAIMS_STAY = ' Its claims stay as they are, so a new size or class holds only for claims made later.';

export function workloadDeletion(upgrade: Upgrade, { resource, before }: Prediction): Deletion | undefined {
  if (!before || !CONTROLLER_LABELS.has(groupKindOf(resource))) return undefined;
  const selector = selectorOfItsPods(upgrade, resource, before);
  // A StatefulSet gets stuck on an adopted pod that lacks one of its claims, as a pod's volumes cannot change.
  const gainsClaim = claimTemplatesIn(resource.body).some((name) => !claimTemplatesIn(before).includes(name));
  const deletion = gainsClaim ? undefined : handOver(upgrade, resource, before, selector);
  const { caveat, commands } = deletion ?? stop(resource, before, selector);
  return { caveat: caveat + (claimTemplatesIn(before).length > 0 ? CLAIMS_STAY : ''), commands };
}

/** Leaves the pods running, with the labels that make the new workload adopt them. */
function handOver(upgrade: Upgrade, resource: Resource, before: JsonObject, selector?: string): Deletion | undefined {
  const orphan = kubectl('delete', resource, '--cascade=orphan');
  const labels = asObject(valueAt(before, POD_LABELS));
  const wanted = requirementsOf(valueAt(resource.body, SELECTOR));
  if (meetsAll(labels, wanted))
    return { caveat: 'Its pods keep running, and the new one adopts them.', commands: [orphan] };

  const missing = Object.entries(selectedLabels(upgrade, resource)).filter(([key, value]) => labels[key] !== value);
  const relabelled = { ...labels, ...Object.fromEntries(missing) };
  if (!selector || !meetsAll(relabelled, wanted)) return undefined;
  // A Deployment adopts ReplicaSets. They live on, and would disown a pod that no longer met their own selector.
  const leavesPods = resource.kind === 'Deployment' && !meetsAll(relabelled, requirementsOf(valueAt(before, SELECTOR)));
  const kinds = resource.kind !== 'Deployment' ? 'pods' : leavesPods ? 'replicasets' : 'replicasets,pods';
  const pairs = missing.map(([key, value]) => `${key}=${asString(value)}`);
  const gap = leavesPods ? ' A Service with the new labels has no endpoints until a new pod is ready.' : '';
  return {
    caveat: `Its pods keep running, and the new one adopts them once they have its labels.${gap}`,
    commands: [orphan, onAll('label', kinds, resource, selector, '--overwrite', '--', ...pairs)],
  };
}

function stop(resource: Resource, before: JsonObject, selector?: string): Deletion {
  const caveat = 'Its pods stop until then.';
  if (valueAt(before, 'spec.persistentVolumeClaimRetentionPolicy.whenDeleted') !== 'Delete') {
    return { caveat, commands: [kubectl('delete', resource, '--cascade=foreground')] };
  }
  // Its claims would go with it, unless they are orphaned too.
  const orphan = kubectl('delete', resource, '--cascade=orphan');
  return selector
    ? { caveat, commands: [orphan, onAll('delete', 'pods', resource, selector)] }
    : { caveat: `Then delete its pods, ${resource.name}-0 and so on, by name.`, commands: [orphan] };
}

/** The labels of the new pods that the workload or a Service selects them by. */
function selectedLabels({ new: next }: Upgrade, workload: Resource): JsonObject {
  const labels = asObject(valueAt(workload.body, POD_LABELS));
  const services = next.resources.filter((one) => isService(one) && one.namespace === workload.namespace);
  const keys = [workload, ...services]
    .map(({ body }) => requirementsOf(valueAt(body, SELECTOR)))
    .filter((requirements) => meetsAll(labels, requirements))
    .flatMap((requirements) => requirements.map(({ key }) => key));
  return Object.fromEntries(Object.entries(labels).filter(([key]) => keys.includes(key)));
}

/** A selector for kubectl. There is none when it would also match the pods of another workload. */
function selectorOfItsPods({ old, objects }: Upgrade, workload: Resource, before: JsonObject): string | undefined {
  const marker = CONTROLLER_LABELS.get(groupKindOf(workload));
  const requirements = requirementsOf(valueAt(before, SELECTOR));
  const isShared = [...old.resources, ...objects]
    .filter((other) => other.kind === workload.kind && other.namespace === workload.namespace)
    .filter((other) => keyOf(other) !== keyOf(workload))
    .some((other) => meetsAll(asObject(valueAt(podTemplateOf(other)?.value, 'metadata.labels')), requirements));
  return marker && !isShared ? [...requirements.map(describeRequirement), marker].join(',') : undefined;
}

function claimTemplatesIn(workload: JsonObject): (string | undefined)[] {
  return objectsIn(valueAt(workload, 'spec.volumeClaimTemplates')).map((one) =>
    asString(valueAt(one, 'metadata.name')),
  );
}

function onAll(verb: string, kinds: string, { namespace }: Resource, selector: string, ...rest: string[]): string {
  return shellCommand(
    'kubectl',
    ...(namespace ? ['-n', namespace] : []),
    verb,
    kinds,
    `--selector=${selector}`,
    ...rest,
  );
}
