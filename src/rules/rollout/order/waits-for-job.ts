import { type Step, deadlineOf, isAwaited, objectAt, stepOf } from '../../../analysis/sequence';
import { type Rollout, rolloutsOf, startsPods } from '../../../analysis/sequence/rollouts';
import { hasWord } from '../../../deprecations/uses/scripts';
import { type Part, partsAt, podTemplateOf } from '../../../kubernetes/pods';
import { type Resource, describeResource, keyOf } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { asString, stringsIn } from '../../../util/json';
import type { Detection, Rule } from '../../rule';
import { absenceOf } from './absence';

export const podWaitsForLaterJob: Rule = {
  id: 'pod-waits-for-later-job',
  surface: 'manifest',
  effect: 'rejected',
  title: 'An init container waits for a Job that runs only when the pod is ready',
  explanation:
    "Flux, Argo CD and Helm's --wait run the post hooks only when the workloads are ready, so a pod that waits for one " +
    'of those never is. A Job that is deleted on success, or runs on install alone, is not found either. It is a ' +
    'warning where the init container does not name the Job, and only its own name tells what it waits for.',
  example: 'The pods gain a wait-for-migrations init container, and the migration is a post-upgrade hook.',
  remedy: 'Set the values that make the Job an ordinary object or a pre hook, or upgrade without waiting.',
  *check(upgrade) {
    const jobs = [...upgrade.new.hooks, ...upgrade.new.resources].filter(({ kind }) => kind === 'Job');
    if (jobs.length === 0) return;
    for (const rollout of rolloutsOf(upgrade).filter(startsPods)) {
      const step = stepOf(upgrade, rollout.workload);
      for (const container of waitersIn(rollout.workload)) {
        const [fault] = jobs.flatMap(
          (job) => (step && job !== rollout.workload && faultOf(upgrade, rollout, step, container, job)) || [],
        );
        if (fault) yield fault;
      }
    }
  },
};

function waitersIn(workload: Resource): Part[] {
  return partsAt(podTemplateOf(workload), ['spec', 'initContainers']).filter((container) =>
    /wait|until/i.test(textOf(container)),
  );
}

function textOf({ value: { name, image, command, args } }: Part): string {
  return [asString(name), asString(image), ...stringsIn(command), ...stringsIn(args)].join(' ');
}

function faultOf(
  upgrade: Upgrade,
  { workload, old }: Rollout,
  step: Step,
  container: Part,
  job: Resource,
): Detection | undefined {
  const text = textOf(container);
  const namesIt = /\bjobs?\b/.test(text) && hasWord(text, job.name);
  const stops = isAwaited(upgrade, workload);
  const deadline = deadlineOf(upgrade, workload);
  const runsLater = (stepOf(upgrade, job)?.moment ?? -1) >= deadline;
  const isSuspect = runsLater && /wait.*migrat/i.test(asString(container.value.name) ?? '') && /migrat/i.test(job.name);
  if (namesIt ? objectAt(upgrade, deadline, job) : !isSuspect) return undefined;
  // The old release came up, so what it had too is not as it seems, or is left out of its owner's upgrades.
  const oldJob = upgrade.old.hooks.find((hook) => keyOf(hook) === keyOf(job));
  const waitedBefore = old !== undefined && waitersIn(old).some(({ value }) => value.name === container.value.name);
  const absence = absenceOf(upgrade, job, step, deadline);
  if (!absence || (waitedBefore && oldJob && (!namesIt || !runsLater))) return undefined;
  return {
    resource: workload,
    path: container.path,
    effect: namesIt ? (stops ? 'rejected' : 'regression') : 'breaking',
    message: `Init container ${asString(container.value.name)} ${namesIt ? 'waits' : 'seems to wait'} for ${describeResource(job)}, which ${absence.why}. The pods ${namesIt ? '' : 'then '}never start.`,
    fix: 'Set the values that make the Job an ordinary object, or a pre hook that stays.',
  };
}
