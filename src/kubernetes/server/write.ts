import type { JsonObject } from '../../util/json';
import type { FieldPath } from '../../util/path';
import type { Server } from '../feature-gates';
import type { Problem } from '../problem';
import { decode } from '../schema/decode';
import type { StructShape } from '../schema/shape';
import { validate } from '../validation/validate';
import { applyDefaults } from './defaults';
import { dropDisabledFields } from './disabled-fields';
import { emptyCollections } from './empty-collections';
import { immutableChanges } from './immutability';
import { prepare } from './prepare';
import { type MayGrow, resizeProblems } from './resize';

/** One kind on one server. */
export interface Endpoint extends Server {
  readonly groupKind: string;
  readonly shape: StructShape;
  readonly mayGrow: MayGrow;
  /** Whether the server's own schema has a field that `shape` lacks. */
  readonly hasField?: (path: FieldPath) => boolean;
}

export interface Written {
  /** What the server stores if it accepts the write. */
  readonly object: JsonObject;
  readonly problems: readonly Problem[];
}

/** An object in the form that two objects are compared in: decoded and defaulted. */
export function normalize(body: JsonObject, endpoint: Endpoint): Written {
  const { shape, minor, hasField } = endpoint;
  const { object, problems } = decode(body, shape);
  applyDefaults(object, shape, minor);
  dropDisabledFields(object, shape, endpoint);
  return { object, problems: problems.filter(({ kind, path }) => kind !== 'unknown' || !hasField?.(path)) };
}

/** What the server makes of a whole object, on creation or in place of `current`, which is normalized. */
export function write(body: JsonObject, endpoint: Endpoint, current?: JsonObject): Written {
  const { groupKind, minor, featureGates, mayGrow } = endpoint;
  const { object, problems } = normalize(body, endpoint);
  prepare(groupKind, object, current, minor);
  // The server stops at a value that it cannot read. Going on would report that value as missing, too.
  if (problems.some(({ kind }) => kind === 'type')) return { object, problems };

  const update = current && { before: current, after: object, minor, featureGates };
  return {
    object,
    problems: [
      ...problems,
      ...validate(object, endpoint, current),
      ...emptyCollections(groupKind, body, current),
      ...(update ? immutableChanges(groupKind, update) : []),
      ...(update && groupKind === 'PersistentVolumeClaim' ? resizeProblems(update, mayGrow) : []),
    ],
  };
}
