import { describePort, hasPort, isService, portsOf } from '../../analysis/network/ports';
import { objectsBeforeAndAfter } from '../../analysis/objects';
import { type Reference, secretMadeBy } from '../../analysis/references';
import { successorOf } from '../../analysis/removals';
import { dataOf } from '../../kubernetes/keyed-data';
import { type Resource, describeResource, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { listOf } from '../../model/words';
import { memoize } from '../../util/memoize';

/** How a reference that held before the upgrade fails after it. */
export interface Break {
  /** Completes "It uses". */
  readonly what: string;
  readonly fix: string;
  /** The reference reads every key, so nothing shows that it needs the ones that go. */
  readonly uncertain?: boolean;
}

export function breakOf(upgrade: Upgrade, reference: Reference): Break | undefined {
  const { before, after } = objectsBeforeAndAfter(upgrade);
  const old = before.find(reference.target);
  if (!old) return undefined;
  const next = after.find(reference.target);
  if (next) return isService(next) ? lostPort(reference, old, next) : lostKeys(reference, old, next);
  if (old.kind === 'Secret' && secretsMadeByControllers(upgrade).has(`${old.namespace}/${old.name}`)) return undefined;
  if (upgrade.circumstances.takenOver?.has(keyOf(old))) return undefined;
  const successor = successorOf(upgrade, old);
  return {
    what: `${describeResource(old)}, which the upgrade deletes`,
    fix: successor
      ? `Point it at ${describeResource(successor)}, or keep the old name through your values.`
      : `Keep the ${old.kind} through your values, bring one of your own, or stop using it.`,
  };
}

function lostPort({ port }: Reference, old: Resource, next: Resource): Break | undefined {
  if (port === undefined || !hasPort(old, port) || hasPort(next, port)) return undefined;
  const offered = listOf(portsOf(next).map(describePort));
  return {
    what: `port ${port} of ${describeResource(next)}, which goes away`,
    fix: offered ? `Use a port that stays; the Service now has ${offered}.` : 'Keep the port through your values.',
  };
}

function lostKeys({ keys = [], readsAllKeys }: Reference, old: Resource, next: Resource): Break | undefined {
  if (next.kind !== 'Secret' && next.kind !== 'ConfigMap') return undefined;
  const [before, after] = [dataOf(old), dataOf(next)];
  const lost = (readsAllKeys ? [...before.keys()] : keys).filter((key) => before.has(key) && !after.has(key));
  if (lost.length === 0) return undefined;
  const added = [...after.keys()].filter((key) => !before.has(key));
  return {
    what: readsAllKeys
      ? `all of ${describeResource(next)}, which loses ${listOf(lost)}`
      : `key ${listOf(lost)} of ${describeResource(next)}, which goes away`,
    fix: added.length > 0 ? `Move to a key that stays; new there: ${listOf(added)}.` : 'Take the value from elsewhere.',
    uncertain: readsAllKeys,
  };
}

const secretsMadeByControllers = memoize((upgrade: Upgrade) => {
  const { after, users } = objectsBeforeAndAfter(upgrade);
  const names = [...after.all, ...users.all].flatMap((maker) => {
    const name = secretMadeBy(maker);
    return name ? [`${maker.namespace}/${name}`] : [];
  });
  return new Set(names);
});
