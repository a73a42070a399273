import SemVer from 'semver/classes/semver';
import coerce from 'semver/functions/coerce';

const VERSION = /^v?\d+(?:\.\d+){0,2}(?:[-+][\w.+-]*)?$/;

/** Whether text names one release: `2.7`, `v1.34.3-eks-1`, but not `2.x` or `latest`. */
export function isVersion(text: string): boolean {
  return VERSION.test(text) && coerce(text) !== null;
}

/** A release candidate or a vendor's build counts as the release itself: it has the same removals. */
function releaseOf(version: string): SemVer {
  return coerce(version) ?? new SemVer('0.0.0');
}

export function compareVersions(a: string, b: string): number {
  return releaseOf(a).compare(releaseOf(b));
}

export function isAtLeast(version: string, bound: string): boolean {
  return compareVersions(version, bound) >= 0;
}

/** Undefined across a major release, where nobody knows how many minors come first. */
export function minorsBetween(from: string, to: string): number | undefined {
  const [start, end] = [releaseOf(from), releaseOf(to)];
  return start.major === end.major ? end.minor - start.minor : undefined;
}
