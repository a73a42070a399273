import { type Removal, removalsOf, stemOf } from '../../analysis/removals';
import { claimTemplatesOf } from '../../analysis/storage/claims';
import { isBinding } from '../../kubernetes/rbac/access';
import type { Rule } from '../rule';
import { causeOf, keepAnnotation } from './causes';
import { holdsData } from './data-deleted';
import { strandsVolumes } from './volumes-stranded';

export const objectRemoved: Rule = {
  id: 'object-removed',
  surface: 'manifest',
  effect: 'breaking',
  title: 'An object is deleted',
  explanation:
    'An object that the new version drops, renames or turns into a hook is deleted, and whatever uses it by name ' +
    'stops working. It is a note where nothing can lean on the name: a Job, a renamed binding, or a name that ends in ' +
    'a version or a hash.',
  example: 'A ConfigMap gains hook annotations, leaves the release and is deleted.',
  remedy: 'Check that nothing outside the release uses it. To keep it, mark the live object before the upgrade.',
  *check(upgrade) {
    const fix = `If anything outside the release uses it, move that over, or first annotate it with ${keepAnnotation(upgrade)}.`;
    for (const removal of removalsOf(upgrade)) {
      const { resource, spared, recreated, hook } = removal;
      if (spared || holdsData(resource) || strandsVolumes(upgrade, removal)) continue;
      const outcome = recreated ? 'deleted and made anew' : 'deleted';
      const claims = claimTemplatesOf(resource).length > 0 ? ' Its claims stay.' : '';
      const isRoutine = isRoutineRemoval(removal);
      yield {
        resource,
        effect: isRoutine ? 'note' : undefined,
        message: `${causeOf(upgrade, removal)}, so it is ${outcome}.${claims}`,
        fix: isRoutine || hook ? undefined : fix,
      };
    }
  },
};

function isRoutineRemoval({ resource, successor }: Removal): boolean {
  if (resource.kind === 'Job') return true;
  if (!successor) return false;
  const isVersioned = resource.name !== successor.name && stemOf(resource.name) === stemOf(successor.name);
  return isBinding(resource) || (isVersioned && ['ConfigMap', 'Secret', 'Pod'].includes(resource.kind));
}

export const objectLeftBehind: Rule = {
  id: 'object-left-behind',
  surface: 'manifest',
  effect: 'note',
  title: 'An object leaves the release and stays in the cluster',
  explanation:
    'An object that is marked to be kept, or that the engine does not prune, stays as it is and gets no more updates.',
  example: 'A CRD marked helm.sh/resource-policy: keep moves to crds/.',
  remedy: 'Manage the object yourself from now on, or delete it once nothing needs it.',
  *check(upgrade) {
    for (const removal of removalsOf(upgrade)) {
      if (!removal.spared || strandsVolumes(upgrade, removal)) continue;
      const message = `${causeOf(upgrade, removal)}. It stays, with no more updates, because ${removal.spared}.`;
      yield { resource: removal.resource, message };
    }
  },
};
