import { compareVersions, isAtLeast } from '../../deprecations/versions';
import { listOf } from '../../model/words';
import { isAbout, rowOf, sectionOf } from '../../policy/announcements';
import { breakingBump, bumpBetween } from '../../policy/calendar';
import type { Deprecation, Review } from '../../policy/review';
import { about, removalsOf } from './removals';
import type { PolicyRule } from './rule';

export const removalUnrecorded: PolicyRule = {
  id: 'policy-removal-unrecorded',
  surface: 'policy',
  effect: 'breaking',
  severity: 'error',
  title: 'A removal is not recorded',
  explanation:
    'The policy asks a removal to move its row to the historical table, to have a ### Removed entry that names the deprecating release, and in a minor release to come with a commit that is marked as breaking.',
  example: 'A flag is removed on time, and its row stays among the active deprecations.',
  remedy: 'Add what the finding lists.',
  *check(review) {
    const { policy, commits } = review;
    for (const { surface, deprecation } of removalsOf(review)) {
      if (!deprecation) continue;
      // A part of something deprecated may go while the whole keeps its row.
      const isWhole = deprecation.surface === surface;
      const gaps = [
        ...(policy.removalSteps?.includes('table') && isWhole ? tableGaps(review, deprecation) : []),
        ...(policy.removalSteps?.includes('changelog') ? changelogGaps(review, { ...deprecation, surface }) : []),
      ];
      const prefix = policy.surfaces?.[surface.type]?.removal === 'minor' ? requiredCommit(review) : undefined;
      if (prefix && !commits)
        yield { what: `the ${prefix} commit for ${surface.name}`, why: 'folders have no commits', limit: 'not-given' };
      else if (prefix && !commits?.some((subject) => subject.replace(/^(\w+)\([^)]*\)/, '$1').startsWith(prefix))) {
        gaps.push(`no commit starts with ${prefix}`);
      }
      if (gaps.length > 0) yield about(surface, `is removed, but ${listOf(gaps)}`);
    }
  },
};

function* tableGaps({ new: next }: Review, { surface }: Deprecation): Generator<string> {
  if (rowOf(next, surface)) yield 'its row is still in the active table';
  if (!rowOf(next, surface, true)) yield 'the historical table has no row for it';
}

function* changelogGaps({ old, new: next }: Review, { surface, release }: Deprecation): Generator<string> {
  const sections = next.changelog.filter(
    (section) => section === sectionOf(next) || (section.version && !isAtLeast(old.version, section.version)),
  );
  const entry = sections.flatMap(({ removed }) => removed).find((text) => isAbout(text, surface));
  const versions = entry?.match(/\d+\.\d+(?:\.\d+)?/g) ?? [];
  if (!entry) yield 'the changelog has no entry for it under ### Removed';
  else if (!versions.some((version) => compareVersions(version, release.version) === 0)) {
    yield `its changelog entry does not point back to ${release.version}`;
  }
}

/** A release that may break things by its number needs no commit to say so. */
function requiredCommit({ policy, old, new: next }: Review): string | undefined {
  const isPlainMinor =
    bumpBetween(old.version, next.version) === 'minor' && breakingBump(policy, old.version) === 'major';
  return isPlainMinor ? policy.removalCommit : undefined;
}
