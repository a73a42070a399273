// A namespace's Secrets can run to tens of megabytes, and few of them bear on an upgrade.
import { dataOf } from '../kubernetes/keyed-data';
import { type Resource, indexByKey, isCrd, keyOf } from '../model/resource';
import { type Release, objectsOf } from '../model/upgrade';
import { sameJson } from '../util/json';
import { isService } from './network/ports';
import type { Name } from './objects';
import { referencesOf } from './references';

export interface SecretsInPlay {
  /** Those that the new release's objects refer to. */
  readonly referred: readonly Name[];
  /** Set when a Service changes or goes: whether a Secret may hold its address. */
  readonly mayHoldAddress?: (secret: Resource) => boolean;
}

export function secretsInPlay(old: Release, next: Release): SecretsInPlay {
  const referred = objectsOf(next)
    .filter((object) => !isCrd(object))
    .flatMap(referencesOf)
    .flatMap(({ target }) => (target.kind === 'Secret' ? [target] : []));
  const after = indexByKey(next.resources);
  const changed = old.resources.filter(
    (object) => isService(object) && !sameJson(object.body.spec, after.get(keyOf(object))?.body.spec),
  );
  if (changed.length === 0) return { referred };
  const names = changed.map(({ name }) => name.replace(/[^\w-]/g, '.'));
  const mention = new RegExp(`(?<![\\w-])(?:${names.join('|')})(?![\\w-])`);
  return { referred, mayHoldAddress: (secret) => [...dataOf(secret).values()].some((text) => mention.test(text)) };
}
