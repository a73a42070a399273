import type { Fold } from '../../model/object-change';
import { type Resource, isCrd, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { type FieldPath, startsWithPath } from '../../util/path';
import type { PlacedChange } from './fields';

const VERSION_KEY = /(?:^|\/)(?:chart|version|app-?version)$/i;
const CHECKSUM_KEY = /checksum|hash|sha\d*(?:sum)?\b|digest/i;
const CHECKSUM = /^(?:sha\d+:)?[\da-f]{8,128}$/;

/** Why a change is of no interest to a reviewer, if it is of none. */
export function foldOf(change: PlacedChange, resource: Resource, upgrade: Upgrade): Fold | undefined {
  const { op, steps, before, after } = change;
  if (randomPathsOf(resource, upgrade).some((path) => startsWithPath(steps, path)) && op === 'replace') return 'random';

  const [grandparent, parent, key] = [steps.at(-3), steps.at(-2), String(steps.at(-1))];
  const text = after ?? before;
  if (typeof text !== 'string') return undefined;
  if (isCrd(resource) && key === 'description') return 'description';
  if (grandparent !== 'metadata' || (parent !== 'labels' && parent !== 'annotations')) return undefined;
  if (CHECKSUM_KEY.test(key) && CHECKSUM.test(text)) return 'checksum';
  return op === 'replace' && VERSION_KEY.test(key) ? 'version' : undefined;
}

/** The fields that each render fills anew. */
export function randomPathsOf(resource: Resource, { evidence }: Upgrade): readonly FieldPath[] {
  return evidence.random?.get(keyOf(resource)) ?? [];
}
