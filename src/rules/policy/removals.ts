import { compareVersions, isAtLeast } from '../../deprecations/versions';
import type { NotChecked } from '../../model/finding';
import { groupOf, versionOf } from '../../model/resource';
import { listOf } from '../../model/words';
import { rowOf } from '../../policy/announcements';
import { bumpBetween, isAtLeastBump, shutGates } from '../../policy/calendar';
import { type ProjectRelease, type Surface, surfaceKey } from '../../policy/release';
import { type Deprecation, type Review, deprecationAmong, enclosing, isFrozen, removalBump } from '../../policy/review';
import { describe } from '../../policy/surfaces';
import { memoize } from '../../util/memoize';
import type { Detection } from '../rule';
import { describeMissing, hasSuccessor, unknownSteps } from './deprecations';
import type { PolicyRule } from './rule';

/** A surface that goes, and that the policy covers. */
export interface Removal {
  readonly surface: Surface;
  readonly deprecation?: Deprecation;
  /** The policy asks for a deprecation first. */
  readonly needsNotice: boolean;
}

export const removalsOf = memoize((review: Review): Removal[] => {
  const { policy, old, changes, history } = review;
  return changes.removed
    .filter((surface) => policy.surfaces?.[surface.type] && !isFrozen(policy, surface))
    .map((surface) => ({
      surface,
      deprecation: deprecationAmong([...history, old], [surface, ...enclosing(old, surface)], policy),
      needsNotice: Boolean(policy.surfaces?.[surface.type]?.steps?.length || policy.leadTime),
    }));
});

function isNoticed({ needsNotice, deprecation }: Removal): boolean {
  return !needsNotice || deprecation?.missing.length === 0;
}

export function about(surface: Surface, rest: string): Detection {
  return { path: surfaceKey(surface), location: surface.locate(), message: `${describe(surface)} ${rest}.` };
}

export const removalUndeprecated: PolicyRule = {
  id: 'policy-removal-undeprecated',
  surface: 'policy',
  effect: 'breaking',
  severity: 'error',
  title: 'Something is removed without a complete deprecation',
  explanation:
    'No earlier release shipped every step of a deprecation for it. A rename is a removal of the old name, unless both keep working.',
  example: 'The flag --leader-elect becomes --leader-election in one release.',
  remedy: 'Put it back, deprecate it in this release, and remove it once the lead time is over.',
  *check(review) {
    for (const { surface, deprecation, needsNotice } of removalsOf(review)) {
      if (!needsNotice) continue;
      if (!deprecation) yield about(surface, 'is removed, and no earlier release deprecated it');
      else if (deprecation.missing.length === 0) yield* unknownSteps(deprecation);
      else
        yield about(
          surface,
          `is removed, and its deprecation in ${deprecation.release.version} does not count: it lacked ${describeMissing(deprecation)}`,
        );
    }
  },
};

/** Why the lead time, or the one announced in the table, is not over. */
function waitsFor({ policy, old, new: next }: Review, { deprecation }: Removal): string[] {
  if (!deprecation || deprecation.missing.length > 0) return [];
  const gates = shutGates(policy.leadTime ?? {}, deprecation.release, next, old.version);
  if (gates.length > 0) return gates;
  const { version, date } = rowOf(old, deprecation.surface)?.earliestRemoval ?? {};
  const promises = [
    version && !isAtLeast(next.version, version) && version,
    date && next.date && next.date < date && date,
  ];
  return promises.flatMap((promise) => (promise ? [`the table promised it until ${promise}`] : []));
}

function isWaived({ policy, old, new: next }: Review): boolean {
  return policy.majorWaivesLeadTime === true && bumpBetween(old.version, next.version) === 'major';
}

function* earlyRemovals(review: Review): Generator<Detection | NotChecked> {
  for (const removal of removalsOf(review)) {
    const { surface, deprecation } = removal;
    const reasons = waitsFor(review, removal);
    if (reasons.length > 0) yield about(surface, `is removed before its lead time is over: ${listOf(reasons)}`);
    else if (review.policy.leadTime?.months && deprecation?.missing.length === 0 && !deprecation.release.date) {
      const why = `neither a tag nor the changelog gives the date of ${deprecation.release.version}`;
      yield { what: `the lead time of ${surface.name}`, why, limit: isWaived(review) ? 'accepted' : undefined };
    }
  }
}

export const removalTooEarly: PolicyRule = {
  id: 'policy-removal-too-early',
  surface: 'policy',
  effect: 'breaking',
  severity: 'error',
  title: 'Something is removed before its lead time is over',
  explanation:
    'Both gates of the lead time, minor releases and calendar months, count from the release that completed the deprecation. A later removal announced in the table holds too.',
  example: 'A metric deprecated in 1.4.0 on 15 January goes in 1.6.0 on 15 May.',
  remedy: 'Put it back until both gates have passed.',
  check: (review) => (isWaived(review) ? [] : earlyRemovals(review)),
};

export const majorBeforeLeadTime: PolicyRule = {
  id: 'policy-major-before-lead-time',
  surface: 'policy',
  effect: 'breaking',
  severity: 'warning',
  title: 'A major release removes something before its lead time is over',
  explanation:
    'The policy lets a major release remove anything deprecated, but users have had less time than a minor release would owe them.',
  example: 'A field deprecated in 1.9.0 goes in 2.0.0 a month later.',
  remedy: 'Consider keeping it for this major release.',
  check: (review) => (isWaived(review) ? earlyRemovals(review) : []),
};

/** What kind of release the removal has to wait for, if not this one. */
function awaitedRelease(review: Review, surface: Surface): string | undefined {
  const { policy, old, new: next } = review;
  if (policy.surfaces?.[surface.type]?.removal === 'api-version') {
    return hasLaterMajor(next, surface.apiVersion ?? surface.name) ? undefined : 'the next major version of the API';
  }
  const needed = removalBump(review, surface);
  return isAtLeastBump(bumpBetween(old.version, next.version), needed) ? undefined : `a ${needed} release`;
}

function hasLaterMajor({ apis }: ProjectRelease, apiVersion: string): boolean {
  const majorOf = (version: string): number => parseInt(version.slice(1));
  return apis.some(
    ({ definition: { group, versions } }) =>
      group === groupOf(apiVersion) &&
      versions.some(({ name }) => /^v\d+$/.test(name) && majorOf(name) > majorOf(versionOf(apiVersion))),
  );
}

export const removalWrongRelease: PolicyRule = {
  id: 'policy-removal-wrong-release',
  surface: 'policy',
  effect: 'breaking',
  severity: 'error',
  title: 'This kind of release may not remove it',
  explanation:
    'For each surface the policy names the smallest release that may remove it: a minor, a major, or the next major version of the API.',
  example: 'A CRD field goes in 1.6.0, after its lead time, where the policy makes it wait for 2.0.0.',
  remedy: 'Put it back, or make this the release that the policy asks for.',
  *check(review) {
    for (const { surface } of removalsOf(review).filter(isNoticed)) {
      const awaited = awaitedRelease(review, surface);
      if (awaited) yield about(surface, `is removed in ${review.new.version}, and may go only with ${awaited}`);
    }
  },
};

export const renameWithoutOverlap: PolicyRule = {
  id: 'policy-rename-without-overlap',
  surface: 'policy',
  effect: 'breaking',
  severity: 'error',
  title: 'A rename does not keep both names for long enough',
  explanation:
    'Users can only move while the old name and the new one both work. The policy says for how long: the whole lead time, or a period of its own.',
  example: 'A values key goes in the release that first reads its replacement.',
  remedy: 'Keep the old name beside the new one, and remove it in a later release.',
  *check(review) {
    const { policy, old, new: next, history } = review;
    for (const { surface, deprecation } of removalsOf(review)) {
      const window = policy.surfaces?.[surface.type]?.renameWindow;
      const replacement = (rowOf(old, surface) ?? rowOf(next, surface))?.replacement;
      if (!window || !replacement || !hasSuccessor(next, surface, replacement)) continue;
      const [since] = [...history, old]
        .filter((release) => hasSuccessor(release, surface, replacement))
        .sort((a, b) => compareVersions(a.version, b.version));
      if (!since) yield about(surface, `goes in the release that brings ${replacement}, so no release has both`);
      // A replacement that was there from the deprecation on is judged with the lead time.
      if (!since || !deprecation || isAtLeast(deprecation.release.version, since.version) || isWaived(review)) continue;
      const gates = shutGates(window === 'lead-time' ? (policy.leadTime ?? {}) : window, since, next);
      if (gates.length > 0) yield about(surface, `goes too soon after ${replacement} came: ${listOf(gates)}`);
    }
  },
};

export const removalAllowed: PolicyRule = {
  id: 'policy-removal-allowed',
  surface: 'policy',
  effect: 'note',
  severity: 'info',
  title: 'Something is removed as the policy allows',
  explanation: 'It was deprecated in full, its lead time is over, and this kind of release may remove it.',
  example: 'A metric deprecated in 1.4.0 on 15 January goes in 1.6.0 on 15 July.',
  remedy: 'Mention it in the release notes.',
  *check(review) {
    for (const removal of removalsOf(review)) {
      const { surface, deprecation } = removal;
      if (!isNoticed(removal) || waitsFor(review, removal).length > 0 || awaitedRelease(review, surface)) continue;
      yield about(
        surface,
        deprecation ? `is removed, after its deprecation in ${deprecation.release.version}` : 'is removed',
      );
    }
  },
};
