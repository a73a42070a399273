import { type KnownSecrets, secretsOf } from '../model/known-secrets';
import { redactorFor } from '../model/redact-text';
import { isSecretName } from '../model/secret-values';
import type { Json, JsonObject } from '../util/json';
import { type FieldPath, scalarsOf, valueAt } from '../util/path';

/**
 * Whether what is made of some `keys` of the values may hold a secret. One may lose its telling name on the way, or be
 * cut into parts, so those keys count as much as what is `written`.
 */
export function holdsSecret(
  values: JsonObject,
  keys: readonly FieldPath[],
  written: readonly [FieldPath, Json][],
  known: readonly KnownSecrets[] = [],
): boolean {
  const settings = [...keys.map((path) => [path, valueAt(values, path)] as const), ...written];
  const scalars = settings
    .flatMap(([path, value]) => scalarsOf(value, path))
    .filter(([, value]) => typeof value !== 'boolean');
  const texts = scalars.map(([, value]) => (typeof value === 'string' ? value : JSON.stringify(value)));
  const clean = redactorFor(texts.join('\n'), [secretsOf({ values: [values] }), ...known]);
  // In a list of variables, the name is a value beside the secret.
  const names = scalars.flatMap(([path], index) => [
    ...path.map(String),
    ...(path.at(-1) === 'name' ? texts.slice(index, index + 1) : []),
  ]);
  return names.some(isSecretName) || texts.some((text) => clean(text) !== text);
}
