import { compareVersions } from '../deprecations/versions';
import type { Policy } from '../model/registry';
import { isDefined, unique } from '../util/collections';
import { memoize } from '../util/memoize';
import { type StepsTaken, announcedIn, isAbout, rowOf, stepsTaken } from './announcements';
import { type Bump, BUMPS, breakingBump } from './calendar';
import { type Break, type ProjectChanges, changesBetween } from './changes';
import { type ProjectContents, type ProjectRelease, type Surface, surfaceKey } from './release';
import { surfacesOf } from './surfaces';

/** Everything that the policy rules may know. */
export interface Review {
  readonly policy: Policy;
  readonly old: ProjectRelease;
  readonly new: ProjectRelease;
  readonly changes: ProjectChanges;
  /** The other releases that may have deprecated something that goes now, or that is newly deprecated. */
  readonly history: readonly ProjectRelease[];
  /** The subjects of the commits between the two; absent for folders. */
  readonly commits?: readonly string[];
}

export function reviewOf(policy: Policy, old: ProjectRelease, next: ProjectRelease): Review {
  return { policy, old, new: next, changes: changesBetween(old, next), history: [] };
}

/** The release that deprecated a surface, or came closest to it. */
export interface Deprecation extends StepsTaken {
  /** What was deprecated: the surface itself, or one around it. */
  readonly surface: Surface;
  readonly release: ProjectRelease;
}

/** The surfaces that the new release calls deprecated and the old one did not. A field stands for those in it. */
export const newlyAnnounced = memoize(({ policy, old, new: next }: Review): Surface[] => {
  const announced = announcedIn(next);
  return [...announced]
    .filter(([key, { type }]) => policy.surfaces?.[type] && !announcedIn(old).has(key))
    .map(([, surface]) => surface)
    .filter((surface) => !enclosing(next, surface).some((outer) => announced.has(surfaceKey(outer))));
});

/** The fields or values keys around a surface, nearest first. */
export function enclosing(release: ProjectContents, surface: Surface): Surface[] {
  if (surface.type !== 'field' && surface.type !== 'values-key') return [];
  const steps = surface.name.split('.');
  const names = steps.slice(1).map((_, index) =>
    steps
      .slice(0, -index - 1)
      .join('.')
      .replace(/(?:\[\])+$/, ''),
  );
  return names.map((name) => surfacesOf(release).get(surfaceKey({ ...surface, name }))).filter(isDefined);
}

/** The versions in which the two releases' changelogs and tables say that a surface was deprecated. */
export function claimedVersions({ old, new: next }: Review, surface: Surface): string[] {
  const claims = [old, next].flatMap((release) => [
    ...release.changelog
      .filter(({ deprecated }) => deprecated.some((entry) => isAbout(entry, surface)))
      .map(({ version }) => version),
    rowOf(release, surface)?.deprecatedIn,
    rowOf(release, surface, true)?.deprecatedIn,
  ]);
  return unique(claims.filter(isDefined));
}

/** The first of `releases` to ship every step, or else the one that lacks the fewest. Undefined if none took a step. */
export function deprecationAmong(
  releases: readonly ProjectRelease[],
  surfaces: readonly Surface[],
  policy: Policy,
): Deprecation | undefined {
  const attempts = releases
    .toSorted((a, b) => compareVersions(a.version, b.version))
    .flatMap((release) =>
      surfaces.flatMap((surface) => {
        const steps = policy.surfaces?.[surface.type]?.steps ?? [];
        const taken = stepsTaken(release, surface, steps);
        const tookStep = taken.missing.length + taken.unknown.length < steps.length;
        return tookStep || announcedIn(release).has(surfaceKey(surface)) ? [{ surface, release, ...taken }] : [];
      }),
    );
  return attempts.toSorted((a, b) => a.missing.length - b.missing.length)[0];
}

export function isReserved({ reservedForMajor = [] }: Policy, { kind, harmsUpgrade = false }: Break): boolean {
  return harmsUpgrade || (kind !== undefined && reservedForMajor.includes(kind));
}

export function isFrozen({ frozenApiVersions = [] }: Policy, { apiVersion = '' }: Break | Surface): boolean {
  return frozenApiVersions.includes(apiVersion);
}

/** The smallest release that may remove a surface. */
export function removalBump({ policy, old }: Review, { type }: Surface): Bump {
  const removal = policy.surfaces?.[type]?.removal;
  if (removal === 'major' || (type === 'rbac-verb' && policy.reservedForMajor?.includes('rbac-verb-removed'))) {
    return breakingBump(policy, old.version);
  }
  return removal ? 'minor' : 'patch';
}

/** The smallest version bump that the changes to public surfaces need. */
export function requiredBump(review: Review): Bump {
  const { policy, old, changes } = review;
  const breaking = breakingBump(policy, old.version);
  const feature = breaking === 'major' ? 'minor' : 'patch';
  const needed = new Set<Bump>([
    ...changes.removed.map((surface) => (isFrozen(policy, surface) ? breaking : removalBump(review, surface))),
    ...changes.breaks.map((change) => (isReserved(policy, change) || isFrozen(policy, change) ? breaking : feature)),
  ]);
  if (changes.added.length > 0 || newlyAnnounced(review).length > 0) needed.add(feature);
  if (changes.relaxed || changes.unreadKeys.length > 0) needed.add('patch');
  return BUMPS.findLast((bump) => needed.has(bump)) ?? 'none';
}
