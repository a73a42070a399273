import type { DeprecationCatalog, Project, VersionPin } from '../model/catalog';
import type { Entry } from '../model/registry';
import { groupBy } from '../util/collections';
import { compareVersions, isAtLeast } from './versions';

/** Where an entry stands for the versions in use. `upcoming`: a later version deprecates it. */
export type DeprecationStatus = 'upcoming' | 'deprecated' | 'removed';

/** The versions that judge a project's entries, lowest first: those of the parts that read the user's documents. */
export function versionsOf(project: Project, catalog: DeprecationCatalog): VersionPin[] {
  const readers = project.policy?.skew?.upgradeFirst ?? project.components.map(({ name }) => name);
  const targeted = (names: readonly string[]): VersionPin[] =>
    [...catalog.versions].filter(([name]) => names.includes(name)).map(([name, version]) => ({ name, version }));
  const pinned = (name: string): VersionPin[] => catalog.pins.filter((pin) => pin.name === name);

  const whole = targeted([project.name, ...(project.recognise.aliases ?? [])]).map((pin) => ({
    ...pin,
    name: project.name,
  }));
  const parts = readers.flatMap((name) => {
    const own = targeted([name]);
    return own.length > 0 || whole.length > 0 ? own : pinned(name);
  });
  const pins = [...(whole.length > 0 ? whole : pinned(project.name)), ...parts];
  return pins.sort((a, b) => compareVersions(a.version, b.version));
}

/** Where a repo pins several versions, a surface counts as removed only once all of them lack it. */
export function statusOf({ deprecatedIn, removedIn }: Entry, versions: readonly VersionPin[]): DeprecationStatus {
  const [lowest, highest] = [versions[0], versions.at(-1)];
  if (!lowest || !highest) return 'deprecated';
  if (removedIn && isAtLeast(lowest.version, removedIn)) return 'removed';
  return deprecatedIn && isBefore(highest, deprecatedIn) ? 'upcoming' : 'deprecated';
}

function isBefore({ version, orLater }: VersionPin, bound: string): boolean {
  if (!orLater) return !isAtLeast(version, bound);
  return orLater.before !== undefined && isAtLeast(bound, orLater.before);
}

/** The lowest version in use, when it does not know the replacement yet. */
export function tooOldFor({ replacementSince }: Entry, [lowest]: readonly VersionPin[]): VersionPin | undefined {
  return lowest && replacementSince && isBefore(lowest, replacementSince) ? lowest : undefined;
}

/** The entries of the channel in use. Where that is unknown, those of the channel that keeps the surface longest. */
export function entriesFor({ entries }: Project, versions: readonly VersionPin[]): Entry[] {
  const channels = versions.map(({ version }) => version.split('+')[1]);
  const byChannel = entries.filter(({ channel }) => channel !== undefined);
  const chosen = [
    ...groupBy(byChannel, ({ surface, name, kinds }) => [surface, name, kinds].join(' ')).values(),
  ].flatMap((rivals) => {
    const inUse = rivals.filter(({ channel }) => channels.includes(channel));
    return (inUse.length > 0 ? inUse : rivals).toSorted(byRemoval).slice(-1);
  });
  return [...entries.filter(({ channel }) => channel === undefined), ...chosen];
}

function byRemoval(a: Entry, b: Entry): number {
  return a.removedIn && b.removedIn
    ? compareVersions(a.removedIn, b.removedIn)
    : Number(!a.removedIn) - Number(!b.removedIn);
}

export function afterRemovalOf({ surface, afterRemoval }: Entry): NonNullable<Entry['afterRemoval']> {
  if (afterRemoval) return afterRemoval;
  if (surface === 'api') return 'rejected';
  return surface === 'flag' ? 'fails' : 'ignored';
}
