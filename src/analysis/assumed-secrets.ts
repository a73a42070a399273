// The user's own Secrets, which a chart may read with `lookup` and which no render shows.
import { podTemplateOf } from '../kubernetes/pods';
import { PLACEHOLDER } from '../model/circumstances';
import type { Resource } from '../model/resource';
import { groupBy } from '../util/collections';
import type { JsonObject } from '../util/json';
import { scalarsOf } from '../util/path';
import { referencesOf } from './references';

const NAMES_A_SECRET = /existing\w*Secret(?:Name)?$/i;

/**
 * Stand-ins for the Secrets that are not among `known` and must exist: those without which the deployed pods would not
 * run, with the keys that they read, and those that the values name as existing.
 */
export function assumedSecrets(
  known: readonly Resource[],
  deployed: readonly Resource[],
  values: JsonObject,
  namespace: string,
): Resource[] {
  const read = deployed
    .filter(podTemplateOf)
    .flatMap(referencesOf)
    .filter(({ target, optional }) => target.kind === 'Secret' && !optional)
    .map(({ target, keys = [] }) => ({ namespace: target.namespace, name: target.name, keys }));
  const named = scalarsOf(values).flatMap(([path, name]) =>
    typeof name === 'string' && name && NAMES_A_SECRET.test(String(path.at(-1))) ? [{ namespace, name, keys: [] }] : [],
  );
  const unseen = [...read, ...named].filter(
    (secret) =>
      !known.some((one) => one.kind === 'Secret' && one.name === secret.name && one.namespace === secret.namespace),
  );
  return [...groupBy(unseen, (secret) => `${secret.namespace}/${secret.name}`).values()].map((uses) => {
    const metadata = { namespace: uses[0].namespace, name: uses[0].name };
    const stringData = Object.fromEntries(uses.flatMap(({ keys }) => keys).map((key) => [key, PLACEHOLDER]));
    return {
      apiVersion: 'v1',
      kind: 'Secret',
      ...metadata,
      body: { apiVersion: 'v1', kind: 'Secret', metadata, stringData },
    };
  });
}
