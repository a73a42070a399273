import schema from '../../schemas/registry.schema.json';
import { REGISTRY_VERSION, type RegistryFile, type SurfaceType, type WrittenEntry } from '../model/registry';
import { CheckError } from '../util/errors';
import { type Origin, locate } from '../util/location';
import type { FieldPath } from '../util/path';
import { parseMap } from '../yaml/documents';
import { validated } from '../yaml/validate';
import { isPathPattern, routeBetween } from './patterns';
import { isAtLeast } from './versions';

/** Reads and checks one registry file. The first fault is thrown, with its line. */
export function parseRegistry(text: string, file: string): RegistryFile {
  const { value, origin } = parseMap(text, file);
  if (typeof value.registryVersion === 'number' && value.registryVersion > REGISTRY_VERSION) {
    const why = `it is in version ${value.registryVersion} of the registry format; upgrade hermes-check to read it`;
    throw new CheckError(why, locate(origin, ['registryVersion']));
  }
  const registry = validated<RegistryFile>(value, origin, schema);
  for (const [index, entry] of (registry.deprecations ?? []).entries()) {
    for (const [key, fault] of faultsOf(entry)) fail(fault, origin, ['deprecations', index, key]);
  }
  return registry;
}

function fail(message: string, origin: Origin, path: FieldPath): never {
  throw new CheckError(message, locate(origin, path));
}

const REWRITABLE: readonly SurfaceType[] = ['api', 'field', 'label', 'annotation', 'values-key'];
const NAMED_BY_PATH: readonly SurfaceType[] = ['field', 'values-key'];

/** What the schema cannot say, as the key at fault and the reason. */
function* faultsOf(entry: WrittenEntry): Generator<[keyof WrittenEntry, string]> {
  const { surface, deprecatedIn, removedIn, replacement, rewrite } = entry;
  const names = [entry.name].flat();
  if (deprecatedIn && removedIn && !isAtLeast(removedIn, deprecatedIn)) {
    yield ['removedIn', `removedIn ${removedIn} comes before deprecatedIn ${deprecatedIn}`];
  }
  if (NAMED_BY_PATH.includes(surface)) {
    for (const name of names.filter((path) => !isPathPattern(path))) {
      yield ['name', `${name} is not a path such as spec.rules[].host or data["a.b"]`];
    }
  }
  if (surface === 'rbac-verb' && !entry.resources && !entry.withdrawn) {
    yield ['surface', 'an rbac-verb needs the resources that it is granted on'];
  }
  if (entry.alias && (surface !== 'api' || !replacement)) yield ['alias', 'alias needs surface: api and a replacement'];
  if (!rewrite) return;
  if (!REWRITABLE.includes(surface)) yield ['rewrite', `only these can be rewritten: ${REWRITABLE.join(', ')}`];
  if (!replacement) yield ['rewrite', 'rewrite needs a replacement'];
  else if (entry.replacementKind)
    yield ['rewrite', 'a change of kind is more than a rename, so it cannot be rewritten'];
  else if (names.some((name) => name.endsWith('*'))) yield ['rewrite', 'a name that ends in * cannot be rewritten'];
  else if (
    NAMED_BY_PATH.includes(surface) &&
    !entry.equals &&
    !names.every((name) => routeBetween(name, replacement))
  ) {
    yield ['rewrite', `a rewrite cannot move a key to ${replacement}: not into or out of a list, a * or itself`];
  }
}
