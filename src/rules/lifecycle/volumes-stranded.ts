import { type Removal, removalsOf, workloadPairs } from '../../analysis/removals';
import { claimTemplatesOf, claimsOf, firstClaimOf, isStatefulSet } from '../../analysis/storage/claims';
import { changesOf } from '../../model/changes';
import { type Resource, describeResource } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { memoize } from '../../util/memoize';
import { valueAt } from '../../util/path';
import type { Detection, Rule } from '../rule';

const RETENTION = ['spec', 'persistentVolumeClaimRetentionPolicy'];
const MOVE_DATA =
  'Set the values that keep the old names (often fullnameOverride or existingClaim), or copy the data to the new claims.';

export const volumesStranded: Rule = {
  id: 'volumes-stranded',
  surface: 'manifest',
  effect: 'data-loss',
  title: "A StatefulSet's pods lose their volumes",
  explanation:
    'A StatefulSet finds its claims by name: template, StatefulSet, ordinal. When one of these changes, the pods start ' +
    'on new, empty volumes and the old ones are left unused. With a retention policy of Delete, claims also go when ' +
    'the StatefulSet is deleted or scaled down.',
  example: 'StatefulSet shop-db is renamed shop, so data-shop-db-0 gives way to an empty data-shop-0.',
  remedy: 'Keep the old names through the values, or move the data to the new claims before the pods start.',
  *check(upgrade) {
    yield* removedStatefulSets(upgrade);
    for (const { old, new: next } of changesOf(upgrade).kept) {
      if (!isStatefulSet(next)) continue;
      const stranded = abandonedClaims(upgrade, old);
      if (stranded.length > 0) {
        yield {
          resource: next,
          path: ['spec', 'volumeClaimTemplates'],
          message: `It no longer uses ${claimsFrom(stranded)}, so they start without that data.`,
          fix: MOVE_DATA,
        };
      }
      yield* deletedByScaling(old, next);
    }
  },
};

/** Whether this rule tells of the StatefulSet's removal. One that is just dropped keeps its claims, as it should. */
export function strandsVolumes(upgrade: Upgrade, removal: Removal): boolean {
  if (!isStatefulSet(removal.resource) || claimTemplatesOf(removal.resource).length === 0) return false;
  if (deletesClaims(removal)) return true;
  return heirOf(upgrade, removal) !== undefined && abandonedClaims(upgrade, removal.resource).length > 0;
}

function* removedStatefulSets(upgrade: Upgrade): Generator<Detection> {
  for (const removal of removalsOf(upgrade).filter((one) => strandsVolumes(upgrade, one))) {
    const { resource, spared } = removal;
    const heir = heirOf(upgrade, removal);
    const claims = claimsFrom(claimTemplatesOf(resource).map((name) => firstClaimOf(resource, name)));
    const outcome = deletesClaims(removal) ? 'are deleted with it, as its retention policy says' : 'are left behind';
    const start = heir ? `${describeResource(heir)} takes its place, with none of its data` : 'It is deleted';
    yield {
      resource,
      effect: spared ? 'breaking' : undefined,
      message: `${start}: ${claims} ${spared ? `stay with this one, which runs on because ${spared}` : outcome}.`,
      fix: heir ? MOVE_DATA : 'Set whenDeleted to Retain in a release before this one, or back the data up.',
    };
  }
}

function deletesClaims({ resource, spared }: Removal): boolean {
  return !spared && valueAt(resource.body, [...RETENTION, 'whenDeleted']) === 'Delete';
}

/** Where several StatefulSets are renamed at once, none may be paired, and any new one can be the heir. */
function heirOf(upgrade: Upgrade, { resource }: Removal): Resource | undefined {
  return (
    workloadPairs(upgrade).find(({ old }) => old === resource)?.new ?? changesOf(upgrade).added.find(isStatefulSet)
  );
}

const claimsInUse = memoize(({ new: next }: Upgrade) => {
  const claims = next.resources.flatMap((workload) =>
    [...claimsOf(workload).values()].map((claim) => `${workload.namespace}/${claim}`),
  );
  return new Set(claims);
});

function abandonedClaims(upgrade: Upgrade, statefulSet: Resource): string[] {
  return claimTemplatesOf(statefulSet)
    .map((name) => firstClaimOf(statefulSet, name))
    .filter((claim) => !claimsInUse(upgrade).has(`${statefulSet.namespace}/${claim}`));
}

function claimsFrom(firstClaims: readonly string[]): string {
  return `the claims of its pods (${firstClaims.join(', ')}, ...)`;
}

function* deletedByScaling(old: Resource, next: Resource): Generator<Detection> {
  const [before, after] = [old, next].map(({ body }) => valueAt(body, 'spec.replicas'));
  if (typeof before !== 'number' || typeof after !== 'number' || after >= before) return;
  if (valueAt(next.body, [...RETENTION, 'whenScaled']) !== 'Delete' || claimTemplatesOf(old).length === 0) return;
  yield {
    resource: next,
    path: ['spec', 'replicas'],
    message: `It shrinks from ${before} replicas to ${after} with whenScaled: Delete, so the other pods' claims are deleted.`,
    fix: `Set the replicas to ${before} in your values, or whenScaled to Retain.`,
  };
}
