import type { Chart } from '../model/chart';
import { type Json, type JsonObject, isObject, own, sameJson } from '../util/json';
import type { FieldPath } from '../util/path';
import { allDefaultsOf, isBlank, mountsOf, nameOf, typeOf } from './settings';

export interface DefaultChange {
  readonly kind: 'removed' | 'retyped' | 'changed';
  /** For a removal, the highest key that goes. */
  readonly path: FieldPath;
  readonly before: Json;
  readonly after: Json;
}

const IMAGE_VERSION = /^(?:tag|sha|digest\w*|version|(?:image|app)(?:Tag|Version|Digest))$/;
const TAG_OR_DIGEST = /(?::[\w.-]+)?(?:@sha256:\w+)?$/;

/** An image's version moves with every release. */
export function movesImageVersion({ path, before, after }: DefaultChange): boolean {
  if (IMAGE_VERSION.test(nameOf(path))) return true;
  if (!/image$/i.test(nameOf(path)) || typeof before !== 'string' || typeof after !== 'string') return false;
  return before.replace(TAG_OR_DIGEST, '') === after.replace(TAG_OR_DIGEST, '');
}

/** How the defaults differ between two charts, subcharts included. A key that is only added is no change. */
export function defaultChanges(old: Chart, next: Chart): DefaultChange[] {
  const bytesOf = (top: Chart): Buffer =>
    Buffer.concat(
      mountsOf(top).flatMap(({ prefix, chart }) => [
        Buffer.from(prefix.join()),
        chart.files.get('values.yaml') ?? Buffer.of(),
      ]),
    );
  return bytesOf(old).equals(bytesOf(next)) ? [] : [...changesBelow(allDefaultsOf(old), allDefaultsOf(next), [])];
}

function* changesBelow(old: JsonObject, next: JsonObject, prefix: FieldPath): Generator<DefaultChange> {
  for (const [key, before = null] of Object.entries(old)) {
    const [path, found] = [[...prefix, key], own(next, key)];
    // Helm copies the globals into each subchart's part of a stored release.
    if (key === 'global' && prefix.length > 0) continue;
    const after = found ?? null;
    if (found === undefined) yield { kind: 'removed', path, before, after };
    else if (isObject(before) && isObject(after)) yield* changesBelow(before, after, path);
    else if (before !== null && after !== null && typeOf(before) !== typeOf(after))
      yield { kind: 'retyped', path, before, after };
    else if (!sameJson(before, after) && !(isBlank(before) && isBlank(after)))
      yield { kind: 'changed', path, before, after };
  }
}
