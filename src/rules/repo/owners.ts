import { isPlaceholder } from '../../analysis/placeholders';
import { type Applied, type ClusterChange, type ClusterIndex, describeOwner } from '../../analysis/repo/cluster-index';
import { readApplication } from '../../declarations/argocd/application';
import { declaresDeployable, isFluxSource } from '../../declarations/kinds';
import { engineFor, isLeftAlone } from '../../kubernetes/engine/settings';
import type { Effect } from '../../model/finding';
import { annotationOf, isCrd, keyOf } from '../../model/resource';
import { listOf } from '../../model/words';
import { groupBy, uniqueBy } from '../../util/collections';
import { formatLocation } from '../../util/location';
import { type FieldPath, differences, formatPath, valueAt } from '../../util/path';
import type { Detection, Rule } from '../rule';
import { type Fault, broughtAbout, placeOf } from './cluster-rule';

export const objectOwnedTwice: Rule<ClusterChange> = {
  id: 'object-owned-twice',
  surface: 'manifest',
  effect: 'regression',
  title: 'Two owners apply one object',
  explanation:
    'They overwrite each other at every sync, and when either drops the object it is deleted under the other. Two Applications of one name are one object too. It is a warning for a Namespace, for equal copies of a CRD or a Flux source, and for equal copies of which one is marked not to be pruned, as in a handover.',
  example: 'A new Kustomization is copied from another, and keeps its Deployment.',
  remedy: 'Keep one copy, or give each a name or namespace of its own.',
  check: (change) => broughtAbout(change, (index) => faultsIn(index, change)),
};

function faultsIn({ applied }: ClusterIndex, change: ClusterChange): Fault[] {
  // An Application takes the last of its copies, which matters only where that hides another Application.
  const claimOf = ({ object, owner }: Applied): string =>
    `${owner.identity} ${declaresDeployable(object) ? object.origin?.file : ''}`;
  return [...groupBy(applied, ({ object }) => keyOf(object))].flatMap(([key, entries]) => {
    const copies = entries.length > 1 ? uniqueBy(entries.filter(isManaged), claimOf) : [];
    const wasThere = ({ object, owner }: Applied): number =>
      Number(
        change.before
          ?.find(object)
          .some((old) => old.owner.identity === owner.identity && old.object.origin?.file === object.origin?.file),
      );
    const [newer, ...others] = copies.toSorted((a, b) => wasThere(a) - wasThere(b));
    if (!newer || !others[0]) return [];
    const [other] = others;
    const differing = differencesOf(newer, other);
    return {
      about: `${key} ${copies.length} ${differing.length > 0}`,
      describe: (): Detection => ({
        ...placeOf(newer, ['metadata', 'name']),
        effect: change.before ? effectOf(newer, other, differing) : 'breaking',
        message: `${describeOwner(newer.owner)} applies it, and so does ${describeOwner(other.owner)} from ${formatLocation(placeOf(other).location)}. ${
          differing.length > 0
            ? `They differ in ${listOf(differing.map(formatPath))}, and overwrite each other.`
            : 'Each takes it from the other, and either may prune it.'
        }`,
        fix: 'Keep one copy, or give this one a name or namespace of its own.',
      }),
    };
  });
}

function isManaged({ object, owner }: Applied): boolean {
  const isMerged = annotationOf(object, 'kustomize.toolkit.fluxcd.io/ssa')?.toLowerCase() === 'merge';
  return (
    (owner.declaration !== undefined || owner.isChart) &&
    !owner.untracked.has(object) &&
    valueAt(object.head ?? object.body, 'metadata.name') !== undefined &&
    ![object.name, object.namespace].some(isPlaceholder) &&
    !isLeftAlone(owner.engine, object) &&
    !isMerged
  );
}

/** The top fields and those of `spec`. Below them a Secret's or a release's own keys would show. */
function differencesOf({ object: a }: Applied, { object: b }: Applied): FieldPath[] {
  const paths = [...differences(a.body, b.body)].filter(([top]) => top !== 'metadata' && top !== 'sops');
  return uniqueBy(
    paths.map((path) => path.slice(0, 2)),
    formatPath,
  );
}

function effectOf(newer: Applied, other: Applied, differing: readonly FieldPath[]): Effect {
  const { object, owner } = newer;
  const options =
    owner.declaration && owner.engine.name === 'argocd' ? readApplication(owner.declaration).syncOptions : [];
  if (!owner.engine.takeOwnership || options.includes('FailOnSharedResource=true')) return 'rejected';
  const isHandedOver = [newer, other].some(
    (each) => !engineFor({ ...each.owner.engine, prune: true }, each.object).prune,
  );
  const isShared = differing.length === 0 && (isCrd(object) || isFluxSource(object) || isHandedOver);
  return object.kind === 'Namespace' || isShared ? 'breaking' : 'regression';
}
