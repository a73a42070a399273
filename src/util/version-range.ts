// Version ranges as Helm, Flux and Argo CD read them. They are npm's, with commas, `!=` and another rule for prereleases.
import semver, { type SemVer } from 'semver';
import { CheckError } from './errors';

/** One of a range's alternatives, in npm's spelling. */
interface Alternative {
  readonly wanted: string;
  readonly excluded: readonly string[];
  /** Naming one prerelease admits those of every version. */
  readonly includePrerelease: boolean;
}

const EXCLUSION = /!=\s*([^\s,]+)/g;

function alternativesOf(range: string): Alternative[] {
  return range.split('||').map((text) => ({
    wanted: text.replace(EXCLUSION, '').replaceAll(',', ' ').replaceAll('=>', '>=').replaceAll('=<', '<='),
    excluded: [...text.matchAll(EXCLUSION)].map(([, version = '']) => version),
    includePrerelease: /\d-\w/.test(text),
  }));
}

/** `v1.2` is 1.2.0. */
export function parseVersion(text: string): SemVer | undefined {
  return (
    semver.parse(text) ??
    (/^v?\d+(?:\.\d+){0,2}$/.test(text) ? semver.coerce(text, { loose: true }) : null) ??
    undefined
  );
}

export function isExactVersion(version: string): boolean {
  return semver.valid(version) !== null;
}

export function isValidRange(range: string): boolean {
  return alternativesOf(range).every(({ wanted, excluded }) =>
    [wanted, ...excluded].every((part) => semver.validRange(part)),
  );
}

/** Whether a revision is a range, and not a tag or a branch. */
export function isRange(revision: string): boolean {
  return /[*<>^~|!]|\.x\b/.test(revision) && isValidRange(revision);
}

export function isInRange(text: string, range: string): boolean {
  const version = parseVersion(text);
  if (!version) return text === range;
  return alternativesOf(range).some(
    ({ wanted, excluded, includePrerelease }) =>
      semver.satisfies(version, wanted, { includePrerelease }) &&
      !excluded.some((each) => semver.satisfies(version, each)),
  );
}

export function newestFirst(versions: readonly string[]): string[] {
  return versions.toSorted((a, b) => semver.rcompare(parseVersion(a) ?? '0.0.0-0', parseVersion(b) ?? '0.0.0-0'));
}

export function newestIn(versions: readonly string[], range: string): string {
  const [newest] = newestFirst(versions.filter((version) => isInRange(version, range)));
  if (!newest) throw new CheckError(`the source has no version in the range ${range}`);
  return newest;
}

/** No version below this one is in the range. */
export function floorOf(range: string): string {
  return (
    semver.minVersion(
      alternativesOf(range)
        .map(({ wanted }) => wanted)
        .join('||'),
    )?.version ?? '0.0.0'
  );
}
