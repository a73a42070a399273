import { preparationOf, unlessPrepared } from '../../../analysis/hooks/preparations';
import { lookUp } from '../../../analysis/lookup';
import type { Name } from '../../../analysis/objects';
import { type Reference, referencesOf } from '../../../analysis/references';
import {
  type Step,
  deadlineOf,
  objectAt,
  objectAtStart,
  objectFoundBy,
  shippedObject,
  stepOf,
} from '../../../analysis/sequence';
import { type Rollout, rolloutsOf, startsPods } from '../../../analysis/sequence/rollouts';
import { runsOnce } from '../../../analysis/sequence/stages';
import { dataOf } from '../../../kubernetes/keyed-data';
import { isInUnusedVolume } from '../../../kubernetes/pod/prerequisites';
import { type Resource, describeResource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { listOf } from '../../../model/words';
import { groupBy, unique } from '../../../util/collections';
import type { Detection, Rule } from '../../rule';
import { absenceOf, whenLater } from './absence';
import { bindingsOnlyOnInstall } from './install-only-bindings';

/** Without one of these, a pod is not created or does not start. */
const NEEDED_KINDS = new Set([
  'Secret',
  'ConfigMap',
  'ServiceAccount',
  'PersistentVolumeClaim',
  'PriorityClass',
  'RuntimeClass',
]);

/** All the places where a workload names one object. */
type Need = readonly [Reference, ...Reference[]];

export const neededObjectNotThere: Rule = {
  id: 'needed-object-out-of-order',
  surface: 'manifest',
  effect: 'rejected',
  title: 'A pod needs an object that the release makes too late, or only on install',
  explanation:
    'Helm runs each pre-upgrade hook to its end before it applies anything else, and Argo CD starts a wave only when ' +
    'the one before is healthy. A pod there finds the old objects, and waits in vain for a new account, Secret, ' +
    'ConfigMap, key, claim or class. An object that is an install hook, or a hook that is deleted on success, is ' +
    'missing too. Where nothing waits for the pod, the upgrade succeeds and it is a regression. A binding ' +
    'that only an install creates is a warning.',
  example: 'The pre-upgrade migration starts to read a Secret that is new in the same version.',
  remedy: 'Make the object an earlier hook or put it in an earlier wave, or create it yourself before the upgrade.',
  *check(upgrade) {
    for (const rollout of rolloutsOf(upgrade)) {
      const step = stepOf(upgrade, rollout.workload);
      if (!step || rollout.replicas === 0) continue;
      for (const need of needsOf(rollout.workload)) {
        const fault = faultOf(upgrade, rollout, step, need);
        if (fault) yield fault;
      }
    }
    yield* bindingsOnlyOnInstall(upgrade);
  },
};

function needsOf(workload: Resource): Need[] {
  const needed = referencesOf(workload).filter(
    ({ target, optional, path }) => NEEDED_KINDS.has(target.kind) && !optional && !isInUnusedVolume(workload, path),
  );
  return [...groupBy(needed, ({ target }) => describeName(target)).values()];
}

function describeName({ kind, name }: Name): string {
  return `${kind} ${name}`;
}

function faultOf(upgrade: Upgrade, rollout: Rollout, step: Step, need: Need): Detection | undefined {
  const { workload } = rollout;
  const [{ target, path }] = need;
  // A lasting workload makes pods later too, when a hook that its first ones found may be gone.
  const isGoneLater =
    !runsOnce(workload) && objectFoundBy(upgrade, workload, target) && !objectAt(upgrade, Infinity, target);
  const deadline = isGoneLater ? Infinity : deadlineOf(upgrade, workload);
  const found = objectAt(upgrade, deadline, target);
  const lack = found ? lackingKeys(upgrade, found, step, need) : lackingObject(upgrade, rollout, step, need, deadline);
  if (!lack) return undefined;

  const stops = deadline !== Infinity && startsPods(rollout);
  const operation = upgrade.engine.helmRelease ? upgrade.operation : 'sync';
  const outcome = stops
    ? `Its pod cannot start, so the ${operation} waits for it and fails.`
    : 'Its new pods cannot start.';
  const fault: Detection = {
    resource: workload,
    path,
    effect: lack.isCertain ? (stops ? 'rejected' : 'regression') : 'breaking',
    message: `${lack.message} ${lack.isCertain ? outcome : 'A private image cannot be pulled without it.'}`,
    fix: lack.fix,
  };
  return unlessPrepared(fault, preparationOf(upgrade, found ? 'update' : 'create', target, deadline));
}

interface Lack {
  readonly message: string;
  readonly fix: string;
  /** False for a pull secret, which a public image does without. */
  readonly isCertain: boolean;
}

function lackingKeys(upgrade: Upgrade, found: Resource, step: Step, need: Need): Lack | undefined {
  const next = shippedObject(upgrade, found);
  const keys = unique(need.flatMap((reference) => reference.keys ?? []));
  if (!next || next === found || keys.length === 0) return undefined;
  const [present, coming] = [dataOf(found), dataOf(next)];
  const late = keys.filter((key) => !present.has(key) && coming.has(key));
  if (late.length === 0) return undefined;
  const later = stepOf(upgrade, next);
  const why = later
    ? `is applied only ${whenLater(later, step)}`
    : `is a hook that this ${upgrade.operation} does not run`;
  return {
    message: `It reads ${listOf(late)} from ${describeResource(found)}, and finds the old one without it: the new one ${why}.`,
    fix: `Add ${listOf(late)} to the live ${found.kind} first, with the value that the new version gives it.`,
    isCertain: true,
  };
}

function lackingObject(upgrade: Upgrade, rollout: Rollout, step: Step, need: Need, deadline: number): Lack | undefined {
  const [{ target }] = need;
  if (wasThereBefore(upgrade, rollout, target)) return undefined;
  const absence = absenceOf(upgrade, target, step, deadline);
  return (
    absence && {
      message: `It needs ${describeName(target)}, which ${absence.why}.`,
      fix: absence.fix,
      isCertain: !need.every(({ path }) => path.includes('imagePullSecrets')),
    }
  );
}

function wasThereBefore(upgrade: Upgrade, { old, isHook, pods }: Rollout, target: Name): boolean {
  const isIt = (other: Name): boolean => describeName(other) === describeName(target);
  // That the release drops an object of its own is a broken reference.
  if (objectAtStart(upgrade, target)) return !isHook && upgrade.old.resources.some(isIt);
  const { status } = lookUp(upgrade, target);
  if (status === 'found') return true;
  if (!old || !referencesOf(old).some((reference) => !reference.optional && isIt(reference.target))) return false;
  // The old pods got it from somewhere. An old hook may have got it from another hook, which is gone.
  return pods === 'kept' || (status === 'unseen' && !(isHook && shippedObject(upgrade, target)));
}
