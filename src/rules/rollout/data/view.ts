// Where a container has storage, and where it is told to keep its files.
import { type ContainerSetting, settingsOfContainer, textGivenTo } from '../../../analysis/container-settings';
import type { Objects } from '../../../analysis/objects';
import { type Mount, mountsIn, resolvePath } from '../../../analysis/storage/mounts';
import { DATA_SETTING, NOT_DATA, PATH_SETTING, defaultDataDirectoryOf } from '../../../kubernetes/data-directories';
import type { Part } from '../../../kubernetes/pods';
import type { Resource } from '../../../model/resource';
import { asString, stringsIn } from '../../../util/json';

const ABSOLUTE_PATH = /^\/[\w./-]*$/;

/** A container on one side of the upgrade. */
export interface View {
  readonly mounts: readonly Mount[];
  readonly dataDirectories: readonly DataDirectory[];
  /** The settings and arguments that hold a path, which may or may not be that of the data. */
  readonly paths: readonly ContainerSetting[];
  readonly text: string;
}

export interface DataDirectory extends ContainerSetting {
  /** Nothing sets it: it is what the image is known to use. */
  readonly isDefault?: boolean;
}

export function viewOf(objects: Objects, workload: Resource, container: Part): View {
  const mounts = mountsIn(workload, container);
  if (!mounts.some(({ storage }) => storage)) return { mounts, dataDirectories: [], paths: [], text: '' };
  const settings = settingsOfContainer(objects, workload, container);
  const given = settings.filter(({ name, value }) => DATA_SETTING.test(name) && ABSOLUTE_PATH.test(value));
  const fallback = defaultDataDirectoryOf(asString(container.value.image) ?? '');
  const applies = fallback && !given.some(({ name }) => name.toLowerCase() === fallback.name.toLowerCase());
  const dataDirectories = applies ? [...given, { ...fallback, isDefault: true }] : given;
  return {
    mounts,
    dataDirectories,
    paths: pathsIn(settings, container),
    text: textGivenTo(objects, workload, container),
  };
}

function pathsIn(settings: readonly ContainerSetting[], container: Part): ContainerSetting[] {
  const bare = stringsIn(container.value.args).filter((_, index, all) => !all[index - 1]?.startsWith('-'));
  return [
    ...settings.filter(({ name }) => PATH_SETTING.test(name)),
    ...bare.map((value) => ({ name: 'an argument', value })),
  ]
    .map(({ name, value }) => ({ name, value: value.replace(/^(?:file|sqlite3?):\/*(?=\/)|\?.*/g, '') }))
    .filter(({ name, value }) => ABSOLUTE_PATH.test(value) && !NOT_DATA.test(name) && !NOT_DATA.test(value));
}

/** The storage and the directory in it that a path means to a container. */
export function placeOf({ mounts }: View, path: string): string | undefined {
  const { mount, directory } = resolvePath(mounts, path) ?? {};
  return mount?.storage && `directory ${directory} of ${mount.storage}`;
}
