import { isSeenLive } from '../../analysis/removals';
import { changesOf, liveObject } from '../../model/changes';
import type { NotChecked } from '../../model/finding';
import { type Resource, annotationOf, describeResource, indexByKey, keyOf, labelOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { kubectl } from '../../model/words';
import type { Detection, Rule } from '../rule';
import { type ExistingObject, existingObjectFor } from './existing-objects';

const MANAGED_BY = 'app.kubernetes.io/managed-by';
const RELEASE_NAME = 'meta.helm.sh/release-name';
const RELEASE_NAMESPACE = 'meta.helm.sh/release-namespace';

const LIVE_METADATA: NotChecked = {
  what: 'whether the objects that already exist were adopted by hand',
  why: 'their live labels and annotations were not seen',
  limit: 'no-cluster',
};

export const objectNotOwned: Rule = {
  id: 'object-not-owned',
  surface: 'manifest',
  effect: 'rejected',
  title: 'The release would adopt an object that it does not own',
  explanation:
    "Helm refuses to create an object that exists without this release's ownership label and annotations. That holds " +
    'for your own objects, for what a former hook left behind, and for a CRD that came from crds/. Argo CD, Flux and ' +
    '--take-ownership adopt it instead.',
  example: 'A CRD that was installed from crds/ moves to templates/.',
  remedy:
    "Give the object Helm's label and annotations, upgrade with --take-ownership, or stop the chart from creating it.",
  *check(upgrade) {
    if (upgrade.operation === 'rollback') return yield* unknownToRollback(upgrade);
    if (!upgrade.engine.helmRelease || upgrade.engine.takeOwnership) return;
    for (const resource of changesOf(upgrade).added) {
      const existing = existingObjectFor(upgrade, resource);
      if (!existing && upgrade.cluster.live && !isSeenLive(upgrade, resource)) yield unreadable(resource);
      if (!existing || isOwned(upgrade, existing.object)) continue;
      if (!isSeenLive(upgrade, resource)) yield LIVE_METADATA;
      yield refusal(upgrade, resource, existing);
    }
  },
};

export const objectTakenOver: Rule = {
  id: 'object-taken-over',
  surface: 'manifest',
  effect: 'note',
  title: 'The release takes over an existing object',
  explanation:
    'Argo CD, Flux and --take-ownership overwrite an object that is already there, and delete it when it later leaves ' +
    'the chart. It is a warning when the object belongs to another Helm release, as both will then write to it.',
  example: 'The chart starts to ship a ConfigMap with the name of one of yours.',
  remedy: 'Remove the object from its former source, or give one of the two another name.',
  *check(upgrade) {
    const isAdoptingRollback = upgrade.operation === 'rollback' && upgrade.engine.name !== 'helm3';
    if (!upgrade.engine.takeOwnership && !isAdoptingRollback) return;
    const usersObjects = indexByKey(upgrade.objects);
    for (const resource of changesOf(upgrade).added) {
      const existing = liveObject(upgrade, resource) ?? usersObjects.get(keyOf(resource));
      const rival = upgrade.engine.helmRelease ? otherRelease(upgrade, existing) : undefined;
      if (rival) yield { resource, effect: 'breaking', message: `It belongs to release ${rival}, and is overwritten.` };
      else if (usersObjects.has(keyOf(resource)))
        yield { resource, message: 'It is one of your own objects, and is overwritten.' };
    }
  },
};

/** A rollback asks for no ownership. Helm 4 adopts what it finds, and Helm 3 fails on it, whoever owns it. */
function* unknownToRollback(upgrade: Upgrade): Generator<Detection, void> {
  if (upgrade.engine.name !== 'helm3') return;
  for (const resource of changesOf(upgrade).added.filter((added) => existingObjectFor(upgrade, added))) {
    yield {
      resource,
      message: `It exists and is not in the newest revision, so Helm 3 fails with: no ${resource.kind} with the name "${resource.name}" found.`,
      fix: 'Upgrade to the earlier chart and values instead, or roll back with Helm 4. Both can adopt it.',
    };
  }
}

function refusal(upgrade: Upgrade, resource: Resource, { object, provenance }: ExistingObject): Detection {
  const rival = otherRelease(upgrade, object);
  const state = rival ? ` and belongs to release ${rival}` : `${provenance} without this release's ownership metadata`;
  const advice = rival
    ? `Give it another name or turn it off in your values. To take it from ${rival} instead`
    : 'Hand it to the release, or upgrade with --take-ownership';
  // The labels make it Helm's, but its fields still belong to whoever wrote them.
  const { serverSide, forceConflicts } = upgrade.engine;
  const force = serverSide && !forceConflicts ? ' (where its content differs, upgrade with --force-conflicts too)' : '';
  return {
    resource,
    message: `It already exists${state}, so Helm refuses to adopt it.`,
    fix: `${advice}${force}:\n${adoptionCommands(upgrade, resource)}`,
  };
}

function unreadable(resource: Resource): NotChecked {
  return {
    what: `whether ${describeResource(resource)} already exists`,
    why: 'its kind could not be read',
    limit: 'forbidden',
  };
}

function isOwned({ releaseName, namespace }: Upgrade, object: Resource | undefined): boolean {
  return (
    object !== undefined &&
    labelOf(object, MANAGED_BY) === 'Helm' &&
    annotationOf(object, RELEASE_NAME) === releaseName &&
    annotationOf(object, RELEASE_NAMESPACE) === namespace
  );
}

function otherRelease(upgrade: Upgrade, object: Resource | undefined): string | undefined {
  const name = object && annotationOf(object, RELEASE_NAME);
  if (!name) return undefined;
  const namespace = annotationOf(object, RELEASE_NAMESPACE) ?? upgrade.namespace;
  return name === upgrade.releaseName && namespace === upgrade.namespace ? undefined : `${namespace}/${name}`;
}

function adoptionCommands({ releaseName, namespace }: Upgrade, resource: Resource): string {
  return [
    kubectl('label', resource, '--overwrite', `${MANAGED_BY}=Helm`),
    kubectl('annotate', resource, '--overwrite', `${RELEASE_NAME}=${releaseName}`, `${RELEASE_NAMESPACE}=${namespace}`),
  ].join('\n');
}
