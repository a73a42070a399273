import { compareVersions } from '../../deprecations/versions';
import type { NotChecked } from '../../model/finding';
import { listOf } from '../../model/words';
import { STEPS, rowOf, surfacesNamedBy } from '../../policy/announcements';
import { bumpBetween, isAtLeastBump, shutGates } from '../../policy/calendar';
import { type ProjectRelease, type Surface, surfaceKey } from '../../policy/release';
import { type Deprecation, type Review, deprecationAmong, newlyAnnounced, removalBump } from '../../policy/review';
import { describe } from '../../policy/surfaces';
import type { PolicyRule } from './rule';

/** The deprecations that start after the old release. */
function newDeprecations(review: Review): Deprecation[] {
  const since = review.history.filter(({ version }) => compareVersions(version, review.old.version) > 0);
  return newlyAnnounced(review).flatMap(
    (surface) => deprecationAmong([...since, review.new], [surface], review.policy) ?? [],
  );
}

export function describeMissing({ missing, surface }: Deprecation): string {
  return listOf(missing.map((step) => STEPS[step].wording(surface)));
}

export function unknownSteps({ unknown, surface, release }: Deprecation): NotChecked[] {
  return unknown.map((step) => ({
    what: `whether ${surface.name} has ${STEPS[step].wording(surface)}`,
    why:
      release.code || (release.usesLaterFiles && step === 'table')
        ? `there is no tag for ${release.version}`
        : 'no source files were found; policy.sources in the config says where they are',
    limit: 'not-given',
  }));
}

export const deprecationIncomplete: PolicyRule = {
  id: 'policy-deprecation-incomplete',
  surface: 'policy',
  effect: 'deprecated',
  severity: 'error',
  title: 'A deprecation lacks a step',
  explanation:
    'A deprecation counts only when one release ships every step that the policy asks for. Until then its lead time does not start.',
  example: 'A field gets its marker, its warning and its table row, and the changelog has no ### Deprecated entry.',
  remedy: 'Add the missing steps before the release. If it is out, ship them all in the next one.',
  *check(review) {
    for (const deprecation of newDeprecations(review)) {
      const { surface, release, missing } = deprecation;
      yield* unknownSteps(deprecation);
      if (missing.length === 0) continue;
      yield {
        path: surfaceKey(surface),
        location: surface.locate(),
        message: `${describe(surface)} is deprecated in ${release.version}, which lacks ${describeMissing(deprecation)}.`,
      };
    }
  },
};

export const removalPromisedEarly: PolicyRule = {
  id: 'policy-removal-promised-early',
  surface: 'policy',
  effect: 'deprecated',
  severity: 'error',
  title: 'The announced removal is sooner than the policy allows',
  explanation:
    "The table's earliest removal must leave the whole lead time, and name a release that may remove the surface.",
  example: 'A field deprecated on 2026-07-28 is announced to go on 2027-01-01, and six months end on 2027-01-28.',
  remedy: 'Announce a later version or date.',
  *check(review) {
    for (const { surface, release } of newDeprecations(review)) {
      const row = rowOf(review.new, surface);
      if (!row) continue;
      const faults = shutGates(review.policy.leadTime ?? {}, release, row.earliestRemoval);
      const { version } = row.earliestRemoval;
      if (version && !isAtLeastBump(bumpBetween(release.version, version), removalBump(review, surface))) {
        faults.push(`only a ${removalBump(review, surface)} release may remove it, which ${version} is not`);
      }
      if (faults.length === 0) continue;
      yield {
        path: surfaceKey(surface),
        location: row.location,
        message: `${describe(surface)} is announced to go too early: ${listOf(faults)}.`,
      };
    }
  },
};

export const tableRowUnmatched: PolicyRule = {
  id: 'policy-row-unmatched',
  surface: 'policy',
  effect: 'deprecated',
  severity: 'warning',
  title: 'A new table row names something that the release lacks',
  explanation:
    'The deprecated surface, or its replacement, was not found in the release. A misspelt row deprecates nothing, and users cannot move to a replacement that is not there.',
  example: 'The row says that metrics.port replaces metricsPort, and the chart reads only metricsPort.',
  remedy: 'Correct the row, or ship the replacement. Waive the finding if the name is built at run time.',
  *check({ old, new: next }) {
    for (const { historical, surface, type, replacement, location } of next.rows) {
      if (historical || old.rows.some((row) => row.surface === surface)) continue;
      const [deprecated] = [next, old].flatMap((release) => surfacesNamedBy(release, surface, type));
      if (!deprecated)
        yield { path: surface, location, message: `${surface} is in the table, and not in the release.` };
      else if (replacement && !hasSuccessor(next, deprecated, replacement)) {
        yield {
          path: surface,
          location,
          message: `${describe(deprecated)} is to be replaced by ${replacement}, which ${next.version} does not have.`,
        };
      }
    }
  },
};

/** The successor may be of another type, as when a field replaces a flag. */
export function hasSuccessor(release: ProjectRelease, { owner = '' }: Surface, replacement: string): boolean {
  return surfacesNamedBy(release, `\`${replacement}\` (${owner})`).length > 0;
}
