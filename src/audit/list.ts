import type { Unit } from '../gitops/deployable';
import { type Job, instantJob } from './job';
import { gapsJob, listed, pinsOf } from './targets';

/** The jobs of `--list`. */
export function listJobs(units: readonly Unit[]): Job[] {
  return [
    ...units.flatMap(pinsOf).map((pinned) => instantJob(pinned.name, () => listed(pinned))),
    ...units.map((unit) => gapsJob(unit, true)),
  ];
}
