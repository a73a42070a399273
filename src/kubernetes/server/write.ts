import type { JsonObject } from '../../util/json';
import type { Problem } from '../problem';
import { decode } from '../schema/decode';
import type { StructShape } from '../schema/shape';
import { validate } from '../validation/validate';
import { applyDefaults } from './defaults';
import { emptyCollections } from './empty-collections';
import { dropDisabledFields } from './feature-gates';
import { immutableChanges } from './immutability';
import { prepare } from './prepare';
import { type MayGrow, resizeProblems } from './resize';

/** One kind on one server. */
export interface Endpoint {
  readonly groupKind: string;
  readonly shape: StructShape;
  readonly minor: number;
  readonly mayGrow: MayGrow;
}

export interface Written {
  /** What the server stores if it accepts the write. */
  readonly object: JsonObject;
  readonly problems: readonly Problem[];
}

/** An object in the form that two objects are compared in: decoded and defaulted. */
export function normalize(body: JsonObject, { shape, minor }: Endpoint): Written {
  const decoded = decode(body, shape);
  applyDefaults(decoded.object, shape, minor);
  dropDisabledFields(decoded.object, shape, minor);
  return decoded;
}

/** What the server makes of a whole object, on creation or in place of `current`, which is normalized. */
export function write(body: JsonObject, endpoint: Endpoint, current?: JsonObject): Written {
  const { groupKind, minor, mayGrow } = endpoint;
  const { object, problems } = normalize(body, endpoint);
  prepare(groupKind, object, current, minor);
  // The server stops at a value that it cannot read. Going on would report that value as missing, too.
  if (problems.some(({ kind }) => kind === 'type')) return { object, problems };

  const update = current && { before: current, after: object, minor };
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
