import { breakingBump, bumpBetween, isAtLeastBump } from '../../policy/calendar';
import type { Break } from '../../policy/changes';
import { type Review, isFrozen, isReserved } from '../../policy/review';
import type { Detection } from '../rule';
import { about } from './removals';
import type { PolicyRule } from './rule';

function isForbidden({ policy, old, new: next }: Review, change: Break): boolean {
  return (
    isReserved(policy, change) &&
    !isAtLeastBump(bumpBetween(old.version, next.version), breakingBump(policy, old.version))
  );
}

function unfrozenBreaks(review: Review): Break[] {
  return review.changes.breaks.filter((change) => !isFrozen(review.policy, change));
}

function detectionOf({ id, location, summary }: Break, more = ''): Detection {
  return { path: id, location, message: `${summary}.${more}` };
}

export const breakingChange: PolicyRule = {
  id: 'policy-breaking-change',
  surface: 'policy',
  effect: 'breaking',
  severity: 'error',
  title: 'A breaking change is in a release that may not have one',
  explanation:
    'The policy reserves some changes for a major release: a changed default or type, a new required field, tighter validation, a renamed finalizer, a removed short name. So is a chart whose upgrade is refused or loses data. Before 1.0 it may let a minor release stand in.',
  example: 'The default of spec.shareProcessNamespace flips between 0.1.17 and 0.1.18.',
  remedy: 'Undo the change, or raise the version as far as the last line of the report says.',
  *check(review) {
    const needed = breakingBump(review.policy, review.old.version);
    for (const change of unfrozenBreaks(review).filter((candidate) => isForbidden(review, candidate))) {
      yield detectionOf(change, ` That needs a ${needed} release, which ${review.new.version} is not.`);
    }
  },
};

export const frozenFieldChanged: PolicyRule = {
  id: 'policy-frozen-field-changed',
  surface: 'policy',
  effect: 'breaking',
  severity: 'error',
  title: 'A field of a frozen API version changes',
  explanation:
    'In a frozen API version no field may be removed, retyped, required, given another default or validated more strictly, whatever the release. Additions are fine.',
  example: 'A field of halos.dev/v1 changes from a number to a string.',
  remedy: 'Undo the change, and make it in the next major version of the API.',
  check: (review) => [
    ...review.changes.removed
      .filter((change) => isFrozen(review.policy, change))
      .map((surface) => about(surface, 'is removed')),
    ...review.changes.breaks.filter((change) => isFrozen(review.policy, change)).map((change) => detectionOf(change)),
  ],
};

export const breakAllowed: PolicyRule = {
  id: 'policy-break-allowed',
  surface: 'policy',
  effect: 'breaking',
  severity: 'warning',
  title: 'A breaking change that the policy allows',
  explanation: 'This kind of release may have the change, or the policy says nothing about it. Users can still be hit.',
  example: 'A default changes in 2.0.0.',
  remedy: 'Describe it in the upgrade notes.',
  check: (review) =>
    unfrozenBreaks(review).flatMap((change) => (isForbidden(review, change) ? [] : [detectionOf(change)])),
};

export const unreadKeyRemoved: PolicyRule = {
  id: 'policy-unread-key-removed',
  surface: 'policy',
  effect: 'breaking',
  severity: 'warning',
  title: 'A values key that no template read leaves values.yaml',
  explanation:
    'The key was published, so users may set it. As no template of the old chart names it, nothing changes for them.',
  example: 'agentImage leaves values.yaml, and no template ever read it.',
  remedy: 'Tell users that they can delete it.',
  check: ({ policy, changes }) =>
    policy.surfaces?.['values-key']
      ? changes.unreadKeys.map((key) => about(key, 'leaves values.yaml; no template read it'))
      : [],
};
