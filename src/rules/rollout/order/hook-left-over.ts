import { preparationOf, unlessPrepared } from '../../../analysis/hooks/preparations';
import { appliesOverLeftovers, leftoverMetBy } from '../../../analysis/sequence/leftovers';
import { runsOnce } from '../../../analysis/sequence/stages';
import { hooksThatRun } from '../../../kubernetes/hooks';
import { type Resource, isCrd, keyOf } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { kubectl } from '../../../model/words';
import { sameJson } from '../../../util/json';
import type { Detection, Rule } from '../../rule';

export const hookLeftOver: Rule = {
  id: 'hook-left-over',
  surface: 'manifest',
  effect: 'rejected',
  title: 'What an earlier run left behind blocks a hook',
  explanation:
    'A hook whose delete policy lacks before-hook-creation meets what its last run left, and Helm never deletes a CRD ' +
    'that is a hook. With client-side apply Helm then fails with "already exists". Server-side apply and Argo CD write ' +
    'over it, so a finished Job does not run again, which is a warning.',
  example: 'A Job has the policy hook-failed, and the one from the install is still there.',
  remedy: 'Delete the leftover before the upgrade, and add before-hook-creation to the delete policy.',
  *check(upgrade) {
    for (const hook of hooksThatRun(upgrade)) {
      const leftover = leftoverMetBy(upgrade, hook);
      const fault = leftover && faultOf(upgrade, hook, leftover.isCertain);
      if (fault) yield unlessPrepared({ ...fault, resource: hook }, preparationOf(upgrade, 'delete', hook));
    }
  },
};

function faultOf(upgrade: Upgrade, hook: Resource, isCertain: boolean): Detection | undefined {
  const state = isCertain ? 'It already exists' : 'If the release has been upgraded before, it already exists';
  const fix = `Add before-hook-creation to its delete policy, or delete it first:\n${kubectl('delete', hook)}`;
  if (!appliesOverLeftovers(upgrade)) {
    const effect = isCertain ? undefined : 'breaking';
    return isCrd(hook)
      ? {
          effect,
          message: `${state}, and Helm never deletes a CRD that is a hook, so it fails to create it.`,
          fix: 'Do not delete the CRD, which deletes its objects. Turn the hook off and apply the CRD yourself, or upgrade with Helm 4 and --server-side=true.',
        }
      : {
          effect,
          message: `${state}, and its delete policy does not remove it first, so Helm fails to create it.`,
          fix,
        };
  }
  if (!runsOnce(hook)) return undefined;
  const old = upgrade.old.hooks.find((other) => keyOf(other) === keyOf(hook));
  const isSame = old !== undefined && sameJson(old.body.spec, hook.body.spec);
  // That a Job which is surely there cannot change is the finding on immutable fields.
  if (isCertain && !isSame) return undefined;
  const outcome = isSame ? 'it does not run again' : 'the server refuses to change it';
  return {
    effect: 'breaking',
    message: `${state}, and its delete policy does not remove it first, so ${outcome}.`,
    fix,
  };
}
