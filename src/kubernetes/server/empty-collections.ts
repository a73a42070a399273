// Decoding drops an empty list or map, since the server nearly always takes it for an absent one. These are the exceptions.
import { type Json, type JsonObject, sameJson } from '../../model/json';
import { valueAt } from '../../model/path';
import type { Problem } from '../problem';
import { select } from '../validation/checks';

interface Exception {
  readonly patterns: readonly string[];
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

const EXCEPTIONS: Record<string, Exception> = {
  'StorageClass.storage.k8s.io': { ...COUNTS_AS_CHANGE, patterns: ['parameters'], onUpdateOf: () => true },
  ConfigMap: { ...COUNTS_AS_CHANGE, patterns: ['binaryData'], onUpdateOf: isMarked },
  Secret: { ...COUNTS_AS_CHANGE, patterns: ['data'], onUpdateOf: isMarked },
  'HorizontalPodAutoscaler.autoscaling': {
    patterns: ['spec.behavior.*.policies'],
    empty: [],
    kind: 'invalid',
    says: 'needs a policy, or must be left out',
  },
};

/** `body` is the object as it was sent, and `current` the one that it replaces. */
export function emptyCollections(groupKind: string, body: JsonObject, current?: JsonObject): Problem[] {
  const exception = EXCEPTIONS[groupKind];
  if (!exception) return [];
  const { patterns, empty, kind, says, onUpdateOf } = exception;
  if (onUpdateOf && !(current && onUpdateOf(current))) return [];
  return (
    patterns
      .flatMap((pattern) => select(body, pattern))
      // Emptying a fixed map is a change like any other.
      .filter(([path, value]) => sameJson(value, empty) && !(onUpdateOf && valueAt(current, path)))
      .map(([path]) => ({ kind, path, says }))
  );
}
