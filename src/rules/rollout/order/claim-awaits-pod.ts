import { listAll } from '../../../analysis/lookup';
import { isAwaited, objectAtStart, stepOf } from '../../../analysis/sequence';
import { rolloutsOf } from '../../../analysis/sequence/rollouts';
import { usesClaim } from '../../../analysis/storage/claims';
import { changesOf } from '../../../model/changes';
import { type Resource, annotationOf, describeResource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { valueAt } from '../../../util/path';
import type { Rule } from '../../rule';

export const claimAwaitsPod: Rule = {
  id: 'claim-awaits-later-pod',
  surface: 'manifest',
  effect: 'rejected',
  title: 'The engine waits for a claim that is bound only by a later pod',
  explanation:
    'Under a storage class with WaitForFirstConsumer, a claim stays Pending until a pod uses it. Argo CD, Flux and ' +
    "Helm's --wait go on only when it is bound, so a pod of a later wave or hook, or of a CronJob, never comes.",
  example: 'A new claim is in sync wave -1, and the Deployment that mounts it in wave 0.',
  remedy: 'Put the claim in the wave of its first pod, or give it a class that binds at once.',
  *check(upgrade) {
    for (const claim of changesOf(upgrade).added.filter(({ kind }) => kind === 'PersistentVolumeClaim')) {
      const step = stepOf(upgrade, claim);
      if (!step || !isAwaited(upgrade, claim) || objectAtStart(upgrade, claim)) continue;
      const storageClass = classOf(upgrade, claim);
      if (storageClass?.body.volumeBindingMode !== 'WaitForFirstConsumer' || valueAt(claim.body, 'spec.volumeName'))
        continue;
      const users = rolloutsOf(upgrade).filter(
        ({ workload }) => workload.namespace === claim.namespace && usesClaim(workload, claim.name),
      );
      const isInTime = users.some(
        ({ workload, replicas }) =>
          workload.kind !== 'CronJob' && replicas > 0 && (stepOf(upgrade, workload)?.moment ?? 0) < step.stageEnd,
      );
      if (!users[0] || isInTime) continue;
      yield {
        resource: claim,
        message: `Class ${storageClass.name} binds it only when a pod uses it, and ${describeResource(users[0].workload)} starts none until later. The engine waits for the claim, and fails.`,
        fix: 'Apply the claim together with its first pod, or give it a storage class that binds at once.',
      };
    }
  },
};

function classOf(upgrade: Upgrade, claim: Resource): Resource | undefined {
  const name = valueAt(claim.body, 'spec.storageClassName') ?? undefined;
  const shipped = upgrade.new.resources.filter(({ kind }) => kind === 'StorageClass');
  return [...shipped, ...listAll(upgrade, { kind: 'StorageClass' }).objects].find((candidate) =>
    name === undefined
      ? annotationOf(candidate, 'storageclass.kubernetes.io/is-default-class') === 'true'
      : candidate.name === name,
  );
}
