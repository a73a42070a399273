import { preparationOf, unlessPrepared } from '../../analysis/hooks/preparations';
import { KEEP_POLICY, type Removal, isKnownAbsent, leftoverHooks, removalsOf } from '../../analysis/removals';
import { hooksThatRun, replacesExisting } from '../../kubernetes/hooks';
import { type Resource, annotationOf, describeResource, groupKindOf, indexByKey, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { kubectl, listOf } from '../../model/words';
import type { Detection, Rule } from '../rule';
import { causeOf, keepAnnotation } from './causes';
import { defines } from './definitions';

/** The kinds that hold data, and what goes with them. */
const LOSSES = new Map([
  ['CustomResourceDefinition.apiextensions.k8s.io', 'every object of its kind, in all namespaces'],
  ['PersistentVolumeClaim', 'the data on its volume, unless the reclaim policy is Retain'],
  ['PersistentVolume', 'the link to its storage, and under the reclaim policy Delete the data too'],
  ['Namespace', 'everything in it'],
]);

export function holdsData(resource: Resource): boolean {
  return LOSSES.has(groupKindOf(resource));
}

export const dataDeleted: Rule = {
  id: 'data-deleted',
  surface: 'manifest',
  effect: 'data-loss',
  title: 'An object that holds data is deleted',
  explanation:
    'A CRD, claim, volume or Namespace that leaves the release is deleted, and its data with it. It leaves when it is ' +
    'dropped, renamed, made a hook, moved to crds/, rendered only on install, or hidden by lookup. Helm spares it only ' +
    'if the deployed object is already marked keep. Argo CD ignores that mark, never prunes a CRD, and deletes ' +
    'nothing with pruning off.',
  example: 'A chart moves its CRD from templates/ to crds/, and Helm deletes it with every custom resource.',
  remedy: 'Mark the live object to be kept before the upgrade, or set the values that keep it in the release.',
  *check(upgrade) {
    for (const removal of removalsOf(upgrade)) {
      if (removal.spared || !holdsData(removal.resource)) continue;
      const { resource } = removal;
      const message = `${causeOf(upgrade, removal)}, so it is deleted, along with ${lossOf(upgrade, resource)}.`;
      const loss = { resource, message: message + uselessKeep(upgrade, removal), fix: fixFor(upgrade, removal) };
      yield unlessPrepared(loss, removal.hook ? undefined : preparationOf(upgrade, 'keep', resource));
    }
    if (upgrade.operation !== 'uninstall') yield* hooksThatNowRerun(upgrade);
  },
};

function lossOf({ objects }: Upgrade, resource: Resource): string {
  const held = objects.filter((object) =>
    resource.kind === 'Namespace' ? object.namespace === resource.name : defines(resource, object),
  );
  const named = [...indexByKey(held).values()].map(describeResource);
  return `${LOSSES.get(groupKindOf(resource))}${named.length > 0 ? `, including ${listOf(named)}` : ''}`;
}

function uselessKeep({ engine }: Upgrade, { resource, hook }: Removal): string {
  if (hook || annotationOf(resource, KEEP_POLICY) !== 'keep') return '';
  return engine.helmRelease
    ? ` The live object lacks the ${KEEP_POLICY} annotation, and Helm reads it there.`
    : ` Only Helm honours its ${KEEP_POLICY} annotation.`;
}

function fixFor(upgrade: Upgrade, { resource, hook, successor }: Removal): string {
  if (hook && hooksThatRun(upgrade).includes(hook) && replacesExisting(hook)) {
    return 'Set the values that keep it an ordinary object, or back its data up: no annotation protects it from the hook.';
  }
  const reuse = successor && resource.kind === 'PersistentVolumeClaim' ? ', and point the chart at this claim' : '';
  return `Mark the live object to be kept before you upgrade${reuse}:\n${kubectl('annotate', resource, '--overwrite', keepAnnotation(upgrade))}`;
}

/** An install hook that starts to run on upgrades too deletes what it made at install. */
function* hooksThatNowRerun(upgrade: Upgrade): Generator<Detection> {
  const leftovers = indexByKey(leftoverHooks(upgrade));
  const reranBefore = indexByKey(hooksThatRun({ ...upgrade, new: upgrade.old }).filter(replacesExisting));
  for (const hook of hooksThatRun(upgrade).filter(holdsData).filter(replacesExisting)) {
    if (!leftovers.has(keyOf(hook)) || reranBefore.has(keyOf(hook)) || isKnownAbsent(upgrade, hook)) continue;
    yield {
      resource: hook,
      message: `This hook now runs on an upgrade, which deletes it first, along with ${lossOf(upgrade, hook)}.`,
      fix: 'Set the values that turn the hook off, or back its data up.',
    };
  }
}
