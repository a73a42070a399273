import type { Deployable } from '../gitops/deployable';
import { type Job, instantJob } from './job';
import { gapsJob, listed, pinsOf } from './targets';

/** The jobs of `--list`. */
export function listJobs(deployables: readonly Deployable[]): Job[] {
  return [
    ...deployables.flatMap(pinsOf).map((pinned) => instantJob(pinned.name, () => listed(pinned))),
    ...deployables.map((deployable) => gapsJob(deployable, { limit: 'accepted', withUnknown: true })),
  ];
}
