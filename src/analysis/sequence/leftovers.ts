// A hook is not tracked, so what an earlier run left in the cluster is still there when it runs again.
import { helmEventsOf, replacesExisting } from '../../kubernetes/hooks';
import { TIMESTAMP } from '../../kubernetes/randomness';
import type { Resource } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { valueAt } from '../../util/path';
import { objectAt, stepsOn } from '.';

/** An object that has a hook's name when the hook is sent. */
export interface Leftover {
  readonly object: Resource;
  /** False for what the old release leaves only if it has been upgraded before, which takes a cluster to tell. */
  readonly isCertain: boolean;
}

/** A hook of the old release that runs only on upgrades may never have met a server. */
export function hasSurelyRun({ engine }: Upgrade, hook: Resource): boolean {
  return engine.name === 'argocd' || helmEventsOf(hook).some((event) => event.endsWith('-install'));
}

/** Whether a hook is applied over an object of its name. Otherwise it is created, which the server then refuses. */
export function appliesOverLeftovers({ engine }: Upgrade): boolean {
  return engine.serverSide || !engine.helmRelease;
}

/** What is there under the hook's name when it is sent, whether or not the engine deletes that first. */
export function objectUnder(upgrade: Upgrade, hook: Resource): Leftover | undefined {
  if (valueAt(hook.head ?? hook.body, 'metadata.name') === undefined) return undefined;
  const [object] = stepsOn(upgrade, hook)
    .filter((step) => step.action === 'apply' && step.object === hook)
    .flatMap(({ moment }) => objectAt(upgrade, moment, hook) ?? []);
  if (!object || !upgrade.old.hooks.includes(object)) return object && { object, isCertain: true };
  // Both sides were rendered just now. The name that was deployed had another time in it.
  return TIMESTAMP.test(hook.name) ? undefined : { object, isCertain: hasSurelyRun(upgrade, object) };
}

/** What the hook runs into, since its delete policy does not clear the way. */
export function leftoverMetBy(upgrade: Upgrade, hook: Resource): Leftover | undefined {
  return replacesExisting(hook) ? undefined : objectUnder(upgrade, hook);
}
