// Decoding drops an empty list or map, since the server nearly always takes it for an absent one. These are the exceptions.
import { type Json, type JsonObject, sameJson } from '../../util/json';
import { valueAt } from '../../util/path';
import type { Problem } from '../problem';
import { select } from '../validation/checks';

interface Exception {
  readonly pattern: string;
  readonly empty: Json;
  readonly kind: Problem['kind'];
  readonly says: string;
  /** Absent when it is refused on creation too. */
  readonly onUpdateOf?: (current: JsonObject) => boolean;
}

/** An empty map is stored as none, and the same empty map in an update then differs from that. */
const COUNTS_AS_CHANGE = {
  empty: {},
  kind: 'leftover',
  says: 'is an empty map, which counts as a change: leave it out',
} as const;
const isMarked = ({ immutable }: JsonObject): boolean => immutable === true;

/** Likewise null bytes, which are stored as empty ones. */
const NULL_BYTES = {
  empty: null,
  kind: 'leftover',
  says: 'is null, which counts as a change',
  onUpdateOf: isMarked,
} as const;

const EXCEPTIONS: Record<string, readonly Exception[]> = {
  'StorageClass.storage.k8s.io': [{ ...COUNTS_AS_CHANGE, pattern: 'parameters', onUpdateOf: () => true }],
  ConfigMap: [
    { ...COUNTS_AS_CHANGE, pattern: 'binaryData', onUpdateOf: isMarked },
    { ...NULL_BYTES, pattern: 'binaryData.*' },
  ],
  Secret: [
    { ...COUNTS_AS_CHANGE, pattern: 'data', onUpdateOf: isMarked },
    { ...NULL_BYTES, pattern: 'data.*' },
  ],
  'HorizontalPodAutoscaler.autoscaling': [
    { pattern: 'spec.behavior.*.policies', empty: [], kind: 'invalid', says: 'needs a policy, or must be left out' },
  ],
};

/** `body` is the object as it was sent, and `current` the one that it replaces. */
export function emptyCollections(groupKind: string, body: JsonObject, current?: JsonObject): Problem[] {
  return (EXCEPTIONS[groupKind] ?? []).flatMap(({ pattern, empty, kind, says, onUpdateOf }) => {
    if (onUpdateOf && !(current && onUpdateOf(current))) return [];
    return (
      select(body, pattern)
        // Emptying something fixed is a change like any other.
        .filter(([path, value]) => sameJson(value, empty) && !(onUpdateOf && valueAt(current, path)))
        .map(([path]) => ({ kind, path, says }))
    );
  });
}
