// A kustomization with a controller's edits, staged for Kustomize to build.
import { type NotChecked, gapFrom } from '../model/finding';
import { hideUrlCredentials } from '../model/secrets';
import type { Written } from '../model/written';
import type { Sources } from '../sources/cache';
import { fetchRemoteResource } from '../sources/kustomize/remote';
import { type Stage, type StageOptions, stageKustomization } from '../sources/kustomize/stage';
import type { Place } from '../sources/tree';
import { badInputOnly } from '../util/errors';
import { type JsonObject, asArray, asObject, isObject, objectsIn } from '../util/json';
import { type Origin, originBelow } from '../util/location';

export interface Staged {
  readonly stage: Stage;
  /** The remote resources that could not be fetched, and are left out. */
  readonly missing: readonly NotChecked[];
}

/** Stages a kustomization. An unreachable remote resource does not hide the others. */
export async function stageFolder(folder: Place, sources: Sources, edit?: StageOptions['edit']): Promise<Staged> {
  const missing: NotChecked[] = [];
  const fetch = (address: string): Promise<Place | undefined> =>
    fetchRemoteResource(sources, address).catch((error: unknown) => {
      missing.push(gapFrom(badInputOnly(error), `the remote resource ${hideUrlCredentials(address)}`));
      return undefined;
    });
  return { stage: await stageKustomization(folder, { edit, fetch }), missing };
}

/** The names of the files that a stage was made from. */
export function filesOf({ files, kustomizations }: Stage): string[] {
  return [
    ...[...files.values()].map(({ name }) => name),
    ...[...kustomizations.values()].map(({ origin }) => origin.file),
  ];
}

/**
 * A kustomization with a controller's fields written into it: a list's items are appended, a map's entries are added,
 * and text is replaced. `settings` is where the controller's `patches` are written.
 */
export function withFields(
  { value, origin }: Written,
  fields: JsonObject,
  settings: Origin,
  mergesImages = false,
): Written {
  const edited = { ...value };
  const { images, ...others } = fields;
  if (objectsIn(images).length > 0)
    edited.images = withImages(objectsIn(value.images), objectsIn(images), mergesImages);
  for (const [field, item] of Object.entries(others)) {
    if (typeof item === 'string' && item) edited[field] = item;
    else if (Array.isArray(item) && item.length > 0) edited[field] = [...asArray(edited[field]), ...item];
    else if (isObject(item) && Object.keys(item).length > 0) edited[field] = { ...asObject(value[field]), ...item };
  }
  const own = asArray(value.patches).length;
  const originOfPatch = (index: number): Origin =>
    index < own ? originBelow(origin, ['patches', index]) : originBelow(settings, ['patches', index - own]);
  return { value: edited, origin, originOfPatch };
}

/** The controller's entry takes the place of the file's entry of that name. In a merge, tag and digest go together. */
function withImages(written: readonly JsonObject[], given: readonly JsonObject[], merges: boolean): JsonObject[] {
  const changed = written.map((entry) => {
    const other = given.findLast(({ name }) => name === entry.name);
    if (!other || !merges) return other ?? entry;
    const { newTag, digest } = other.newTag || other.digest ? other : entry;
    return { ...entry, newName: other.newName || entry.newName, newTag, digest };
  });
  return [...changed, ...given.filter(({ name }) => !written.some((entry) => entry.name === name))];
}
