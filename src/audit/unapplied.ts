// Files that no controller of the repo applies. Merging a change to one deploys nothing, so it blocks nothing.
import { HELM_RELEASE } from '../declarations/kinds';
import type { Deployable } from '../gitops/deployable';
import type { Results } from '../model/report';
import { groupKindOf } from '../model/resource';
import { badInputOnly } from '../util/errors';
import type { Job } from './job';

/** Whether all that the entry points lead to is known. Where it is not, what seems unreached may be applied. */
export function isReachKnown(deployables: readonly Deployable[]): boolean {
  return !deployables.some(({ declaration, unreached, content: { failure, missing = [], declaresDeployables } }) => {
    if (unreached || (declaration && groupKindOf(declaration) === HELM_RELEASE && !declaresDeployables)) return false;
    const declares = declaresDeployables === true || declaration?.kind === 'ApplicationSet';
    return failure !== undefined || (declares && missing.length > 0);
  });
}

/** The same job, for a target that nothing applies. */
export function unappliedJob(job: Job): Job {
  const { name, target = () => ({ name }) } = job;
  const run = async (): Promise<Partial<Results>> => {
    const results = await job.run().catch((error: unknown): Partial<Results> => ({
      targets: [target()],
      notChecked: [{ what: name, why: badInputOnly(error).message, target: name }],
    }));
    return {
      ...results,
      targets: results.targets?.map((each) => ({ ...each, unapplied: true })),
      notChecked: results.notChecked?.map((gap) => ({ ...gap, limit: 'not-given' })),
    };
  };
  return { ...job, run };
}
