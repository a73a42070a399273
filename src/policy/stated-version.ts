// The version that a project's files say they are. A changelog may hold a stray heading, and a chart its own series.
import { compareVersions, isVersion } from '../deprecations/versions';
import { isDefined } from '../util/collections';
import type { ProjectContents } from './release';

/** The newest in the changelog or on a sole chart, since either may be raised first. */
export function statedVersion(contents: ProjectContents): string | undefined {
  return highest([releasedVersions(contents)[0], chartVersion(contents)]);
}

/** The version that the new side's files have moved on to from `from`, if they have. */
export function raisedVersion(old: ProjectContents, from: string, next: ProjectContents): string | undefined {
  const isFrom = (version: string | undefined): boolean =>
    version !== undefined && compareVersions(version, from) === 0;
  const [before, after] = [releasedVersions(old), releasedVersions(next)];
  // A changelog that has lost the old release is an earlier one.
  if (before.some(isFrom) && !after.some(isFrom)) return statedVersion(next);
  const above = after.slice(0, after.some(isFrom) ? after.findIndex(isFrom) : 1);
  const chart = isFrom(chartVersion(old) ?? from) ? chartVersion(next) : undefined;
  return highest([...above.filter((version) => !before.includes(version)), chart]);
}

/** Newest first. Most changelogs are written so, and the order of most of the headings tells. */
function releasedVersions({ changelog }: ProjectContents): string[] {
  const versions = changelog
    .map(({ version }) => version)
    .filter(isDefined)
    .filter(isVersion);
  const rises = versions.filter((version, index) => compareVersions(version, versions[index - 1] ?? version) > 0);
  return rises.length > Math.max(versions.length - 1, 2) / 2 ? versions.toReversed() : versions;
}

function chartVersion({ changelog, charts }: ProjectContents): string | undefined {
  const speaksForProject = charts.length === 1 || !changelog.some(({ version }) => version);
  return charts
    .slice(0, speaksForProject ? 1 : 0)
    .map(({ version }) => version)
    .find(isVersion);
}

function highest(versions: readonly (string | undefined)[]): string | undefined {
  return versions.filter(isDefined).sort(compareVersions).at(-1)?.replace(/^v/, '');
}
