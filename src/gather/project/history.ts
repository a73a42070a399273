import { compareVersions, isAtLeast } from '../../deprecations/versions';
import type { Entry } from '../../model/registry';
import { dateOfVersion } from '../../policy/numbering';
import type { ProjectRelease, Surface } from '../../policy/release';
import { type Review, claimedVersions, deprecationAmong, enclosing, newlyAnnounced } from '../../policy/review';
import { type Reading, readContents } from './contents';
import type { ReleaseTag } from './revisions';

/** Reads the earlier releases that the verdict rests on, and no others. `entries` is what the registry knows of the project. */
export async function readHistory(
  review: Review,
  tags: readonly ReleaseTag[],
  reading: Reading,
  entries: readonly Entry[],
): Promise<ProjectRelease[]> {
  const { policy, old, new: next, changes } = review;
  const history: ProjectRelease[] = [];
  const read = async (version: string, recordedDate?: string): Promise<ProjectRelease> => {
    const isWanted = (other: { version: string }): boolean => compareVersions(other.version, version) === 0;
    const known = [old, next, ...history].find(isWanted);
    if (known) return known;
    const tag = tags.find(isWanted);
    const release = tag
      ? { ...(await readContents(await tag.open(reading.layout), reading)), version: tag.version, date: tag.date }
      : {
          ...(isAtLeast(old.version, version) ? old : next),
          version,
          date: dateOfVersion(next, version) ?? dateOfVersion(old, version) ?? recordedDate,
          usesLaterFiles: true,
        };
    history.push(release);
    return release;
  };
  const readClaimed = async (surface: Surface): Promise<void> => {
    const entry = entries.find(({ surface: type, name }) => type === surface.type && name === surface.name);
    for (const version of [entry?.deprecatedIn ?? [], claimedVersions(review, surface)].flat()) {
      if (!isAtLeast(version, next.version))
        await read(version, version === entry?.deprecatedIn ? entry.deprecatedOn : undefined);
    }
  };

  for (const surface of newlyAnnounced(review)) await readClaimed(surface);
  for (const removed of changes.removed.filter(({ type }) => policy.surfaces?.[type])) {
    const surfaces = [removed, ...enclosing(old, removed)];
    for (const surface of surfaces) await readClaimed(surface);
    // Where no document names the first release, it is the oldest in an unbroken run that has every step.
    const found = deprecationAmong([...history, old], surfaces, policy);
    if (found?.release !== old || found.missing.length > 0) continue;
    for (const tag of tags.filter(({ version }) => !isAtLeast(version, old.version))) {
      if (deprecationAmong([await read(tag.version)], surfaces, policy)?.missing.length !== 0) break;
    }
  }
  return history;
}
