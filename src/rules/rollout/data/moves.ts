// Whether a container still finds its files in the storage that it keeps.
import { posix } from 'node:path';
import { type Mount, isWithin, resolvePath } from '../../../analysis/storage/mounts';
import { SCRATCH_DIRECTORY } from '../../../kubernetes/data-directories';
import { type DataDirectory, type View, placeOf } from './view';

interface Move {
  /** The new mount of the storage. */
  readonly mount: Mount;
  readonly message: string;
  /** The objects show it, whatever the image does. */
  readonly isProven: boolean;
  /** The field of the mount, or the setting, that moved, and what it was. */
  readonly setting: string;
  readonly was: string;
}

export function* movesBetween(old: View, next: View): Generator<Move> {
  for (const mount of old.mounts.filter(({ storage, mountPath }) => storage && !SCRATCH_DIRECTORY.test(mountPath))) {
    const candidates = next.mounts.filter(({ storage }) => storage === mount.storage);
    const later = resolvePath(candidates, mount.mountPath)?.mount ?? candidates[0];
    if (!later) continue;
    const held = old.dataDirectories.filter(({ value }) => resolvePath(old.mounts, value)?.mount === mount);
    const lost = held.filter(
      ({ value }) => !next.dataDirectories.some((one) => placeOf(next, one.value) === placeOf(old, value)),
    );
    const moves = lost.flatMap((directory) => directoryMove(old, next, directory, later) ?? []);
    const isFollowed = lost.length < held.length;
    const move =
      moves.find(({ isProven }) => isProven) ??
      (isFollowed
        ? undefined
        : (moves[0] ??
          mountMove(old, next, mount, later) ??
          newDirectory(old, next, mount, later) ??
          pathMove(old, next, mount, later)));
    if (move) yield move;
  }
}

function directoryMove(old: View, next: View, earlier: DataDirectory, mount: Mount): Move | undefined {
  const alike = (view: View): DataDirectory[] =>
    view.dataDirectories.filter(({ name }) => name.toLowerCase() === earlier.name.toLowerCase());
  const [later, ...others] = alike(next);
  if (!later) return undefined;
  const place = placeOf(next, later.value) ?? 'no lasting volume';
  const formerMount = resolvePath(old.mounts, earlier.value)?.mount;
  const subPath = subPathChange(formerMount, mount);
  const ofMount = subPath?.cause ?? { setting: 'mountPath', was: formerMount?.mountPath ?? '' };
  // A name such as `dir` that stands several times in a file may mean several things.
  const isClear = others.length === 0 && alike(old).length === 1 && !SCRATCH_DIRECTORY.test(earlier.value);
  return {
    mount,
    message: `${subPath?.sentence ?? ''}Its data is in ${placeOf(old, earlier.value)}, and ${later.isDefault ? "the image's data directory" : later.name} (${later.value}) will be in ${place}, so it starts without that data.`,
    isProven:
      isClear && (subPath !== undefined || !later.isDefault || !earlier.isDefault || later.value === earlier.value),
    ...(later.value === earlier.value ? ofMount : { setting: earlier.name, was: earlier.value }),
  };
}

/** A data directory that is set for the first time, below the place where the volume was mounted. */
function newDirectory(old: View, next: View, earlier: Mount, mount: Mount): Move | undefined {
  if (next.dataDirectories.some(({ value }) => old.text.includes(value))) return undefined;
  const below = next.dataDirectories.filter(
    ({ name, value, isDefault }) =>
      !isDefault && /data/i.test(name) && resolvePath(next.mounts, value)?.mount === mount,
  );
  const [first] = below;
  if (!first || below.some(({ value }) => placeOf(next, value) === placeOf(old, earlier.mountPath))) return undefined;
  return {
    mount,
    message: `${first.name} is newly set to ${first.value}. Unless the old version kept its data in ${placeOf(next, first.value)}, the app starts without it.`,
    isProven: false,
    setting: first.name,
    was: 'the directory that holds the data',
  };
}

/** A setting that pointed into the storage, and now points to another place. */
function pathMove(old: View, next: View, earlier: Mount, mount: Mount): Move | undefined {
  const isIn = (view: View, place: string | undefined): boolean =>
    view.paths.some(({ value }) => placeOf(view, value) === place);
  for (const { name, value } of earlier.readOnly ? [] : old.paths) {
    if (resolvePath(old.mounts, value)?.mount !== earlier || isIn(next, placeOf(old, value))) continue;
    const later = next.paths.find(
      (one) => one.name === name && !old.paths.some((other) => other.name === name && other.value === one.value),
    );
    if (!later) continue;
    const message = `The path in ${name} goes from ${value} to ${later.value}. If that is where it keeps its data, it starts without what is in ${placeOf(old, value)}.`;
    return { mount, message, isProven: false, setting: name, was: value };
  }
  return undefined;
}

function mountMove(old: View, next: View, earlier: Mount, mount: Mount): Move | undefined {
  if (placeOf(next, earlier.mountPath) === placeOf(old, earlier.mountPath)) return undefined;
  if (isPointedAt(old, next, earlier, mount)) return undefined;
  const subPath = subPathChange(earlier, mount);
  if (subPath) {
    const message = `${subPath.sentence}The files that were at ${earlier.mountPath} stay in ${earlier.storage}, where the app no longer finds them.`;
    return { mount, message, isProven: true, ...subPath.cause };
  }
  const shownAt = pathOf(mount, earlier.directory);
  return {
    mount,
    message: `The files of ${earlier.storage} that were at ${earlier.mountPath} ${shownAt ? `will be at ${shownAt}` : 'will not be mounted'}. Unless the new image looks for them at ${mount.mountPath}, it starts without them.`,
    isProven: false,
    setting: 'mountPath',
    was: earlier.mountPath,
  };
}

/** Whether the container's settings name the path at which the files will show, and did not before. */
function isPointedAt(old: View, next: View, earlier: Mount, mount: Mount): boolean {
  const shownAt = pathOf(mount, earlier.directory);
  const names = ({ text }: View): boolean =>
    (text.match(/(?<![\w./-])\/[\w./-]+/g) ?? []).some((path) => shownAt !== undefined && isWithin(path, shownAt));
  return names(next) && !names(old);
}

/** Where a directory of the storage shows in the container. */
function pathOf({ mountPath, directory: mounted }: Mount, directory: string): string | undefined {
  return isWithin(directory, mounted) ? posix.resolve(mountPath, posix.relative(mounted, directory)) : undefined;
}

function subPathChange(
  earlier: Mount | undefined,
  later: Mount,
): { sentence: string; cause: Pick<Move, 'setting' | 'was'> } | undefined {
  if (earlier?.mountPath !== later.mountPath || earlier.directory === later.directory) return undefined;
  const [before = '', after] = [earlier, later].map(({ directory }) => directory.slice(1) || '""');
  return {
    sentence: `The subPath at ${later.mountPath} goes from ${before} to ${after}. `,
    cause: { setting: 'subPath', was: before },
  };
}
