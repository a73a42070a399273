import { jobsThatRun, preparationBy } from '../../../analysis/hooks/preparations';
import { scriptOf } from '../../../analysis/hooks/scripts';
import { referencesOf } from '../../../analysis/references';
import { grantsAt } from '../../../analysis/rights';
import { objectAtStart, shippedObject } from '../../../analysis/sequence';
import { objectUnder } from '../../../analysis/sequence/leftovers';
import { rolloutsOf } from '../../../analysis/sequence/rollouts';
import { runsOnce } from '../../../analysis/sequence/stages';
import { hooksThatRun, replacesExisting } from '../../../kubernetes/hooks';
import { isAddOn } from '../../../kubernetes/served-apis';
import { standsForState } from '../../../kubernetes/stateful-kinds';
import { changesOf } from '../../../model/changes';
import { type Resource, describeResource, indexByKey, isCrd, keyOf } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { valueAt } from '../../../util/path';
import type { Detection, Rule } from '../../rule';

type Cost = Pick<Detection, 'effect' | 'message'>;

export const hookDeletesState: Rule = {
  id: 'hook-deletes-state',
  surface: 'manifest',
  effect: 'breaking',
  title: 'A hook deletes something that holds state',
  explanation:
    'Before a hook runs, the engine deletes the object of its name. That is meant for Jobs. A claim or a Namespace that ' +
    "is in use loses its data, a database's custom resource makes its operator tear the database down, and a " +
    "ServiceAccount voids the tokens of running pods. A hook's own kubectl delete counts too.",
  example: 'The Kafka resource is a post-upgrade hook, so each upgrade deletes the brokers.',
  remedy: 'Make it an ordinary object, or a hook that runs on install alone.',
  *check(upgrade) {
    const tracked = indexByKey(upgrade.old.resources);
    for (const hook of hooksThatRun(upgrade).filter(replacesExisting)) {
      // An object that turns into a hook is reported as a removal.
      const cost = !tracked.has(keyOf(hook)) && objectUnder(upgrade, hook) && costOf(upgrade, hook);
      if (!cost) continue;
      yield {
        resource: hook,
        effect: cost.effect,
        message: `It is a hook, so this ${upgrade.operation} deletes it and creates it again. ${cost.message}`,
        fix: 'Set the values that make it an ordinary object or turn the hook off. Otherwise back up what it holds.',
      };
    }
    yield* deletedByCommand(upgrade);
  },
};

function costOf(upgrade: Upgrade, hook: Resource): Cost | undefined {
  if (isAddOn(hook)) {
    return standsForState(hook)
      ? { message: 'Its operator may tear down what it stands for, data included.' }
      : undefined;
  }
  if (hook.kind === 'StatefulSet' && ownsClaims(hook))
    return { effect: 'data-loss', message: 'Its claims go with it.' };
  if (hook.kind === 'StatefulSet') return { message: 'All its pods stop at once.' };
  if (hook.kind === 'Service' && valueAt(hook.body, 'spec.type') === 'LoadBalancer') {
    return { message: 'Its load balancer goes with it, and the new one may get another address.' };
  }
  if (hook.kind === 'ServiceAccount') {
    const user = usersOf(upgrade, hook).find(({ pods }) => pods === 'kept')?.workload;
    const hasRights = user && grantsAt(upgrade, Infinity, user).some(({ binding }) => shippedObject(upgrade, binding));
    return hasRights
      ? { message: `The running pods of ${describeResource(user)} keep a token that the server then refuses.` }
      : undefined;
  }
  // One that only now comes to run again is reported as deleted data.
  const ranBefore = hooksThatRun({ ...upgrade, new: upgrade.old }).some(
    (old) => keyOf(old) === keyOf(hook) && replacesExisting(old),
  );
  if (!ranBefore) return undefined;
  const user =
    hook.kind === 'Namespace'
      ? upgrade.old.resources.find(({ namespace }) => namespace === hook.name)
      : hook.kind === 'PersistentVolumeClaim' && usersOf(upgrade, hook)[0]?.workload;
  return user ? { effect: 'data-loss', message: `What ${describeResource(user)} keeps in it is lost.` } : undefined;
}

function ownsClaims({ body }: Resource): boolean {
  return (
    valueAt(body, 'spec.persistentVolumeClaimRetentionPolicy.whenDeleted') === 'Delete' &&
    !!valueAt(body, 'spec.volumeClaimTemplates')
  );
}

function usersOf(upgrade: Upgrade, { kind, name }: Resource): ReturnType<typeof rolloutsOf> {
  return rolloutsOf(upgrade).filter(
    ({ workload, isHook }) =>
      !isHook &&
      !runsOnce(workload) &&
      referencesOf(workload).some(({ target }) => target.kind === kind && target.name === name),
  );
}

/** A script may test before it deletes, so only a bare command proves the loss. */
function* deletedByCommand(upgrade: Upgrade): Generator<Detection> {
  const jobs = jobsThatRun(upgrade).filter((job) =>
    scriptOf(upgrade, job).commands.some(({ verb }) => verb === 'delete'),
  );
  if (jobs.length === 0) return;
  const holdsData = (object: Resource): boolean =>
    isCrd(object) ||
    ['PersistentVolumeClaim', 'Namespace'].includes(object.kind) ||
    (object.kind === 'StatefulSet' && ownsClaims(object));
  for (const { old } of changesOf(upgrade).kept.filter(
    (pair) => holdsData(pair.old) && objectAtStart(upgrade, pair.old),
  )) {
    const job = jobs.find((candidate) => {
      const deletion = preparationBy(upgrade, candidate, 'delete', old);
      return deletion?.shownBy === 'command' && deletion.isNamed;
    });
    const text = job ? scriptOf(upgrade, job).text : '';
    if (!job || (old.kind === 'StatefulSet' && /--cascade[=\s](?:orphan|false)/.test(text))) continue;
    yield {
      resource: old,
      effect: /\b(?:if|case|exit)\b|&&|\|\|/.test(text) ? undefined : 'data-loss',
      message: `The chart's ${describeResource(job)} runs kubectl delete on it, and the data that it holds goes with it.`,
      fix: 'Back the data up, or set the values that turn the hook off.',
    };
  }
}
