import increment from 'semver/functions/inc';
import coerce from 'semver/functions/coerce';
import { compareVersions, isAtLeast } from '../deprecations/versions';
import { CheckError } from '../util/errors';
import type { ProjectContents, ProjectRelease } from './release';
import { raisedVersion, statedVersion } from './stated-version';

interface Side {
  readonly contents: ProjectContents;
  readonly tag?: { readonly version: string; readonly date: string };
}

interface Numbered {
  readonly old: ProjectRelease;
  readonly new: ProjectRelease;
  readonly assumed: readonly string[];
}

/** Gives each side its version and date: from its tag, or else from its changelog and charts. */
export function numberReleases(
  old: Side,
  next: Side,
  { version, today }: { version?: string; today: string },
): Numbered {
  const assumed: string[] = [];
  const assume = (value: string, sentence: string): string => {
    assumed.push(sentence);
    return value;
  };
  const from =
    old.tag?.version ??
    statedVersion(old.contents) ??
    assume('1.0.0', 'the old side is 1.0.0, since it states no version');
  const claimed = version?.replace(/^v/, '') ?? next.tag?.version ?? raisedVersion(old.contents, from, next.contents);
  if (claimed && !isAtLeast(claimed, from))
    throw new CheckError(`the new side, ${claimed}, is older than the old side, ${from}`);
  // Files that still carry the old version are work towards the next one.
  const stated = claimed === from && !next.tag ? undefined : claimed;
  const patch = increment(coerce(from) ?? from, 'patch') ?? from;
  const to =
    stated ?? assume(patch, `the new side is the next patch release, ${patch}; --release-version names another`);
  return {
    old: { ...old.contents, version: from, date: old.tag?.date ?? dateOfVersion(old.contents, from) },
    new: {
      ...next.contents,
      version: to,
      date: next.tag?.date ?? dateOfVersion(next.contents, to) ?? assume(today, `${to} is released today, ${today}`),
    },
    assumed,
  };
}

export function dateOfVersion({ changelog }: ProjectContents, version: string): string | undefined {
  return changelog.find((section) => section.version && compareVersions(section.version, version) === 0)?.date;
}
