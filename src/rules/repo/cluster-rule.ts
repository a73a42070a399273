import type { Applied, ClusterChange, ClusterIndex } from '../../analysis/repo/cluster-index';
import { locationOf } from '../../declarations/fields';
import { uniqueBy } from '../../util/collections';
import type { Location } from '../../util/location';
import type { FieldPath } from '../../util/path';
import type { Detection } from '../rule';

/** A fault of one revision. `about` is the same for the same fault in another. */
export interface Fault {
  readonly about: string;
  /** Finding a line is slow, so it waits until the fault is reported. */
  readonly describe: () => Detection;
}

/** Of the faults that `find` sees in a cluster, those that the change brings about. */
export function broughtAbout({ now, before }: ClusterChange, find: (index: ClusterIndex) => Fault[]): Detection[] {
  const faults = uniqueBy(find(now), ({ about }) => about);
  const standing = new Set(before && faults.length > 0 ? find(before).map(({ about }) => about) : []);
  return faults.filter(({ about }) => !standing.has(about)).map(({ describe }) => describe());
}

/** Where to change a field of an object: in its file, or for a chart's object at the release. */
export function placeOf(
  { object, owner, target }: Applied,
  path: FieldPath = [],
): Pick<Detection, 'resource' | 'target'> & { location: Location } {
  const isWritten = object.origin?.lineOf !== undefined || !owner.isChart;
  return { resource: object, target, location: isWritten ? locationOf(object, path) : owner.location() };
}
