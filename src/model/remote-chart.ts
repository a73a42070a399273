import semver from 'semver';
import { CheckError } from '../util/errors';

export interface RemoteChart {
  /** A Helm repository, or the `oci://` path that the chart lies below. */
  readonly repository: string;
  readonly name: string;
  /** A version or a range. */
  readonly version: string;
  /** In an OCI registry, `:tag` or `@digest`, which is pulled in place of the version. */
  readonly reference?: string;
  /** The registry speaks plain HTTP. */
  readonly insecure?: boolean;
}

export function isExactVersion(version: string): boolean {
  return semver.valid(version) !== null;
}

export function isRange(revision: string): boolean {
  return /[*<>^~|]|\.x\b/.test(revision) && semver.validRange(revision.replaceAll(',', ' ')) !== null;
}

export function newestIn(versions: readonly string[], range: string): string {
  const newest = semver.maxSatisfying(versions, range.replaceAll(',', ' '));
  if (!newest) throw new CheckError(`the source has no version in the range ${range}`);
  return newest;
}
