import { type ResourceRef, describeResource } from '../../model/resource';
import { listOf } from '../../model/words';
import type { Location } from '../../util/location';
import type { Rule } from '../rule';

/** A release that a commit ends, as the repo declares it. */
export interface Deletion {
  readonly declaration?: ResourceRef;
  readonly location?: Location;
  /** Whether the controller deletes its objects. */
  readonly deletes: boolean;
  /** When it is installed again: what changed, such as "release name". */
  readonly changed?: readonly string[];
  /** When it goes on under another owner: the one that it leaves. */
  readonly leaves?: ResourceRef;
}

const releaseRemoved: Rule<Deletion> = {
  id: 'release-removed',
  surface: 'manifest',
  effect: 'breaking',
  title: 'A release is removed',
  explanation:
    'The repo no longer declares a HelmRelease, a Kustomization or an Application. With pruning on, and for Argo CD with the resources finalizer, the controller deletes what it applied. Otherwise that stays and nothing manages it, which is a note. helmfile uninstalls a release with `installed: false`, and leaves one whose entry is deleted.',
  example: 'A line is deleted from a kustomization.yaml, or an Application is renamed.',
  remedy: 'If its objects are meant to stay, turn pruning off or take the finalizer away in an earlier commit.',
  *check({ declaration: resource, location, deletes, changed, leaves }) {
    if (changed ?? leaves) return;
    yield deletes
      ? { resource, location, message: 'The repo no longer installs it, so its objects are deleted.' }
      : {
          resource,
          location,
          effect: 'note',
          message: 'The repo no longer declares it. Its objects are not deleted, and stay in the cluster unmanaged.',
        };
  },
};

const releaseReinstalled: Rule<Deletion> = {
  id: 'release-reinstalled',
  surface: 'manifest',
  effect: 'breaking',
  title: 'A release is deleted and installed again',
  explanation:
    'Flux uninstalls a release when its name, target namespace, storage namespace or chart name changes, or when the HelmRelease itself is renamed or moved. Argo CD does the same to a renamed Application that has the resources finalizer. So does renaming the pruning Kustomization, Application or ApplicationSet that owns it, and moving it to another owner may. Every object is deleted before it is made again.',
  example: 'A HelmRelease without `releaseName` gains a `targetNamespace`, which becomes part of its release name.',
  remedy:
    'Keep the old names: set `releaseName` and `storageNamespace` to what they were. For a new chart name, Flux 2.9 has `upgrade.chartNameChangeStrategy: InPlaceUpdate`.',
  *check({ declaration: resource, location, changed, leaves }) {
    if (leaves) {
      yield {
        resource,
        location,
        message: `It moves out of ${describeResource(leaves)}, which deletes it and its objects if it prunes before the new owner applies.`,
        fix: 'Turn pruning off there in an earlier commit, and on again after the move.',
      };
    }
    if (!changed) return;
    const verb = changed.length > 1 ? 'change' : 'changes';
    yield {
      resource,
      location,
      message: `Its ${listOf(changed)} ${verb}, so every object of it is deleted and then made again.`,
    };
  },
};

export const deletionRules = [releaseRemoved, releaseReinstalled];
